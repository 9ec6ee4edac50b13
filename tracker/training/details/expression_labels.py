"""What the expression net should say of each half of each face. NaN marks what is not known.

MediaPipe's value stands where it is good. For the other shapes, a logistic regression from what
MediaPipe sees to what people coded carries their few hundred labels over to every face.
"""

from collections.abc import Sequence

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from tracker.details.crops import SIDES
from tracker.details.shapes import LEARNT, SIDED
from tracker.training.details.corpus import Example

ACTION_UNITS = {
    "browInnerUp": 1,
    "browOuterUp": 2,
    "browDown": 4,
    "eyeWide": 5,
    "cheekSquint": 6,
    "eyeSquint": 7,
    "noseSneer": 9,
    "mouthSmile": 12,
    "mouthFrown": 15,
    "mouthShrugLower": 17,
    "mouthStretch": 20,
    "mouthPress": 24,
}
# The units that a posed emotion nearly always has, and those that it may have. It lacks the rest.
EMOTIONS = {
    "neutral": ((), ()),
    "afraid": ((), (1, 2, 4, 5, 15, 20)),
    "angry": ((4,), (5, 6, 7, 9, 15, 17, 20, 24)),
    "disgusted": ((4, 7, 9), (1, 6, 15, 17, 20, 24)),
    "happy": ((6, 12), (7,)),
    "sad": ((15,), (1, 4, 6, 7, 17, 20, 24)),
    "surprised": ((1, 2, 5), ()),
}
_BROWS = ("browDown", "browInnerUp", "browOuterUp", "eyeWide", "eyeSquint", "eyeBlink")
_LIPS = (
    *("mouthSmile", "mouthFrown", "mouthStretch", "mouthUpperUp", "mouthLowerDown", "mouthPress"),
    *("mouthShrugLower", "mouthShrugUpper", "mouthRollLower", "mouthPucker", "jawOpen"),
)
_UPPER, _NOSE, _LOWER = (17, 19, 21, 37, 38, 40, 41), (30, 31, 33, 50), (48, 51, 57, 59, 62, 66, 8)
# For each shape that people teach: the shapes and the points of MediaPipe's that may bear on it.
CUES = {
    "browDown": (_BROWS, _UPPER),
    "browInnerUp": (_BROWS, _UPPER),
    "browOuterUp": (_BROWS, _UPPER),
    "eyeWide": (_BROWS, _UPPER),
    "eyeSquint": (_BROWS, _UPPER),
    "cheekSquint": ((*_BROWS, "mouthSmile", "mouthUpperUp"), (*_UPPER, 31, 48)),
    "noseSneer": ((*_BROWS, *_LIPS), (*_UPPER, *_NOSE)),
    "mouthFrown": (_LIPS, _LOWER),
    "mouthStretch": (_LIPS, _LOWER),
    "mouthShrugLower": (_LIPS, _LOWER),
    "mouthPress": (_LIPS, _LOWER),
    "mouthSmile": (_LIPS, _LOWER),
}
# A chance leaps from 0 to 1. MediaPipe's values for these rise by degrees, so their roots are
# multiplied by this power of the chance. It takes brows that are high by nature for raised.
GRADED = {"browInnerUp": 1.0, "browOuterUp": 1.0, "mouthSmile": 0.5}
# Faces that show a shape have at least this share of its regression's weight.
LEAST_SHARE = 0.1
# How much a face counts in the regressions, beside one that FACS coders labelled.
POSED_WEIGHT, CALM_WEIGHT = 0.25, 0.015
# The teachers' values for a face at rest, and for a full expression.
REST, FULL = 0.08, 0.92
# A shape that people found is at least this strong, and one that they did not at most this.
PRESENT, ABSENT = 0.65, 0.03


def peoples_labels(example: Example) -> np.ndarray:
    """1 for each shape that people say the face shows, and 0 for each that it does not."""
    entry, labels = example.entry, np.full(len(LEARNT), np.nan, np.float32)
    emotion = "neutral" if entry.source == "irises" else entry.labels.get("shows", "")
    for shape, unit in ACTION_UNITS.items():
        if entry.source == "action_units":
            labels[LEARNT.index(shape)] = float(entry.labels[f"AU{unit}"])
        elif emotion in EMOTIONS and unit not in EMOTIONS[emotion][1]:
            labels[LEARNT.index(shape)] = unit in EMOTIONS[emotion][0]
    if emotion == "neutral":
        labels[:] = 0
    if entry.source == "smiles":
        labels[LEARNT.index("mouthSmile")] = float(entry.labels["smiling"])
    return labels


def taught_labels(examples: Sequence[Example]) -> np.ndarray:
    """(faces, 2, shapes), from 0 to 1. MediaPipe must have found each face."""
    labels = np.stack([_scores(examples, shape) for shape in LEARNT], -1)
    people = np.array([peoples_labels(example) for example in examples])
    learning = np.array([not example.entry.held_out for example in examples])
    sources = np.array([example.entry.source for example in examples])
    weights = np.where(sources == "action_units", 1.0, POSED_WEIGHT)
    # Most snapshots of a closed, unsmiling mouth are neutral, whoever's face and however turned.
    snapshots = [
        e.entry.source == "fairface" or "shut_eyes" in e.entry.labels.values() for e in examples
    ]
    moved = _scores(examples, "mouthSmile") + _scores(examples, "jawOpen")
    calm = np.array(snapshots) & (moved.max(axis=1) < 0.1)
    presumed, weights = np.where(calm[:, None], 0, people), np.where(calm, CALM_WEIGHT, weights)
    frontal = np.array([_frontal_halves(example.taught_points) for example in examples])
    for shape, (shapes, points) in CUES.items():
        scores = np.stack([_scores(examples, name) for name in shapes], -1)
        cues = np.dstack([np.sqrt(scores), frontal[:, :, points].reshape(len(examples), 2, -1)])
        truth = presumed[:, LEARNT.index(shape)]
        known = learning & np.isfinite(truth)
        boost = max(LEAST_SHARE / np.average(truth[known], weights=weights[known]), 1.0)
        logistic = LogisticRegression(alpha=1 / 0.03, class_weight={0: 1, 1: boost}, max_iter=300)
        regression = make_pipeline(StandardScaler(), logistic)
        regression.fit(
            np.concatenate(cues[known]),
            truth[known].repeat(2),
            logisticregression__sample_weight=weights[known].repeat(2),
        )
        chances = regression.predict_proba(np.concatenate(cues))[:, 1].reshape(-1, 2)
        own = labels[..., LEARNT.index(shape)]
        own[:] = np.sqrt(own) * chances ** GRADED[shape] if shape in GRADED else chances
    return _corrected(((labels - REST) / (FULL - REST)).clip(0, 1), people).astype(np.float32)


def _corrected(labels: np.ndarray, people: np.ndarray) -> np.ndarray:
    """`labels`, where they contradict people's, moved to the nearest value that does not."""
    least, most = np.where(people == 1, PRESENT, 0), np.where(people == 0, ABSENT, 1)
    return labels.clip(least[:, None], most[:, None])


def _scores(examples: Sequence[Example], shape: str) -> np.ndarray:
    """(faces, 2): MediaPipe's value for each side."""
    names = (shape + "Right", shape + "Left") if shape in (*SIDED, "eyeBlink") else (shape, shape)
    return np.array([[example.shapes[name] for name in names] for example in examples])


def _frontal_halves(points: np.ndarray) -> np.ndarray:
    """(2, 68, 2): 3D points seen from the front, and their mirror image, in eye distances."""
    middle, across = points[[36, 39, 42, 45]].mean(axis=0), points[45] - points[36]
    size = np.linalg.norm(across)
    down = points[[2, 14, 33, 33]].mean(axis=0) - points[[0, 16, 27, 27]].mean(axis=0)
    down -= across * (down @ across) / size**2
    flat = (points - middle) @ np.column_stack([across / size, down / np.linalg.norm(down)]) / size
    return flat[SIDES] * np.array([[[1, 1]], [[-1, 1]]])
