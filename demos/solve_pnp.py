"""Our points in `cv2.solvePnP`, beside our own pose: python demos/solve_pnp.py VIDEO_OR_PHOTO."""

import sys

import cv2
import numpy as np

from tracker import Camera, Pose, Tracker, open_video

# Points that talking hardly moves, and their places on a typical head, in mm.
HEAD = {
    0: (-71, -35, 56),  # the jaw's ends
    16: (71, -35, 56),
    36: (-43, -36, 8),  # the eyes' corners
    39: (-18, -34, 2),
    42: (18, -34, 2),
    45: (43, -36, 8),
    27: (0, -39, -13),  # the nose's root, tip and base
    30: (0, -7, -35),
    33: (0, 9, -21),
}
head = np.array(list(HEAD.values()), np.float32)

camera = Camera()  # or Camera(fov=70), or Camera(fx, fy, cx, cy)
tracker = Tracker(max_faces=1, camera=camera)
print("frame      ours: yaw   pitch    roll    z mm   solvePnP: yaw   pitch    roll    z mm")
for frame in open_video(sys.argv[1]):
    matrix = camera.matrix(*frame.size, frame.pixel_aspect)
    for face in tracker.update(frame, frame.time):
        points = face.points[list(HEAD)]
        _, turn, shift = cv2.solvePnP(head, points, matrix, None, flags=cv2.SOLVEPNP_SQPNP)
        theirs = Pose(cv2.Rodrigues(turn)[0], shift.ravel())  # the same axes as ours
        columns = (
            f"{pose.yaw:15.1f} {pose.pitch:7.1f} {pose.roll:7.1f} {pose.translation[2]:7.0f}"
            for pose in (face.pose, theirs)
        )
        print(f"{frame.index:4}", *columns)
