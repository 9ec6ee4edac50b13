"""The statistical shape model that gives the cascade its starts and its motions."""

import numpy as np

from tracker.landmarks.ferns.cascade import project_to_subspace
from tracker.landmarks.ferns.stages import WIDTH

# Radians. A box does not tell the roll, and one start copes with about 0.4.
ROLLS = (0, 0.4, -0.4, 0, 0, 0.2, -0.2, 0.7, -0.7, 0)


class Shapes:
    """Made from true shapes (n, 68, 2) in their crops. Inside, a point is a complex number."""

    def __init__(self, truth: np.ndarray) -> None:
        self.mean = truth.mean(axis=0)
        self._middle = _complex(self.mean).mean()
        self._spokes = _complex(self.mean) - self._middle
        spokes = _complex(truth) - _complex(truth).mean(axis=1, keepdims=True)
        self._changes = spokes / self._turns(spokes) - self._spokes
        flat = _real(self._changes).reshape(len(truth), -1)
        principal = np.linalg.eigh(flat.T @ flat)[1].T[::-1]
        ones = np.ones_like(self._spokes)
        rigid = _real(np.stack([ones, 1j * ones, self._spokes, 1j * self._spokes])).reshape(4, -1)
        motions = np.linalg.qr(np.concatenate([rigid, principal])[:WIDTH].T)[0].T
        self.motions = np.ascontiguousarray(motions, np.float32)

    def starts(self, count: int, rng: np.random.Generator) -> np.ndarray:
        """Shapes to start a photo from: the mean, a little changed, turned and moved."""
        mean = np.broadcast_to(_complex(self.mean), (count, len(self.mean)))
        return self._disturbed(mean, rng.uniform(0, 1, (count, 1)), rng)

    def spread(self, count: int, rng: np.random.Generator) -> np.ndarray:
        """The starts that a model stores: the mean first, and some of the others rolled."""
        starts = _complex(np.concatenate([self.mean[None], self.starts(count - 1, rng)]))
        rolls = np.exp(1j * np.resize(ROLLS, (count, 1)))
        return _real(self._middle + (starts - self._middle) * rolls)

    def seeds(self, truth: np.ndarray, rng: np.random.Generator, wildness: float = 1) -> np.ndarray:
        """Where the previous frame might have left faces that are now at `truth`."""
        return self._disturbed(
            _complex(truth), rng.exponential(0.6 * wildness, (len(truth), 1)), rng
        )

    def wanted_motions(self, points: np.ndarray, truth: np.ndarray, cap: float) -> np.ndarray:
        """(n, WIDTH): the paper's equation 1, turned and scaled to the mean shape."""
        wanted = _complex(truth - points) / self._turns(_complex(points))
        # Held to `cap` times the median, or lost fits would be all that least squares cares about.
        lengths = np.abs(wanted).mean(axis=1, keepdims=True) + 1e-6
        wanted *= np.minimum(1, cap * np.median(lengths) / lengths)
        return _real(wanted).reshape(len(points), -1) @ self.motions.T

    def _turns(self, shapes: np.ndarray) -> np.ndarray:
        """(n, 1): the rotation and scale from the mean to each shape."""
        return shapes @ self._spokes.conj()[:, None] / np.vdot(self._spokes, self._spokes)

    def _disturbed(
        self, shapes: np.ndarray, by: np.ndarray, rng: np.random.Generator
    ) -> np.ndarray:
        scale, roll, x, y = rng.standard_normal((4, len(shapes), 1), np.float32) * by
        change = self._changes[rng.integers(len(self._changes), size=len(shapes))]
        spokes = shapes - self._middle + 0.4 * by * change * self._turns(shapes)
        moved = self._middle + spokes * np.exp(0.04 * scale + 0.1j * roll) + 3 * (x + 1j * y)
        return np.stack(
            [project_to_subspace(self.mean, self.motions, shape) for shape in _real(moved)]
        )


def _complex(points: np.ndarray) -> np.ndarray:
    return points.view(np.complex64)[..., 0]


def _real(points: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(points, np.complex64)[..., None].view(np.float32)
