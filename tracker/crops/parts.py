"""What can be cropped. The command line reads this, so it imports nothing heavy."""

from typing import NamedTuple


class Part(NamedTuple):
    """A square that is fixed to the skull, in the mm and the axes of the mean face."""

    middle: tuple[float, float, float]
    side: float
    size: int
    """The crop's side in pixels, unless another is asked for."""


PARTS = {
    # From the hairline to below an open jaw.
    "face": Part((0.0, -8.0, 0.0), 200.0, 224),
    "mouth": Part((0.0, 30.0, -14.0), 96.0, 96),
}
SMALLEST, LARGEST = 16, 2048
