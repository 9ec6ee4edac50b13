"""A small VRM avatar, and a receiver that poses it as EVMC4U does."""

import json
import struct
from contextlib import suppress

import numpy as np
import pytest
from pythonosc.osc_packet import OscPacket
from scipy.spatial.transform import Rotation

# Each bone's parent, and its place in the T-pose in Unity's axes.
SKELETON = {
    "Hips": (None, (0, 0.9, 0)),
    "Spine": ("Hips", (0, 1.0, 0.01)),
    "Neck": ("Spine", (0, 1.35, -0.02)),
    "Head": ("Neck", (0, 1.44, -0.01)),
    "LeftEye": ("Head", (-0.03, 1.51, 0.06)),
    "RightEye": ("Head", (0.03, 1.51, 0.06)),
    "LeftShoulder": ("Spine", (-0.03, 1.32, -0.02)),
    "LeftUpperArm": ("LeftShoulder", (-0.12, 1.31, -0.02)),
    "LeftHand": ("LeftUpperArm", (-0.6, 1.31, -0.02)),
    "LeftThumbProximal": ("LeftHand", (-0.62, 1.3, 0.0)),
    "RightShoulder": ("Spine", (0.03, 1.32, -0.02)),
    "RightUpperArm": ("RightShoulder", (0.12, 1.31, -0.02)),
    "RightHand": ("RightUpperArm", (0.6, 1.31, -0.02)),
}
# The specification's argument types.
TYPES = {
    "/VMC/Ext/OK": [int],
    "/VMC/Ext/T": [float],
    "/VMC/Ext/Bone/Pos": [str, *[float] * 7],
    "/VMC/Ext/Blend/Val": [str, float],
    "/VMC/Ext/Blend/Apply": [],
}


def received(receiver):
    """The waiting messages as (address, values), once their packets are found to be in form."""
    messages = []
    with suppress(BlockingIOError):
        while packet := receiver.recv(65536):
            assert len(packet) + 48 < 1500  # with the headers of IPv6 and UDP
            messages += [(m.message.address, m.message.params) for m in OscPacket(packet).messages]
    assert all(list(map(type, values)) == TYPES[address] for address, values in messages)
    return messages


class Puppet:
    """With a `seed`, each bone has axes of its own, as VRM 1.0 allows."""

    def __init__(self, seed=None):
        rng = np.random.default_rng(seed)
        self.axes = {
            name: Rotation.identity() if seed is None else Rotation.from_quat(rng.normal(size=4))
            for name in SKELETON
        }
        self.local, self.sent, self.shapes = {}, set(), {}
        for name, (parent, place) in SKELETON.items():
            undo = self.axes[parent].inv() if parent else Rotation.identity()
            offset = np.subtract(place, SKELETON[parent][1] if parent else 0)
            self.local[name] = undo.apply(offset), undo * self.axes[name]

    def apply(self, messages):
        assert messages[0] == ("/VMC/Ext/OK", [1])
        waiting = {}
        for address, values in messages:
            if address.endswith("Pos"):
                assert values[0] in SKELETON and np.linalg.norm(values[4:]) == pytest.approx(1)
                self.local[values[0]] = np.array(values[1:4]), Rotation.from_quat(values[4:])
                self.sent.add(values[0])
            elif address.endswith("Val"):
                assert 0 <= values[1] <= 1
                waiting[values[0]] = values[1]
            elif address.endswith("Apply"):
                self.shapes |= waiting
        return self

    def place(self, name):
        return self._world(name)[0]

    def turn(self, name):
        """From the T-pose, in the avatar's axes."""
        return self._world(name)[1] * self.axes[name].inv()

    def eye(self, name="LeftEye"):
        """Degrees to the right and down, within the head."""
        return (self.turn("Head").inv() * self.turn(name)).as_euler("YXZ", degrees=True)[:2]

    def _world(self, name):
        if name is None:
            return np.zeros(3), Rotation.identity()
        (place, above), (offset, rotation) = self._world(SKELETON[name][0]), self.local[name]
        return place + above.apply(offset), above * rotation

    def gltf(self, version, **extension):
        """It faces -z in VRM 0.x and +z in 1.0."""
        flip = np.array((-1, 1, 1) if version else (1, 1, -1))
        nodes = [
            {
                "translation": (offset * flip).tolist(),
                "rotation": (rotation.as_quat() * (*-flip, 1)).tolist(),
                "children": [n for n, bone in enumerate(SKELETON.values()) if bone[0] == name],
            }
            for name, (offset, rotation) in self.local.items()
        ]
        names = [name[0].lower() + name[1:] for name in SKELETON]
        if version:
            names[names.index("leftThumbProximal")] = "leftThumbMetacarpal"
            bones = {name: {"node": n} for n, name in enumerate(names)}
        else:
            bones = [{"bone": name, "node": n} for n, name in enumerate(names)]
        vrm = {"humanoid": {"humanBones": bones}, **extension}
        return {"nodes": nodes, "extensions": {"VRMC_vrm" if version else "VRM": vrm}}


def glb(gltf):
    text = json.dumps(gltf).encode()
    return struct.pack("<4sIII4s", b"glTF", 2, 20 + len(text), len(text), b"JSON") + text
