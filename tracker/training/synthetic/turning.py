"""New head poses from one photo: the 3D face gives each pixel a depth, and the picture turns."""

import math

import cv2
import numpy as np
from scipy.interpolate import LinearNDInterpolator
from scipy.ndimage import map_coordinates
from scipy.spatial import ConvexHull

from tracker.face import Pose
from tracker.kernel import kernel
from tracker.markup import JAW, POINTS
from tracker.pose.fitting import fit_head
from tracker.pose.model import head_model, head_surface
from tracker.training.data.views import CANVAS, MIDDLE, View, view_of

_FOCAL = 1e4  # as good as a parallel projection
# For each jaw point from ear to chin, the point whose column it may slide to along the cheek.
_SLIDES_TO = ((39, 31, 31, 49, 59, 58, 58, 57), (42, 35, 35, 53, 55, 56, 56, 57))


class Head:
    """A face on the canvas with a depth, in pixels, at every pixel."""

    def __init__(self, points: np.ndarray) -> None:
        camera = (_FOCAL, _FOCAL, MIDDLE, MIDDLE)
        fit = fit_head(points, np.ones(POINTS, np.float32), camera, *head_model())
        self.yaw = Pose(fit.rotation, fit.translation).yaw
        self.mm = _FOCAL / fit.translation[2]
        surface = np.tensordot([1, *fit.coefficients], head_surface(), 1)
        vertices = (fit.rotation @ surface).T * self.mm
        vertices[:, :2] += fit.translation[:2] * self.mm + MIDDLE
        self.depth = _depth_map(vertices, self.mm)

    def turned(self, view: View, yaw: float, pitch: float, backdrop: np.ndarray) -> View:
        """`view` nodded by `pitch` and then turned by `yaw`, both in degrees."""
        picture, depth = view.picture.astype(np.float32), self.depth
        points = np.column_stack([view.points, _at(depth, view.points)])
        slides = self._slides(points, far_side=int(yaw < 0))
        if pitch:
            picture, depth = (a.T for a in _turn_rows(picture.T, depth.T, -pitch, backdrop))
            points, slides = _turn(points, 1, -pitch), _turn(slides, 1, -pitch)
        picture, depth = _turn_rows(picture, depth, yaw, backdrop)
        points, slides = _turn(points, 0, yaw), _turn(slides, 0, yaw)

        behind = points[:, 2] - _at(cv2.blur(depth, (3, 3)), points)
        visible = behind < np.where(np.arange(POINTS) < len(JAW), 45, 14) * self.mm
        # The far side of the jaw is labelled where the cheek meets the background.
        outermost = (slides[..., 0] * np.sign(yaw)).argmin(axis=1)
        points[np.arange(16, 8, -1) if yaw < 0 else np.arange(8)] = slides[np.arange(8), outermost]
        shown = picture.clip(0, 255).round().astype(np.uint8)
        return view_of(shown, points[:, :2], view.visible * visible)

    def _slides(self, points: np.ndarray, far_side: int) -> np.ndarray:
        """(8, 24, 3): the places on the cheek that each far jaw point may slide to."""
        jaw = points[16:8:-1] if far_side else points[:8]
        slides = np.repeat(jaw[:, None], 24, axis=1)
        slides[..., 0] = np.linspace(jaw[:, 0], points[_SLIDES_TO[far_side], 0], 24, axis=1)
        slides[..., 2] = _at(self.depth, slides)
        return slides


def _depth_map(vertices: np.ndarray, mm: float) -> np.ndarray:
    """Depth over the canvas: the face, then the head curving back, then a receding cone."""
    outline = vertices[ConvexHull(vertices[:, :2]).vertices]
    middle = outline[:, :2].mean(axis=0)
    spokes, back = outline[:, :2] - middle, outline[:, 2].max()
    hair = 1.12 + 0.25 * np.clip(-spokes[:, 1] / np.linalg.norm(spokes, axis=1), 0, 1)
    head = np.column_stack([middle + spokes * hair[:, None], (outline[:, 2] + back) / 2 + 28 * mm])
    cone = np.column_stack([middle + spokes * 4, np.full(len(spokes), back + 200 * mm)])
    known = np.concatenate([vertices, head, cone])
    grid = np.arange(0.5, CANVAS, 2)
    depth = LinearNDInterpolator(known[:, :2], known[:, 2], cone[0, 2])(*np.meshgrid(grid, grid))
    fine = cv2.resize(depth.astype(np.float32), (CANVAS, CANVAS), interpolation=cv2.INTER_CUBIC)
    return cv2.GaussianBlur(fine, (0, 0), 1.0)


def _at(depth: np.ndarray, points: np.ndarray) -> np.ndarray:
    return map_coordinates(depth, [points[..., 1], points[..., 0]], order=1, mode="nearest")


def _turn(points: np.ndarray, axis: int, degrees: float) -> np.ndarray:
    """Points (..., 3) turned in the plane of `axis` and depth, as `_turn_rows` turns pixels."""
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    along, depth = points[..., axis] - MIDDLE, points[..., 2]
    turned = points.copy()
    turned[..., axis], turned[..., 2] = (
        along * cos + depth * sin + MIDDLE,
        depth * cos - along * sin,
    )
    return turned


def _turn_rows(
    picture: np.ndarray, depth: np.ndarray, degrees: float, backdrop: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The picture and its depth, turned about the upright axis. Drawn wide, to smooth its edges."""
    columns = np.broadcast_to(np.arange(CANVAS, dtype=np.float32), depth.shape)
    turned = _turn(np.stack([columns, depth], axis=-1)[..., [0, 0, 1]], 0, degrees)
    wide = np.repeat(backdrop.astype(np.float32), 3, axis=1)
    nearest = np.full_like(wide, 2 * CANVAS)
    _paint(np.ascontiguousarray(picture), np.ascontiguousarray(turned), wide, nearest)
    return cv2.resize(wide, (CANVAS, CANVAS), interpolation=cv2.INTER_AREA), nearest[:, 1::3]


@kernel
def _paint(picture: np.ndarray, turned: np.ndarray, wide: np.ndarray, nearest: np.ndarray) -> None:
    """Draw each row's segments at their `turned` places, the nearest on top."""
    for y in range(CANVAS):
        for x in range(CANVAS - 1):
            start, end = 3 * turned[y, x, 0] + 1, 3 * turned[y, x + 1, 0] + 1
            for at in range(max(math.ceil(start), 0), min(math.ceil(end), 3 * CANVAS)):
                share = (at - start) / (end - start)
                depth = turned[y, x, 2] * (1 - share) + turned[y, x + 1, 2] * share
                if depth < nearest[y, at]:
                    nearest[y, at] = depth
                    wide[y, at] = picture[y, x] * (1 - share) + picture[y, x + 1] * share
