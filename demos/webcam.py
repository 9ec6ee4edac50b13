"""The overlay on a webcam: python demos/webcam.py [CAMERA, URL or FILE]. Press q to quit."""

import sys

import cv2

from tracker import Tracker, draw, open_camera

tracker = Tracker()
tracker.warm_up()
with open_camera(sys.argv[1] if len(sys.argv) > 1 else 0) as camera:
    for frame in camera:
        faces = tracker.update(frame, frame.time)
        cv2.imshow("faces", draw(frame.image, faces))
        if cv2.waitKey(1) == ord("q"):
            break
