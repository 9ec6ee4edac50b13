"""The signature: a face embedding that tells the people of one video apart. It is never stored."""

import functools
import math
from collections.abc import Iterable
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np

from tracker.inference import open_session
from tracker.landmarks.colour_crop import cut_colour
from tracker.model_file import read_model_file, shipped_file
from tracker.picture import Picture
from tracker.tracking.signature_input import SIZE, TO_YCBCR, net_input, place_on_face

# A signature's weight in a mean is this power of its quality.
WEIGHT_POWER = 4
MIN_QUALITY = 0.05
# Above about this product of two qualities, their cosine tells no more.
RELIABLE_QUALITY = 0.25


class Signature(NamedTuple):
    """Of one view, or the mean of several. With arrays of one more axis, a stack of them."""

    embedding: np.ndarray
    """A unit vector."""
    quality: Any
    """The net's own estimate of how well it saw who this is: about 0.85 for a clear face, and
    under 0.5 for a covered, dark or tiny one."""
    weight: Any


class SignatureNet:
    """Threads may share one."""

    def __init__(self, graph: np.ndarray) -> None:
        self._session = open_session(graph.tobytes())

    def read(self, crop: np.ndarray) -> Signature:
        """From one `net_input` (1, 3, SIZE, SIZE)."""
        embedding, raw_quality = self._session.run(None, {"face": crop})
        quality = min(max(raw_quality.item(), MIN_QUALITY), 1.0)
        return Signature(_unit(embedding.ravel()), quality, quality**WEIGHT_POWER)


class Views(IntEnum):
    """How two views came about, and so which row of the calibration judges them."""

    APART = 0
    """At different times and places, where one person can look quite different."""
    ONE_TRACK = 1


@functools.cache
def _shipped() -> tuple[SignatureNet, np.ndarray]:
    file = read_model_file(shipped_file("signature.npz"))
    calibration = file.array("calibration", np.float64, len(Views), len(pair_features(0, 0, 0)) + 1)
    return SignatureNet(file.array("graph", np.uint8, None)), calibration


def signature_of(picture: Picture, points: np.ndarray) -> Signature:
    bgr = np.empty((3, SIZE, SIZE), np.float32)
    cut_colour(picture, place_on_face(points, picture.pixel_aspect), bgr)
    ycbcr = (TO_YCBCR / 255 @ bgr.reshape(3, -1)).reshape(1, 3, SIZE, SIZE)
    return _shipped()[0].read(net_input(ycbcr[:, 0], ycbcr[:, 1:]))


def mean_signature(signatures: Iterable[Signature]) -> Signature:
    embeddings, qualities, weights = zip(*signatures, strict=True)
    shares = np.array(weights, np.float32) / sum(weights)
    return Signature(_unit(shares @ embeddings), float(shares @ qualities), sum(weights))


def stacked(signatures: Iterable[Signature]) -> Signature:
    return Signature(*map(np.array, zip(*signatures, strict=True)))


def same_person_odds(known: Signature, other: Signature, views: Views) -> np.ndarray:
    """The log likelihood ratio of one person against two. `known` may be a stack.

    It is near 0 when either is of low quality, however alike they are.
    """
    features = pair_features(known.embedding @ other.embedding, known.quality, other.quality)
    calibration = _shipped()[1][views]
    return calibration[:-1] @ features + calibration[-1]


def pair_features(cosine: Any, first_quality: Any, second_quality: Any) -> list[Any]:
    """What the calibration reads: a curve in the cosine, which flattens as the views get poorer."""
    quality = first_quality * second_quality
    reliability = np.tanh(quality / RELIABLE_QUALITY)
    alike = quality * np.maximum(cosine, 0) ** 3
    return [reliability * cosine, alike, reliability, reliability * quality]


def _unit(vector: np.ndarray) -> np.ndarray:
    return vector / (math.sqrt(vector @ vector) + 1e-6)
