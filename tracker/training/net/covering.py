"""Model-made labels of which points are covered in real photos.

Data sets place points behind hair, hands and sunglasses without saying so. A net that takes those
for visible learns to see only the occluders that are drawn for it.
"""

from collections.abc import Sequence

import cv2
import numpy as np
import torch
from scipy.special import expit
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.preprocessing import PolynomialFeatures

from tracker.geometry import inverse, transform
from tracker.landmarks import crop
from tracker.markup import JAW, LEFT_BROW, LEFT_EYE, POINTS, RIGHT_BROW, RIGHT_EYE
from tracker.picture import as_pixels
from tracker.training.data.datasets import Sample
from tracker.training.data.sunglasses import SHADOW, SUNGLASSES, eye_light
from tracker.training.net.dino import CELLS, PATCH, SIZE, load_dino
from tracker.training.neural.device import DEVICE, mixed_precision
from tracker.training.run import Run

EYES, BROWS = [*RIGHT_EYE, *LEFT_EYE], [*RIGHT_BROW, *LEFT_BROW]
BATCH = 8
# With fewer faces, or fewer that wear sunglasses, there is too little to tell them by.
FEWEST_FACES, FEWEST_SUNGLASSES = 300, 20
# How many faces show the probe what a face's patches are like.
PROBED = 1500
# A point is as likely covered as not when it is this many deviations less like a face than usual.
UNUSUAL = 2.3
# The `eye_light` of faces that nearly all wear sunglasses.
DARK = 0.3


def visible_points(
    faces: Sequence[Sample], hints: Sequence[str], pretrained: str, run: Run
) -> np.ndarray:
    """(n, 68), from 0 to 1. Without a `pretrained` DINOv2, only dark sunglasses are found.

    A face with a hint is known to show something else, and is left as it is.
    """
    visible = np.ones((len(faces), POINTS), np.float32)
    rows = [row for row, hint in enumerate(hints) if not hint]
    faces = [faces[row] for row in rows]
    light = np.array([eye_light(as_pixels(face.image()), face.points) for face in faces])
    eyes_show = np.interp(light, (SUNGLASSES, SHADOW), (0, 1))
    if pretrained and len(faces) >= FEWEST_FACES:
        tokens = patch_tokens(faces, pretrained, run)
        shapes = np.stack([transform(inverse(_placement(face)), face.points) for face in faces])
        visible[rows] = _uncovered(tokens, shapes, run.rng("covering"))
        if (light < DARK).sum() >= FEWEST_SUNGLASSES:
            eyes_show = _without_sunglasses(tokens, shapes, light)
    elif pretrained:
        run.say(f"The teacher marks no covered points: that takes {FEWEST_FACES} faces.")
    visible[np.ix_(rows, EYES)] *= eyes_show[:, None]
    return visible


@torch.no_grad()
def patch_tokens(faces: Sequence[Sample], pretrained: str, run: Run) -> np.ndarray:
    """(n, cells, cells, width): what DINOv2 sees in each face's crop, in colour."""
    net = load_dino(pretrained).to(DEVICE).eval()
    tokens = np.empty((len(faces), CELLS, CELLS, net.config.hidden_size), np.float16)
    for first in run.progress(range(0, len(faces), BATCH), "Looking for covered points"):
        crops = np.stack([_colour_crop(face) for face in faces[first : first + BATCH]])
        pixels = (torch.tensor(crops, device=DEVICE).permute(0, 3, 1, 2) / 255 - 0.45) / 0.225
        with mixed_precision():
            found = net(pixels).last_hidden_state[:, 1:].unflatten(1, (CELLS, CELLS))
        tokens[first : first + BATCH] = found.float().cpu().numpy()
    return tokens


def _placement(face: Sample) -> np.ndarray:
    return crop.rescaled(crop.place_on_points(face.points, 1.0), SIZE)


def _colour_crop(face: Sample) -> np.ndarray:
    flags = cv2.WARP_INVERSE_MAP | cv2.INTER_LINEAR
    rgb = cv2.cvtColor(face.image(), cv2.COLOR_BGR2RGB)
    return cv2.warpAffine(
        rgb, _placement(face), (SIZE, SIZE), flags=flags, borderMode=cv2.BORDER_REPLICATE
    )


def _uncovered(tokens: np.ndarray, shapes: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """(n, 68). Beside faces lie hair, hands and things: a probe finds them on faces too."""
    some = rng.permutation(len(tokens))[:PROBED]
    inside, beside = map(np.stack, zip(*map(_regions, shapes[some]), strict=True))
    known = (inside | beside) & (rng.random(inside.shape) < 0.5)
    probe = LogisticRegression(alpha=1000, max_iter=300)
    probe.fit(tokens[some][known].astype(np.float32), inside[known])
    weights = probe.coef_[0].astype(np.float32)
    likeness = np.stack(
        [_at(cells @ weights, _inset(shape)) for cells, shape in zip(tokens, shapes, strict=True)]
    )
    # A point on the outline has background in its patch, and the pose says which those are.
    poses = PCA(6, whiten=True, random_state=0).fit_transform(shapes.reshape(len(shapes), -1))
    terms = PolynomialFeatures(2).fit_transform(poses)
    surprise = likeness - Ridge().fit(terms, likeness).predict(terms)
    surprise -= np.median(surprise, axis=0)
    deviation = 1.48 * np.median(np.abs(surprise), axis=0)
    return expit(3 * (surprise / deviation + UNUSUAL))


def _without_sunglasses(tokens: np.ndarray, shapes: np.ndarray, light: np.ndarray) -> np.ndarray:
    """(n,). From the darkest and the lightest eyes, a probe learns to tell glass from shadow."""
    eyes = np.stack(
        [_at(cells, shape[EYES]).mean(axis=0) for cells, shape in zip(tokens, shapes, strict=True)]
    )
    clear = (light < DARK) | (light > np.quantile(light, 0.15))
    probe = LogisticRegression(alpha=1 / 0.003, class_weight={False: 3}, max_iter=300)
    probe.fit(eyes[clear], light[clear] >= DARK)
    return expit(2 * probe.decision_function(eyes))


def _regions(shape: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Which patches lie inside a face, and which beside or below it: above is its forehead."""
    hull, middles = cv2.convexHull(shape), np.arange(CELLS) * PATCH + (PATCH - 1) / 2
    depth = np.array([[cv2.pointPolygonTest(hull, (x, y), True) for x in middles] for y in middles])
    return depth > 3, (depth < -9) & (middles[:, None] > shape[BROWS, 1].min())


def _inset(shape: np.ndarray) -> np.ndarray:
    """`shape` with its jaw half a patch further in, on the face."""
    inward = shape[len(JAW) :].mean(axis=0) - shape
    inward[len(JAW) :] = 0
    return shape + PATCH / 2 * inward / (np.linalg.norm(inward, axis=1, keepdims=True) + 1e-6)


def _at(cells: np.ndarray, places: np.ndarray) -> np.ndarray:
    """What `cells` (cells, cells, ...) hold at `places` (k, 2) in the crop, interpolated."""
    in_cells = ((places - (PATCH - 1) / 2) / PATCH).clip(0, CELLS - 1)
    across, down = (1 - abs(in_cells.T[..., None] - np.arange(CELLS))).clip(min=0)
    return np.tensordot(down[:, :, None] * across[:, None], cells.astype(np.float32))
