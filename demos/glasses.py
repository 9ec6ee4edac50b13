"""Put glasses on every face of a video: python demos/glasses.py VIDEO OUT.mp4."""

import sys

import cv2
import numpy as np

from tracker import Camera, Tracker, open_video

# In mm in the head's axes, where everyone's eyes are at about (±31, -36, 2). This is the left half.
around = np.linspace(0, 2 * np.pi, 40)
RIM = np.column_stack([33 + 25 * np.cos(around), -33 + 18 * np.sin(around), np.full(40, -17)])
BRIDGE = np.array([(0, -42, -19), (5, -41, -19), (9, -38, -17)])
HINGE = np.array([(57, -38, -17), (68, -38, -11)])
ARM = np.array([(68, -38, -11), (76, -36, 75)])


def draw_glasses(picture, pose, camera, frame):
    pixels_per_mm = camera.matrix(*frame.size)[1, 1] / pose.translation[2]
    thickness = max(round(2 * pixels_per_mm), 1)
    for side in (1, -1):
        # The head hides the arm on a side that faces away from the camera.
        outwards, arm = pose.matrix @ (side, 0, 0, 0), pose.matrix @ (side * 68, -38, 0, 1)
        for part in (RIM, BRIDGE, HINGE, ARM) if outwards @ arm < 0 else (RIM, BRIDGE, HINGE):
            solid = part * (side, 1, 1) @ pose.rotation.T + pose.translation
            pixels = camera.project(solid, frame.size, frame.pixel_aspect)
            sixteenths = np.round(16 * pixels).astype(np.int32)  # whole pixels would shimmer
            cv2.polylines(picture, [sixteenths], False, (40, 40, 200), thickness, cv2.LINE_AA, 4)


camera = Camera()  # or Camera(fov=70); the tracker and the projection must share it
tracker, writer = Tracker(camera=camera), None
with open_video(sys.argv[1]) as video:
    for frame in video:
        picture = frame.image.copy()
        for face in tracker.update(frame, frame.time):
            draw_glasses(picture, face.pose, camera, frame)
        codec = cv2.VideoWriter.fourcc(*"mp4v")
        writer = writer or cv2.VideoWriter(sys.argv[2], codec, video.rate, frame.size)
        if not writer.isOpened():
            sys.exit(f"Cannot write {sys.argv[2]}")
        writer.write(picture)
if writer:
    writer.release()
