"""VRM's preset expressions, which are all that a plain avatar knows, from ARKit's shapes."""

from collections import deque
from collections.abc import Mapping
from statistics import median

import numpy as np

from tracker.face import Face
from tracker.markup import LEFT_MOUTH_CORNER, RIGHT_MOUTH_CORNER, eye_distance

JAW_GAIN = 2.0  # speech opens the jaw far less than the widest that it goes
# An emotion takes over the avatar's whole face, so it starts only where the shape is plain.
EMOTION_ONSET = 0.3
# Of the person's usual width of mouth: where lips start to count as rounded, and are fully so.
ROUNDING_STARTS, ROUNDING_ENDS = 0.96, 0.84
USUAL_FRAMES = 900


class LipRounding:
    """No measured shape tells of it, so it is read from how far the mouth has narrowed."""

    def __init__(self) -> None:
        self._id: int | None = None
        self._widths: deque[float] = deque(maxlen=USUAL_FRAMES)

    def update(self, face: Face) -> float:
        """From 0 to 1."""
        if face.id != self._id:
            self._id = face.id
            self._widths.clear()
        points = face.points_3d
        width = np.linalg.norm(points[LEFT_MOUTH_CORNER] - points[RIGHT_MOUTH_CORNER])
        self._widths.append(float(width / eye_distance(points)))
        share = self._widths[-1] / median(self._widths)
        return float(np.interp(share, (ROUNDING_ENDS, ROUNDING_STARTS), (1, 0)))


def presets(shapes: Mapping[str, float], rounded: float = 0.0) -> dict[str, float]:
    """By VRM 0's names, as VMC asks, from 0 to 1. The vowels add up to 1 at most."""

    def both(shape: str) -> float:
        return (shapes[f"{shape}Left"] + shapes[f"{shape}Right"]) / 2

    def emotion(shape: str) -> float:
        return max(both(shape) - EMOTION_ONSET, 0) / (1 - EMOTION_ONSET)

    opened = min(JAW_GAIN * shapes["jawOpen"], 1)
    spread = both("mouthLowerDown") * (1 - rounded)
    return {
        "A": opened * (1 - rounded - spread),
        "I": (1 - opened) * spread,
        "U": (1 - opened) * rounded,
        "E": opened * spread,
        "O": opened * rounded,
        "Blink_L": shapes["eyeBlinkLeft"],
        "Blink_R": shapes["eyeBlinkRight"],
        "Joy": emotion("mouthSmile"),
        "Angry": emotion("browDown"),
        "Sorrow": emotion("mouthFrown"),
        "LookUp": both("eyeLookUp"),
        "LookDown": both("eyeLookDown"),
        "LookLeft": shapes["eyeLookOutLeft"],
        "LookRight": shapes["eyeLookOutRight"],
    }
