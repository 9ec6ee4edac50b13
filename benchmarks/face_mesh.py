"""Times MediaPipe's older FaceMesh for `peers`, in an environment with mediapipe 0.10.21.

For each RGB frame on standard input, it prints the CPU seconds and the number of faces.
"""

import sys
import time

import cv2
import numpy as np
from mediapipe.python.solutions.face_mesh import FaceMesh

if __name__ == "__main__":
    cv2.setNumThreads(1)
    height, width = map(int, sys.argv[1:])
    frames = []
    with FaceMesh(max_num_faces=1, refine_landmarks=True) as mesh:
        while pixels := sys.stdin.buffer.read(height * width * 3):
            rgb = np.frombuffer(pixels, np.uint8).reshape(height, width, 3).copy()
            rgb.setflags(write=False)  # or FaceMesh would copy it
            start = time.process_time()
            faces = mesh.process(rgb).multi_face_landmarks or ()
            frames.append((time.process_time() - start, len(faces)))
    for seconds, count in frames:
        print(seconds, count)
