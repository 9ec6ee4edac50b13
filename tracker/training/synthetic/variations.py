"""What video brings and photo sets lack: each training face in new poses and expressions."""

from collections.abc import Sequence

import numpy as np
from joblib import Parallel, delayed

from tracker.training.data.views import View
from tracker.training.run import Run
from tracker.training.synthetic.blending import blended, partners
from tracker.training.synthetic.expressions import with_expression
from tracker.training.synthetic.turning import Head

# Past this yaw a photo shows too little of the face to turn it.
STEEPEST_SOURCE = 45
# No more faces than this take less time than starting other processes.
FEW = 300


def with_variations(
    photos: Sequence[View], scenery: np.ndarray, rng: np.random.Generator, run: Run, plenty: int = 2
) -> dict[str, list[View]]:
    """`photos` and new views of them, by kind: `plenty` profiles each, twice as many blends."""
    shapes = np.stack([view.points for view in photos])
    jobs = (
        delayed(_variations)(
            view,
            [photos[other] for other in partners(shapes, face, 2 * plenty, rng)],
            scenery[rng.integers(len(scenery), size=plenty)],
            int(rng.integers(2**31)),
        )
        for face, view in enumerate(run.progress(photos, "Varying faces"))
    )
    kinds = {"photo": list(photos)}
    for made in Parallel(-1 if len(photos) > FEW else 1)(jobs):
        for kind, views in made.items():
            kinds.setdefault(kind, []).extend(views)
    return kinds


def _variations(
    view: View, others: Sequence[View], backdrops: np.ndarray, seed: int
) -> dict[str, list[View]]:
    """New views of one face: a blend with each of `others`, a profile on each of `backdrops`."""
    rng = np.random.default_rng(seed)
    head = Head(view.points)
    if abs(head.yaw) > STEEPEST_SOURCE:
        return {}

    def turned(yaw: float, pitch: float, backdrop: np.ndarray) -> View:
        # Turning further the way it looks already uncovers only what the photo shows.
        way = np.sign(head.yaw + rng.normal(0, 4))
        source = with_expression(view, rng) if rng.random() < 0.15 else view
        return head.turned(source, way * yaw, pitch, backdrop)

    most = 90 - abs(head.yaw)
    return {
        "blend": [blended(view, other, rng) for other in others],
        "expression": [with_expression(view, rng) for _ in range(2)],
        "nod": [
            turned(rng.uniform(1, 20), way * rng.uniform(12, 35), view.picture) for way in (-1, 1)
        ],
        "profile": [turned(rng.uniform(20, most), rng.normal(0, 12), back) for back in backdrops],
    }
