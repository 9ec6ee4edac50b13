"""An avatar from its VRM file, 0.x or 1.0. That is binary glTF, of which only the JSON is read."""

import json
import struct
from pathlib import Path
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from tracker.errors import InputError
from tracker.live.vmc.avatar import Avatar, Bone, EyeRange, RangeMap

Json = dict[str, Any]

# The file's type, version and length; then the first chunk's length and type.
HEADER = struct.Struct("<4sIII4s")
MAX_JSON_BYTES = 100_000_000
MAX_VALUE = 1e6

_MIDDLE = ("Hips", "Spine", "Chest", "UpperChest", "Neck", "Head", "Jaw")
_FINGERS = ("Thumb", "Index", "Middle", "Ring", "Little")
_SIDED = (
    *("Eye", "Shoulder", "UpperArm", "LowerArm", "Hand", "UpperLeg", "LowerLeg", "Foot", "Toes"),
    *(finger + joint for finger in _FINGERS for joint in ("Proximal", "Intermediate", "Distal")),
)
# Unity's names of the humanoid bones, by each version's.
VRM0_BONES = {
    **{name[0].lower() + name[1:]: name for name in _MIDDLE},
    **{side.lower() + name: side + name for side in ("Left", "Right") for name in _SIDED},
}
VRM1_BONES = VRM0_BONES | {
    "leftThumbMetacarpal": "LeftThumbProximal",
    "leftThumbProximal": "LeftThumbIntermediate",
    "rightThumbMetacarpal": "RightThumbProximal",
    "rightThumbProximal": "RightThumbIntermediate",
}
# glTF is right-handed and Unity is not. VRM 0.x reverses z between them, and 1.0 reverses x.
VRM0_FLIP, VRM1_FLIP = np.array([1, 1, -1]), np.array([-1, 1, 1])

RANGES = ("HorizontalInner", "HorizontalOuter", "VerticalDown", "VerticalUp")
# For an avatar that looks around with blendshapes, whose ranges are not angles.
FIXED_EYES = EyeRange(*[RangeMap(bone=0.0)] * len(RANGES))


def read_avatar(path: Path) -> Avatar:
    try:
        gltf = json.loads(_json_chunk(path))
        extensions = gltf.get("extensions", {})
        if "VRMC_vrm" in extensions:
            return _vrm1(extensions["VRMC_vrm"], gltf["nodes"])
        if "VRM" in extensions:
            return _vrm0(extensions["VRM"], gltf["nodes"])
        raise InputError(f"{path}: this is plain glTF; export the avatar as VRM")
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    except (
        ValueError,
        LookupError,
        TypeError,
        AttributeError,
        OverflowError,
        RecursionError,
    ) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else error
        raise InputError(f"{path}: the VRM file is damaged ({cause})") from error


def _json_chunk(path: Path) -> bytes:
    with path.open("rb") as file:
        magic, _, _, length, kind = HEADER.unpack(file.read(HEADER.size).ljust(HEADER.size))
        if (magic, kind) != (b"glTF", b"JSON"):
            raise InputError(f"{path}: not a VRM file")
        if length > MAX_JSON_BYTES:
            raise ValueError(f"its JSON is over {MAX_JSON_BYTES // 10**6} MB")
        return file.read(length)


def _vrm0(vrm: Json, nodes: list[Json]) -> Avatar:
    # Some exporters list the bones that an avatar lacks, with a node of -1.
    listed = (bone for bone in vrm["humanoid"]["humanBones"] if bone.get("node", -1) >= 0)
    bones = _bones({bone["bone"]: bone["node"] for bone in listed}, VRM0_BONES, nodes, VRM0_FLIP)
    look, eyes = vrm.get("firstPerson", {}), FIXED_EYES
    if look.get("lookAtTypeName") != "BlendShape":
        eyes = _eye_range(look, "lookAt", "xRange", "yRange")
    groups = vrm.get("blendShapeMaster", {}).get("blendShapeGroups", [])
    return Avatar(bones, eyes, tuple(str(group.get("name")) for group in groups))


def _vrm1(vrm: Json, nodes: list[Json]) -> Avatar:
    listed = vrm["humanoid"]["humanBones"].items()
    bones = _bones({name: bone["node"] for name, bone in listed}, VRM1_BONES, nodes, VRM1_FLIP)
    look, eyes = vrm.get("lookAt", {}), FIXED_EYES
    if look.get("type") != "expression":
        eyes = _eye_range(look, "rangeMap", "inputMaxValue", "outputScale")
    return Avatar(bones, eyes, tuple(map(str, vrm.get("expressions", {}).get("custom", {}))))


def _eye_range(look: Json, prefix: str, gaze: str, bone: str) -> EyeRange:
    default, maps = RangeMap(), (look.get(prefix + name, {}) for name in RANGES)
    limits = ((each.get(gaze, default.gaze), each.get(bone, default.bone)) for each in maps)
    return EyeRange(*(RangeMap(*_numbers(pair, 2)) for pair in limits))


def _bones(
    node_of: dict[str, int], unity_names: dict[str, str], nodes: list[Json], flip: np.ndarray
) -> dict[str, Bone]:
    if "head" not in node_of:
        raise ValueError("it has no head bone")
    parents = {child: n for n, node in enumerate(nodes) for child in node.get("children", ())}

    def bone(node: int) -> Bone:
        offset, rotation = _transform(nodes[node], flip)
        if node not in parents:
            return Bone(offset, rotation=rotation)
        above = bone(parents[node])
        return Bone(offset, above.parent_rotation @ above.rotation, rotation)

    return {unity_names[name]: bone(node) for name, node in node_of.items() if name in unity_names}


def _transform(node: Json, flip: np.ndarray) -> tuple[tuple[float, ...], np.ndarray]:
    """A node's offset and rotation from its parent, in Unity's axes."""
    if "matrix" in node:
        columns = _numbers(node["matrix"], 16).reshape(4, 4)[:, :3]
        offset, quaternion = columns[3], Rotation.from_matrix(columns[:3].T).as_quat()
    else:
        offset = _numbers(node.get("translation", (0, 0, 0)), 3)
        quaternion = _numbers(node.get("rotation", (0, 0, 0, 1)), 4)
    rotation = Rotation.from_quat(quaternion).as_matrix()
    return tuple((offset * flip).tolist()), rotation * np.outer(flip, flip)


def _numbers(values: Any, count: int) -> np.ndarray:
    numbers = np.array(values, float)
    if numbers.shape != (count,) or not (abs(numbers) < MAX_VALUE).all():
        raise ValueError(f"{count} finite numbers were expected")
    return numbers
