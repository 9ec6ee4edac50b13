"""The sizes of descriptor net that `lear train` makes. Both run on the same engine."""

from typing import NamedTuple

from tracker.landmarks.lear.lattice import Lattice


class Size(NamedTuple):
    lattice: Lattice
    widths: tuple[int, int, int, int]
    """The channels at 24, 12, 6 and 3 cells across."""
    blocks: int
    """How many residual blocks work at 12 cells across, where points are placed."""
    local: int
    """The length of a local descriptor."""
    whole: int
    """The length of the whole face's descriptor."""


SIZES = {
    "default": Size(Lattice(), (32, 64, 96, 128), blocks=1, local=128, whole=64),
    # It reads all the pixels that a canvas has, and stays under 10 MB with its float weights.
    "large": Size(Lattice(144, tile=6), (64, 128, 160, 160), blocks=2, local=192, whole=96),
}
