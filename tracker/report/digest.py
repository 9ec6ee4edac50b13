"""The pictures that the report shows of one input, gathered as its frames go by."""

import base64
import json
import math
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

WORST = 4
APART = 1.0  # seconds between the worst frames, or they would all show one moment
PORTRAITS_APART = 0.3  # seconds between the frames that are tried for a portrait
PORTRAIT = 224  # twice the size on the page, for dense screens
STILL = 168


class DigestWriter:
    """A sink that writes a portrait of each id, and the worst frames, as JSON."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._portraits: dict[int, dict[str, Any]] = {}
        self._tried: dict[int, float] = {}
        self._worst: list[tuple[Frame, Face]] = []
        self._gap: tuple[Frame, int] | None = None  # its first frame, and its length
        self._longest_gap: tuple[Frame, int] | None = None

    def write(self, frame: Frame, faces: list[Face]) -> None:
        for face in faces:
            if abs(frame.time - self._tried.get(face.id, -math.inf)) >= PORTRAITS_APART:
                self._tried[face.id] = frame.time
                self._try_portrait(frame, face)
        if faces:
            self._gap = None
            self._try_worst(frame, min(faces, key=lambda face: face.score))
        else:
            self._gap = (self._gap[0], self._gap[1] + 1) if self._gap else (frame, 1)
            if not self._longest_gap or self._gap[1] > self._longest_gap[1]:
                self._longest_gap = self._gap

    def close(self) -> None:
        people = list(self._portraits.values())
        digest = {"format": FORMAT, "people": people, "worst": self._stills()}
        self._path.parent.mkdir(parents=True, exist_ok=True)
        self._path.write_text(json.dumps(digest), encoding="ascii")

    def _try_portrait(self, frame: Frame, face: Face) -> None:
        """The best is sharp, well fitted, unhidden and frontal, with open eyes."""
        square = _around(frame, face)
        frontal = (1 + face.pose.rotation[2, 2]) / 2
        shown = np.nan_to_num(face.visibility, nan=1).mean()
        shut = max(face.expression.get(f"eyeBlink{side}", 0) for side in ("Left", "Right"))
        sharpness = _sharpness(frame, square)
        merit = float(sharpness * (face.score * frontal * shown) ** 4 * (1 - 0.8 * shut))
        best = self._portraits.get(face.id)
        if not best or merit > best["merit"]:
            image = _resized(frame.crop(square), PORTRAIT)
            self._portraits[face.id] = {"id": face.id, "merit": merit, "picture": _jpeg(image)}

    def _try_worst(self, frame: Frame, face: Face) -> None:
        near = [kept for kept in self._worst if abs(kept[0].time - frame.time) < APART]
        if all(face.score < kept[1].score for kept in near):
            others = [kept for kept in self._worst if kept not in near]
            self._worst = sorted([*others, (frame, face)], key=lambda kept: kept[1].score)[:WORST]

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
                "picture": _jpeg(_resized(image, STILL)),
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


def _sharpness(frame: Frame, square: Rectangle) -> float:
    """The strength of fine detail in the middle, where the face is; not so fine as noise."""
    (left, top, right, bottom), pixels = square, frame.pixels
    rim, channel = (right - left) // 4, pixels.shape[2] // 3  # luma or green
    middle = pixels[top + rim : bottom - rim, left + rim : right - rim, channel]
    middle = _resized(middle, PORTRAIT // 2)
    return float(cv2.Laplacian(middle, cv2.CV_32F, ksize=5).std())


def _resized(image: np.ndarray, height: int) -> np.ndarray:
    width = min(max(round(image.shape[1] * height / image.shape[0]), 1), 4 * height)
    how = cv2.INTER_AREA if height < image.shape[0] else cv2.INTER_CUBIC
    return cv2.resize(image, (width, height), interpolation=how)


def _jpeg(image: np.ndarray) -> str:
    """In base 64."""
    encoded = cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, 80])[1]
    return base64.b64encode(encoded.data).decode()
