"""What a receiver's avatar does, when we have its file."""

import random
from contextlib import suppress

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from tests.kit import lear, turn
from tests.live.vmc.puppet import SKELETON, Puppet, glb, received
from tests.live.vmc.test_sender import AHEAD, COS, EYE, FORWARD, SIN, face
from tracker import InputError
from tracker.live.vmc.vrm_file import read_avatar


@pytest.fixture
def saved(tmp_path):
    def saved(content):
        path = tmp_path / "me.vrm"
        path.write_bytes(content if isinstance(content, bytes) else glb(content))
        return path

    return saved


@pytest.mark.parametrize(("version", "seed"), [(0, None), (1, None), (0, 1), (1, 2), (1, 3)])
def test_the_avatar_keeps_its_shape_whatever_its_bones_axes(connect, saved, version, seed):
    puppet = Puppet(seed)
    show = connect(puppet, avatar=read_avatar(saved(puppet.gltf(version))))
    show(face())
    assert puppet.sent == set(SKELETON)
    for name in ("Hips", "Head", "LeftEye", "RightEye", "LeftUpperArm"):
        assert puppet.place(name) == pytest.approx(SKELETON[name][1], abs=1e-5)
    assert puppet.place("RightHand") == pytest.approx((0.284, 0.859, -0.02), abs=1e-3)
    show(face(turn("y", 20)))
    assert puppet.turn("Head").apply(FORWARD) == pytest.approx((SIN, 0, COS), abs=1e-5)
    assert puppet.eye() == pytest.approx((-EYE, 0), abs=1e-3)


def test_a_node_may_have_a_matrix(saved):
    gltf = Puppet(4).gltf(1)
    expected = read_avatar(saved(gltf)).bones
    for node in gltf["nodes"]:
        matrix = np.eye(4)
        matrix[:3, :3] = Rotation.from_quat(node.pop("rotation")).as_matrix() * 2
        matrix[:3, 3] = node.pop("translation")
        node["matrix"] = matrix.T.ravel().tolist()
    for name, bone in read_avatar(saved(gltf)).bones.items():
        assert np.vstack(bone) == pytest.approx(np.vstack(expected[name]))


def test_bones_that_the_avatar_lacks_are_not_sent(connect, saved):
    gltf = Puppet().gltf(0)
    for bone in gltf["extensions"]["VRM"]["humanoid"]["humanBones"]:
        bone["node"] = -1 if bone["bone"].endswith("Eye") else bone["node"]
    puppet = connect(avatar=read_avatar(saved(gltf)))(face())
    assert set(SKELETON) - puppet.sent == {"LeftEye", "RightEye"}


RANGES = {"HorizontalInner": 4, "HorizontalOuter": 14, "VerticalDown": 12, "VerticalUp": 6}
RANGES_0 = {f"lookAt{k}": {"xRange": 90, "yRange": v} for k, v in RANGES.items()}
RANGES_1 = {f"rangeMap{k}": {"inputMaxValue": 0, "outputScale": v} for k, v in RANGES.items()}


@pytest.mark.parametrize(
    ("version", "extension", "share"),
    [
        (0, {"firstPerson": RANGES_0}, 1),
        (1, {"lookAt": RANGES_1}, 1),
        (0, {"firstPerson": RANGES_0 | {"lookAtTypeName": "BlendShape"}}, 0),
        (1, {"lookAt": RANGES_1 | {"type": "expression"}}, 0),
    ],
)
def test_each_eye_keeps_to_the_avatars_range(connect, saved, version, extension, share):
    show = connect(avatar=read_avatar(saved(Puppet().gltf(version, **extension))))
    for degrees, left, right in ((50, (4, 12), (14, 12)), (-50, (-14, -6), (-4, -6))):
        puppet = show(face(gaze=turn("y", degrees) @ turn("x", degrees) @ AHEAD))
        assert puppet.eye("LeftEye") == pytest.approx(share * np.array(left), abs=1e-4)
        assert puppet.eye("RightEye") == pytest.approx(share * np.array(right), abs=1e-4)


@pytest.mark.parametrize(
    ("version", "extension", "expected"),
    [
        (0, {}, "Blink_L"),
        (1, {"expressions": {"custom": {"jawOpen": {}, "eyeBlinkLeft": {}}}}, "eyeBlinkLeft"),
        (
            0,
            {
                "blendShapeMaster": {
                    "blendShapeGroups": [{"name": "JawOpen"}, {"name": "EYEBLINKLEFT"}]
                }
            },
            "EYEBLINKLEFT",
        ),
    ],
)
def test_an_avatar_blinks_once_in_its_own_spelling(connect, saved, version, extension, expected):
    show = connect(avatar=read_avatar(saved(Puppet().gltf(version, **extension))))
    shapes = show(face(eyeBlinkLeft=1.0)).shapes
    assert [name for name in shapes if shapes[name]] == [expected]


def with_head(**node):
    gltf = Puppet().gltf(1)
    gltf["nodes"][list(SKELETON).index("Head")] |= node
    return gltf


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"", "not a VRM"),
        (b"PK\3\4" + bytes(100), "not a VRM"),
        ({"nodes": []}, "plain glTF"),
        (glb(with_head())[:300], "damaged"),
        ({"extensions": {"VRM": {}}, "nodes": []}, "'humanoid' is missing"),
        (with_head(translation=[0, float("nan"), 0]), "finite"),
        (with_head(rotation=[0, 0, 0, 0]), "damaged"),
        (with_head(children=[0]), "damaged"),
    ],
    ids=["empty", "zip", "glTF", "cut short", "no bones", "NaN", "no rotation", "a loop"],
)
def test_a_bad_file_gets_one_line(saved, content, words):
    with pytest.raises(InputError, match=rf"^[^\n]*me\.vrm: [^\n]*{words}[^\n]*$"):
        read_avatar(saved(content))


def test_no_wrong_value_escapes_as_another_error(saved):
    rng = random.Random(0)
    for attempt in range(200):
        gltf = parent = Puppet().gltf(attempt % 2, lookAt={}, firstPerson={})
        while True:
            key = rng.choice([*parent] if isinstance(parent, dict) else range(len(parent)))
            if not (parent[key] and isinstance(parent[key], dict | list) and rng.random() < 0.8):
                break
            parent = parent[key]
        parent[key] = rng.choice([None, -7, 10**400, 0.5, "text", [], {}, [[1]], True])
        with suppress(InputError):
            avatar = read_avatar(saved(gltf))
            assert "Head" in avatar.bones


def test_a_whole_run(saved, receiver, short_clip):
    puppet, address = Puppet(5), "{}:{}".format(*receiver.getsockname())
    options = "--vmc-avatar", saved(puppet.gltf(1)), "--vmc-mirror", "--vmc-mouth-gain=2"
    done = lear("live", short_clip, "--no-window", "--vmc", address, *options)
    assert done.returncode == 0, done.stderr
    puppet.apply(received(receiver))
    assert puppet.sent == set(SKELETON) and "A" in puppet.shapes
    assert puppet.place("Head") == pytest.approx(SKELETON["Head"][1], abs=1e-5)
    assert 0 < np.degrees(puppet.turn("Head").magnitude()) < 30
