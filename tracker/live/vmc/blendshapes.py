"""An avatar's blendshapes: ARKit's for Perfect Sync, and VRM's presets, which every avatar has."""

from collections.abc import Mapping

from tracker.details.shapes import SHAPES
from tracker.live.vmc.avatar import Avatar

JAW_GAIN = 2.0  # speech opens the jaw far less than the widest that it goes
# An emotion takes over the avatar's whole face, so it starts only where the shape is plain.
EMOTION_ONSET = 0.3


def names_for(avatar: Avatar, shapes: str) -> dict[str, str]:
    """The `weights` to send, each with the receiver's name for it. Some receivers mind its case."""
    own = {name.lower(): name for name in avatar.blendshapes or ()}
    if shapes == "auto" and avatar.blendshapes is not None:
        # An avatar that knows both sets would blink and speak twice as far.
        shapes = "arkit" if {"jawopen", "eyeblinkleft"} <= own.keys() else "vrm"
    arkit = {name: own.get(name.lower(), name[0].upper() + name[1:]) for name in SHAPES}
    vrm = {name: name for name in _presets(dict.fromkeys(SHAPES, 0.0), 1.0)}
    return {"arkit": arkit, "vrm": vrm}.get(shapes, arkit | vrm)


def mirrored(expression: Mapping[str, float]) -> dict[str, float]:
    def opposite(name: str) -> str:
        return name.replace("Left", "Right") if "Left" in name else name.replace("Right", "Left")

    return {opposite(name): value for name, value in expression.items()}


def weights(expression: Mapping[str, float], mouth_gain: float = 1.0) -> dict[str, float]:
    """ARKit's blendshapes and VRM's presets, from 0 to 1."""
    mouth = (name for name in expression if name.startswith(("jaw", "mouth")))
    amplified = {name: min(mouth_gain * expression[name], 1) for name in mouth}
    return {**expression, **amplified, **_presets(expression, mouth_gain)}


def _presets(expression: Mapping[str, float], mouth_gain: float) -> dict[str, float]:
    """By the names of VRM 0.x, which VMC asks for with any avatar."""

    def emotion(name: str) -> float:
        return _ramp(_both(expression, name), EMOTION_ONSET, 1)

    return {
        **_vowels(expression, mouth_gain),
        "Blink_L": expression["eyeBlinkLeft"],
        "Blink_R": expression["eyeBlinkRight"],
        "Joy": emotion("mouthSmile"),
        "Angry": emotion("browDown"),
        "Sorrow": emotion("mouthFrown"),
        "LookUp": _both(expression, "eyeLookUp"),
        "LookDown": _both(expression, "eyeLookDown"),
        "LookLeft": expression["eyeLookOutLeft"],
        "LookRight": expression["eyeLookOutRight"],
    }


def _vowels(expression: Mapping[str, float], gain: float) -> dict[str, float]:
    """They add up to 1 at most, or the avatar's mouth would tear."""
    opened = min(JAW_GAIN * expression["jawOpen"], 1)
    rounded = expression.get("mouthPucker", 0.0)
    spread = _both(expression, "mouthLowerDown") * (1 - rounded)
    vowels = {
        "A": opened * (1 - rounded - spread),
        "I": (1 - opened) * spread,
        "U": (1 - opened) * rounded,
        "E": opened * spread,
        "O": opened * rounded,
    }
    scale = gain / max(gain * sum(vowels.values()), 1)
    return {name: scale * value for name, value in vowels.items()}


def _both(expression: Mapping[str, float], name: str) -> float:
    return (expression[f"{name}Left"] + expression[f"{name}Right"]) / 2


def _ramp(value: float, start: float, end: float) -> float:
    return min(max((value - start) / (end - start), 0.0), 1.0)
