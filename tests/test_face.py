import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from tracker import Pose


def matrix(angles):
    return Rotation.from_euler("XYZ", angles, degrees=True).as_matrix()


def pose(rotation):
    return Pose(rotation, np.zeros(3))


@given(st.tuples(*[st.floats(-180, 180) | st.sampled_from([0, 90, -90, 180])] * 3))
def test_the_angles_give_the_rotation_back(angles):
    assert matrix(pose(matrix(angles)).angles) == pytest.approx(matrix(angles), abs=1e-5)


@pytest.mark.parametrize("yaw", [0, 60, 89, 90, 91, 100, -90, -115])
@pytest.mark.parametrize("roll", [0, 12, 90, -90, 179])
def test_yaw_passes_profile_with_no_jump_in_pitch_or_roll(yaw, roll):
    found = pose(matrix((0, yaw, roll)))
    assert (found.pitch, found.yaw, found.roll) == pytest.approx((0, yaw, roll), abs=1e-6)


def test_an_upright_face_in_profile_gets_the_upright_angles():
    assert pose(matrix((138, 80, -133))).angles == pytest.approx((-42, 100, 47))


@pytest.mark.parametrize("turn", [70, 100, -100])
def test_a_lying_face_keeps_its_roll_when_it_turns_past_profile(turn):
    lying = matrix((0, 0, 90)) @ matrix((0, turn, 0))
    assert pose(lying).angles == pytest.approx((-turn, 0, 90), abs=1e-6)
