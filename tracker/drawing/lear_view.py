"""LEAR at work: where each point was looked for, and where the evidence put it."""

from collections.abc import Iterator

import numpy as np

from tracker.drawing.canvas import Canvas, PlacedFace
from tracker.drawing.layers import tag
from tracker.drawing.marks import LIGHT, Mark, Strokes
from tracker.face import Evidence
from tracker.markup import POINTS

CAPTION = "blue: sampling regions   white: test locations   orange: votes"
# All 68 at full strength are a tangle, so a few that lie far apart stand out.
FEATURED = (3, 8, 13, 24, 30, 36, 54)
REGION_COLOUR = np.array([(255, 200, 110)], np.float32)
VOTE_SCALE = np.linspace((10, 80, 200), (150, 220, 255), 32, dtype=np.float32)

_SIDES = 32
_ANGLES = np.linspace(0, 2 * np.pi, _SIDES, endpoint=False)
_CIRCLE = np.stack([np.cos(_ANGLES), np.sin(_ANGLES)], axis=1)
_CORNERS = np.arange(POINTS * _SIDES).reshape(POINTS, _SIDES)
_RIM_LINKS = np.stack([_CORNERS, np.roll(_CORNERS, 1, axis=1)], axis=-1)


def lear_evidence(canvas: Canvas, placed: PlacedFace) -> Iterator[Mark]:
    """A layer, for faces that carry evidence."""
    if (evidence := placed.face.evidence) is not None:
        width = max(0.35, placed.extent / 700)
        yield from _regions(canvas, evidence, width)
        yield from _votes(canvas, evidence, width)


def mode_tag(canvas: Canvas, placed: PlacedFace) -> Iterator[Mark]:
    """A layer: the id, and the modes if the model has them."""
    face = placed.face
    modes = "  pose {}  eyes {} {}  mouth {}".format(*face.mode) if face.mode else ""
    return tag(canvas, placed, f"#{face.id}{modes}")


def _regions(canvas: Canvas, evidence: Evidence, width: float) -> Iterator[Strokes]:
    regions = evidence.regions[:, None]
    rims = canvas.placed((regions[..., :2] + regions[..., 2:] * _CIRCLE).reshape(-1, 2))
    levels = np.ones(len(rims), np.float32)
    for links, opacity in ((_RIM_LINKS, 0.12), (_RIM_LINKS[list(FEATURED)], 0.8)):
        yield Strokes(rims, levels, links.reshape(-1, 2), REGION_COLOUR, width, opacity)


def _votes(canvas: Canvas, evidence: Evidence, width: float) -> Iterator[Strokes]:
    ends = canvas.placed(np.concatenate([evidence.locations, evidence.votes]))
    best = np.full(POINTS, 1e-9, np.float32)
    np.maximum.at(best, evidence.point, evidence.weights)
    levels = np.tile(evidence.weights / best[evidence.point], 2).astype(np.float32)
    location = np.argsort(evidence.weights)  # the weightiest end up on top
    vote = location + len(location)
    rays = np.stack([location, vote], axis=1)[np.isin(evidence.point[location], FEATURED)]
    yield Strokes(ends, levels, rays, VOTE_SCALE, width, 0.8)
    yield Strokes(ends, levels, np.stack([location] * 2, axis=1), LIGHT, 2.5 * width, 0.8)
    yield Strokes(ends, levels, np.stack([vote] * 2, axis=1), VOTE_SCALE, 2.2 * width)
