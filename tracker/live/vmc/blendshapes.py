"""An avatar's blendshapes: ARKit's for Perfect Sync, and VRM's presets, which every avatar has."""

from collections.abc import Mapping

from tracker.details.shapes import SHAPES
from tracker.live.vmc.avatar import Avatar
from tracker.live.vmc.vowels import VOWELS, mean_of_sides, ramp

# An emotion takes over the avatar's whole face, so it starts only where the shape is plain.
EMOTION = (0.3, 1.0)


def names_for(avatar: Avatar, shapes: str) -> dict[str, str]:
    """The `weights` to send, each with the receiver's name for it. Some receivers mind its case."""
    own = {name.lower(): name for name in avatar.blendshapes or ()}
    if shapes == "auto" and avatar.blendshapes is not None:
        # An avatar that knows both sets would blink and speak twice as far.
        shapes = "arkit" if {"jawopen", "eyeblinkleft"} <= own.keys() else "vrm"
    arkit = {name: own.get(name.lower(), name[0].upper() + name[1:]) for name in SHAPES}
    vrm = {name: name for name in (*VOWELS, *_presets(dict.fromkeys(SHAPES, 0.0)))}
    return {"arkit": arkit, "vrm": vrm}.get(shapes, arkit | vrm)


def mirrored(expression: Mapping[str, float]) -> dict[str, float]:
    def opposite(name: str) -> str:
        return name.replace("Left", "Right") if "Left" in name else name.replace("Right", "Left")

    return {opposite(name): value for name, value in expression.items()}


def weights(
    expression: Mapping[str, float], vowels: Mapping[str, float], mouth_gain: float
) -> dict[str, float]:
    """ARKit's blendshapes and VRM's presets, from 0 to 1."""
    mouth = (name for name in expression if name.startswith(("jaw", "mouth")))
    amplified = {name: min(mouth_gain * expression[name], 1) for name in mouth}
    # Vowels that add up to more than 1 would tear the mouth.
    total = max(mouth_gain * sum(vowels.values()), 1)
    amplified |= {name: mouth_gain * value / total for name, value in vowels.items()}
    return {**expression, **amplified, **_presets(expression)}


def _presets(expression: Mapping[str, float]) -> dict[str, float]:
    """All but the vowels, by the names of VRM 0.x, which VMC asks for with any avatar."""

    def emotion(name: str) -> float:
        return ramp(mean_of_sides(expression, name), *EMOTION)

    return {
        "Blink_L": expression["eyeBlinkLeft"],
        "Blink_R": expression["eyeBlinkRight"],
        "Joy": emotion("mouthSmile"),
        "Angry": emotion("browDown"),
        "Sorrow": emotion("mouthFrown"),
        "LookUp": mean_of_sides(expression, "eyeLookUp"),
        "LookDown": mean_of_sides(expression, "eyeLookDown"),
        "LookLeft": expression["eyeLookOutLeft"],
        "LookRight": expression["eyeLookOutRight"],
    }
