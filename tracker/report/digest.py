"""What the report shows of one input, gathered as its frames go by."""

import base64
import json
import math
from array import array
from collections import Counter
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from tracker.drawing.canvas import Canvas
from tracker.drawing.layers import landmarks
from tracker.drawing.overlay import Overlay
from tracker.face import Face
from tracker.media.frame import Frame
from tracker.picture import Rectangle
from tracker.tables.schema import FORMAT
from tracker.text import counted

BINS = 300
PLOTTED_PEOPLE = 4
WORST = 4
APART = 1.0  # seconds between the worst frames, or they would all show one moment
THUMBNAIL = 96
STILL = 168


class DigestWriter:
    """A sink that writes coverage, timelines, a thumbnail per id and the worst frames as JSON."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._times = array("d")
        self._scores = array("f")  # each frame's lowest; NaN with no face
        self._poses = array("f")  # frame, id, yaw, pitch and roll of each face
        self._portraits: dict[int, tuple[float, str]] = {}
        self._worst: list[tuple[Frame, Face]] = []
        self._gap: tuple[Frame, int] | None = None  # its first frame, and its length
        self._longest_gap: tuple[Frame, int] | None = None

    def write(self, frame: Frame, faces: list[Face]) -> None:
        for face in faces:
            pose = face.pose
            self._poses.extend((len(self._times), face.id, pose.yaw, pose.pitch, pose.roll))
            merit = face.score * pose.rotation[2, 2]
            if merit > self._portraits.get(face.id, (-math.inf,))[0] + 0.05:
                self._portraits[face.id] = (
                    merit,
                    _jpeg(frame.crop(_around(frame, face)), THUMBNAIL),
                )
        self._times.append(frame.time)
        self._scores.append(min((face.score for face in faces), default=math.nan))
        if faces:
            self._gap = None
            self._consider(frame, min(faces, key=lambda face: face.score))
        else:
            self._gap = (self._gap[0], self._gap[1] + 1) if self._gap else (frame, 1)
            if not self._longest_gap or self._gap[1] > self._longest_gap[1]:
                self._longest_gap = self._gap

    def close(self) -> None:
        if self._times:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._path.write_text(json.dumps(self._digest()), encoding="ascii")

    def _consider(self, frame: Frame, face: Face) -> None:
        near = [kept for kept in self._worst if abs(kept[0].time - frame.time) < APART]
        if all(face.score < kept[1].score for kept in near):
            others = [kept for kept in self._worst if kept not in near]
            self._worst = sorted([*others, (frame, face)], key=lambda kept: kept[1].score)[:WORST]

    def _digest(self) -> dict[str, Any]:
        times, scores = np.array(self._times), np.array(self._scores)
        poses = np.array(self._poses).reshape(-1, 5)
        found = ~np.isnan(scores)
        count = min(BINS, len(times))
        bins = np.minimum((times - times[0]) / (np.ptp(times) or 1) * count, count - 1).astype(int)
        used = np.unique(bins)

        def timeline(frames: np.ndarray, values: np.ndarray) -> list[float | None]:
            """The mean in each bin that holds a frame."""
            with np.errstate(invalid="ignore"):
                totals = np.bincount(bins[frames], values, count)
                means = totals / np.bincount(bins[frames], minlength=count)
            return [None if math.isnan(mean) else round(mean, 2) for mean in means[used].tolist()]

        seen = Counter(poses[:, 1].astype(int).tolist())
        return {
            "format": FORMAT,
            "frames": len(times),
            "frames_with_face": int(found.sum()),
            "mean_confidence": float(scores[found].mean()) if found.any() else None,
            "start": times[0],
            "end": times[-1],
            "places": np.round(used / max(count - 1, 1), 4).tolist(),
            "coverage": timeline(np.arange(len(times)), found),
            "confidence": timeline(found, scores[found]),
            "poses": [
                {"id": id, "angles": [timeline(own[:, 0].astype(int), a) for a in own.T[2:]]}
                for id, _ in seen.most_common(PLOTTED_PEOPLE)
                for own in [poses[poses[:, 1] == id]]
            ],
            "people": [
                {"id": id, "frames": seen[id], "picture": picture}
                for id, (_, picture) in sorted(self._portraits.items())
            ],
            "worst": self._stills(),
        }

    def _stills(self) -> list[dict[str, Any]]:
        stills = []
        for frame, face in self._worst:
            square = _around(frame, face)
            image = frame.crop(square).copy()
            overlay = Overlay(Canvas(frame.size), [face], [landmarks], with_legend=False)
            overlay.paint(image, *square[:2])
            stills.append((frame, image, f"id {face.id}, confidence {face.score:.2f}"))
        if self._longest_gap:
            frame, length = self._longest_gap
            stills.append((frame, frame.image, f"no face for {counted(length, 'frame')}"))
        return [
            {
                "frame": frame.index + 1,
                "time": frame.time,
                "note": note,
                "picture": _jpeg(image, STILL),
            }
            for frame, image, note in stills
        ]


def _around(frame: Frame, face: Face) -> Rectangle:
    """A square about the face, moved inside the picture where it would stick out."""
    left, top, right, bottom = face.box
    width, height = frame.size
    side = max(1, min(round(1.5 * max(right - left, bottom - top)), width, height))
    x = min(max(round((left + right - side) / 2), 0), width - side)
    y = min(max(round((top + bottom - 1.1 * side) / 2), 0), height - side)
    return x, y, x + side, y + side


def _jpeg(image: np.ndarray, height: int) -> str:
    """`image` at this height, in base 64."""
    width = min(max(round(image.shape[1] * height / image.shape[0]), 1), 4 * height)
    how = cv2.INTER_AREA if height < image.shape[0] else cv2.INTER_CUBIC
    small = cv2.resize(image, (width, height), interpolation=how)
    encoded = cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, 80])[1]
    return base64.b64encode(encoded.data).decode()
