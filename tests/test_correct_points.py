import cv2
import numpy as np
import pytest
from matplotlib import pyplot as plt
from matplotlib.backend_bases import MouseButton, MouseEvent

from scripts import correct_points
from tracker import Landmarker
from tracker.training.data.labels import read_pts


@pytest.mark.parametrize("buttons", [[MouseButton.LEFT], []], ids=["dragged", "let go"])
def test_only_a_dragged_point_moves_in_the_file(portrait, tmp_path, monkeypatch, buttons):
    points = Landmarker().detect(portrait)[0].points
    cv2.imwrite(str(tmp_path / "a.png"), portrait)
    np.savetxt(tmp_path / "a.pts", points + 1)
    moved = points.copy()
    moved[8] += (3, 7)

    def drag_the_chin():
        canvas = plt.gcf().canvas
        canvas.draw()
        start, end = plt.gca().transData.transform([points[8], moved[8]])
        for event in (
            MouseEvent("button_press_event", canvas, *start, MouseButton.LEFT),
            MouseEvent("motion_notify_event", canvas, *end, buttons=buttons),
        ):
            canvas.callbacks.process(event.name, event)
        plt.close()

    plt.switch_backend("agg")
    monkeypatch.setattr(plt, "show", drag_the_chin)
    correct_points.correct(tmp_path / "a.pts")
    assert read_pts(tmp_path / "a.pts") == pytest.approx(moved if buttons else points, abs=0.01)
