"""Draw on a video and plot its head poses: python demos/annotate_and_plot.py VIDEO FOLDER."""

import sys
from collections import defaultdict
from pathlib import Path

import cv2
import numpy as np
from matplotlib.figure import Figure

from tracker import Tracker, draw, open_video

source, folder = Path(sys.argv[1]), Path(sys.argv[2])
folder.mkdir(parents=True, exist_ok=True)
annotated, plot = folder / f"{source.stem}.annotated.mp4", folder / f"{source.stem}.pose.png"

tracker, writer, people = Tracker(), None, defaultdict(list)
with open_video(source) as video:
    for frame in video:
        faces = tracker.update(frame, frame.time)
        codec = cv2.VideoWriter.fourcc(*"mp4v")
        writer = writer or cv2.VideoWriter(str(annotated), codec, video.rate, frame.size)
        writer.write(draw(frame.image, faces))
        for face in faces:
            people[face.id].append((frame.time, face.pose.yaw, face.pose.pitch, face.pose.roll))
if writer:
    writer.release()

figure = Figure(figsize=(8, 6), layout="constrained")
panels = figure.subplots(3, sharex=True)
for column, (panel, angle) in enumerate(zip(panels, ("yaw", "pitch", "roll"), strict=True), 1):
    panel.set_ylabel(f"{angle} (degrees)")
    for person, rows in people.items():
        panel.plot(*np.array(rows)[:, [0, column]].T, ".", markersize=3, label=f"#{person}")
panels[-1].set_xlabel("seconds")
if people:
    panels[0].legend()
figure.savefig(plot)
print(f"Faces: {len(people)}. Wrote {annotated} and {plot}")
