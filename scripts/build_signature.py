"""Builds models/signature.npz, which turns a face's texture into its signature.

unshare -n python -m scripts.build_signature $DATA FairFace/train

FairFace has one photo of each person, so their other views are made here: turned, relit, blurred.

Nothing non-commercial may go in. So the points are MediaPipe's own vertices: our models, and the
matrix from its mesh to our points, were all fitted to 300-W. Of $DATA, only MediaPipe is used.
"""

import sys
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
from scipy.interpolate import RBFInterpolator
from scipy.linalg import eigh

from benchmarks.peers import MediaPipe
from tracker.markup import JAW, POINTS
from tracker.media.read.photo import read_photo
from tracker.model_file import ModelFile, shipped_file
from tracker.picture import ArrayPicture
from tracker.pose.model import head_model
from tracker.tracking.identity import LENGTH, SIDE, texture
from tracker.training.data.views import CANVAS, View, registered, view_of
from tracker.training.synthetic.expressions import with_expression
from tracker.training.synthetic.turning import Head

PHOTOS = 4000
STEEPEST_YAW = 30
# Added to one person's variance in every direction, as a share of its mean.
SHRINKAGE = 0.1
MARGIN = 56  # MediaPipe misses faces that fill the picture
# Each of the 68 points is the middle of these vertices of MediaPipe's mesh.
# fmt: off
VERTICES = [
    (127,), (234, 93), (93, 132), (132, 58), (172,), (136, 150), (149,), (176, 148), (152,),
    (400, 377), (378,), (365, 379), (397,), (361, 288), (323, 361), (454, 323), (356,),
    (70,), (63,), (105, 66), (66, 107), (107, 55),
    (336, 285), (296, 336), (334, 296), (293,), (300,),
    (168,), (6, 197), (195, 5), (4,), (98,), (97,), (2,), (326,), (327,),
    (33,), (160,), (158,), (133,), (153,), (144,), (362,), (385,), (387,), (263,), (373,), (380,),
    (61,), (40, 39), (37,), (0,), (267,), (270, 269), (291,), (321, 405), (314,), (17,), (84,),
    (91, 181), (78,), (82,), (13,), (312,), (308,), (317,), (14,), (87,),
]
# fmt: on


def sampling_grid() -> np.ndarray:
    """(SIDE * SIDE, 68): a grid over the 3D face's front, as a thin-plate spline of its points."""
    front = registered(np.ascontiguousarray(head_model().basis[0, :2].T))
    places = np.stack(np.meshgrid(np.linspace(14, 81, SIDE), np.linspace(4, 82, SIDE)), axis=-1)
    spline = RBFInterpolator(front, np.eye(POINTS), smoothing=300)
    return spline(places.reshape(-1, 2)).astype(np.float32)


def faces(peer: MediaPipe, photos: list[Path]) -> Iterator[View]:
    for photo in photos:
        image = cv2.copyMakeBorder(read_photo(photo), *[MARGIN] * 4, cv2.BORDER_REPLICATE)
        for mesh in peer.meshes(image)[0]:
            yield view_of(image, np.array([mesh[[*near], :2].mean(axis=0) for near in VERTICES]))


def other_views(view: View, head: Head, rng: np.random.Generator) -> list[View]:
    def turned(source: View) -> View:
        return head.turned(source, rng.normal(0, 20), rng.normal(0, 12), view.picture)

    first, second = with_expression(view, rng), with_expression(view, rng)
    return [degraded(each, rng) for each in (first, turned(second), turned(view), turned(view))]


def degraded(view: View, rng: np.random.Generator) -> View:
    """`view` in other light, through a worse camera, with a tracker's errors in its points."""
    picture = view.picture.astype(np.float32)
    if rng.random() < 0.5:
        picture = cv2.GaussianBlur(picture, (0, 0), rng.uniform(0.7, 2.9))
    light = cv2.resize(rng.normal(0, 0.25, (5, 5)), (CANVAS, CANVAS), interpolation=cv2.INTER_CUBIC)
    picture = 200 * (picture / 255) ** np.exp(rng.normal(0, 0.25)) * np.exp(light)
    picture += 9 * rng.random() ** 2 * rng.standard_normal(picture.shape)
    errors = rng.normal(0, 0.85, (POINTS, 2)) + rng.normal(0, 0.7, 2)
    errors[: len(JAW)] += rng.normal(0, 1.4, 2)
    points = (view.points + errors).astype(np.float32)
    return View(picture.clip(0, 255).round().astype(np.uint8), points, view.visible)


def textures(views: Iterator[View], grid: np.ndarray) -> np.ndarray:
    """(people, views, SIDE * SIDE). A mirror image counts as one more person."""
    rng, people = np.random.default_rng(0), []
    for view in views:
        head = Head(view.points)
        if abs(head.yaw) < STEEPEST_YAW:
            shown = [view, *other_views(view, head, rng)]
            people.append([texture(ArrayPicture(v.picture), v.points, grid) for v in shown])
    squares = np.reshape(people, (len(people), -1, SIDE, SIDE))
    return np.concatenate([squares, squares[..., ::-1]]).reshape(2 * len(people), -1, SIDE**2)


def discriminants(people: np.ndarray) -> np.ndarray:
    """(LENGTH, SIDE * SIDE): Fisher's discriminants, whitened, and blind to the mean face."""
    means = people.mean(axis=1)
    within = np.cov((people - means[:, None]).reshape(-1, SIDE**2), rowvar=False)
    total = within + np.cov(means, rowvar=False)
    ratios, directions = eigh(
        total, within + SHRINKAGE * within.diagonal().mean() * np.eye(SIDE**2)
    )
    best = (directions[:, -LENGTH:] / np.sqrt(ratios[-LENGTH:])).T
    common = means.mean(axis=0)
    return best - np.outer(best @ common, common) / (common @ common)


if __name__ == "__main__":
    data, fairface = map(Path, sys.argv[1:])
    grid = sampling_grid()
    with MediaPipe(data) as peer:
        people = textures(faces(peer, sorted(fairface.glob("*.jpg"))[:PHOTOS]), grid)
    arrays = {"grid": grid, "projection": discriminants(people).astype(np.float16)}
    ModelFile("signature", {}, arrays).write(shipped_file("signature.npz"))
