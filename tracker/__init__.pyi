# The public names. Type checkers read this file, and so does `__init__.py`.

from .crops.cropping import crop_face as crop_face
from .detection.detector import Detection as Detection
from .detection.detector import Detector as Detector
from .drawing.overlay import draw as draw
from .errors import CameraError as CameraError
from .errors import InputError as InputError
from .errors import InstallError as InstallError
from .errors import LearError as LearError
from .errors import MediaError as MediaError
from .errors import ModelError as ModelError
from .face import Box as Box
from .face import Evidence as Evidence
from .face import Face as Face
from .face import Gaze as Gaze
from .face import Mode as Mode
from .face import Pose as Pose
from .landmarker import Landmarker as Landmarker
from .media.live.capture import open_camera as open_camera
from .media.read.video import open_video as open_video
from .pipeline.files import crop_file as crop_file
from .pipeline.files import track_file as track_file
from .pose.camera import Camera as Camera
from .pose.head import head_pose as head_pose
from .tables.tracks import Tracks as Tracks
from .tracking.tracker import Tracker as Tracker
from .version import __version__ as __version__
