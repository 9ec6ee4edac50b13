"""Builds models/signature.npz, the common face that `tracker.tracking.identity` compares with.

unshare -n python -m scripts.build_signature $DATA FairFace/train

Nothing non-commercial may go in. So the points are MediaPipe's own vertices: our models, and the
matrix from its mesh to our points, were all fitted to 300-W. Of $DATA, only MediaPipe is used.
"""

import sys
from pathlib import Path

import cv2
import numpy as np
from scipy.interpolate import RBFInterpolator

from benchmarks.peers import MediaPipe
from tracker.markup import MIRROR, POINTS
from tracker.media.read.photo import read_photo
from tracker.model_file import ModelFile, shipped_file
from tracker.picture import ArrayPicture
from tracker.pose.model import head_model
from tracker.tracking.identity import SIDE, texture
from tracker.training.data.views import registered

PHOTOS = 2000
MARGIN = 56  # MediaPipe misses faces that fill the picture
# Each of the 68 points is the middle of these vertices of MediaPipe's mesh.
# fmt: off
VERTICES = [
    (127,), (234, 93), (93, 132), (132, 58), (172,), (136, 150), (149,), (176, 148), (152,),
    (400, 377), (378,), (365, 379), (397,), (361, 288), (323, 361), (454, 323), (356,),
    (70,), (63,), (105, 66), (66, 107), (107, 55),
    (336, 285), (296, 336), (334, 296), (293,), (300,),
    (168,), (6, 197), (195, 5), (4,), (98,), (97,), (2,), (326,), (327,),
    (33,), (160,), (158,), (133,), (153,), (144,), (362,), (385,), (387,), (263,), (373,), (380,),
    (61,), (40, 39), (37,), (0,), (267,), (270, 269), (291,), (321, 405), (314,), (17,), (84,),
    (91, 181), (78,), (82,), (13,), (312,), (308,), (317,), (14,), (87,),
]
# fmt: on


def sampling_grid() -> np.ndarray:
    """(SIDE * SIDE, 68): a grid over the 3D face's front, as a thin-plate spline of its points."""
    front = registered(np.ascontiguousarray(head_model().basis[0, :2].T))
    places = np.stack(np.meshgrid(np.linspace(14, 81, SIDE), np.linspace(4, 82, SIDE)), axis=-1)
    spline = RBFInterpolator(front, np.eye(POINTS), smoothing=300)
    return spline(places.reshape(-1, 2)).astype(np.float32)


def mean_texture(peer: MediaPipe, photos: list[Path], grid: np.ndarray) -> np.ndarray:
    """The mean `texture` of the faces and of their mirror images."""
    textures = []
    for photo in photos:
        image = cv2.copyMakeBorder(read_photo(photo), *[MARGIN] * 4, cv2.BORDER_REPLICATE)
        for mesh in peer.meshes(image)[0]:
            points = np.array([mesh[[*near], :2].mean(axis=0) for near in VERTICES], np.float32)
            mirrored = np.float32([image.shape[1] - 1, 0]) + points[MIRROR] * np.float32([-1, 1])
            textures.append(texture(ArrayPicture(image), points, grid))
            textures.append(texture(ArrayPicture(cv2.flip(image, 1)), mirrored, grid))
    return np.mean(textures, axis=0)


if __name__ == "__main__":
    data, fairface = map(Path, sys.argv[1:])
    grid = sampling_grid()
    with MediaPipe(data) as peer:
        common = mean_texture(peer, sorted(fairface.glob("*.jpg"))[:PHOTOS], grid)
    arrays = {"grid": grid, "texture": common}
    ModelFile("signature", {}, arrays).write(shipped_file("signature.npz"))
