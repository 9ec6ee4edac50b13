"""A descriptor net's input and its lattice of descriptors. Both travel in the model file."""

from dataclasses import asdict, dataclass, fields
from typing import Self

import numpy as np

from tracker.errors import ModelError
from tracker.landmarks.crop import SIZE
from tracker.model_file import ModelFile

OUTPUTS = 4
"""A regressor gives dx and dy in cells, the log of its own error, and the logit of visibility."""
LARGEST_CROP = 1024


@dataclass(frozen=True)
class Lattice:
    """The engine measures in crop units, `crop.SIZE` across, however finely a net samples them.

    The defaults stand for a file that does not say.
    """

    crop_size: int = 96
    """The side of the net's input, in pixels."""
    cells: int = 12
    """How many descriptors the net gives across the crop."""
    tile: int = 4
    """The stride of the net's first convolution, which is two tiles wide."""

    def __post_init__(self) -> None:
        in_range = all(type(n) is int and 0 < n <= LARGEST_CROP for n in self.settings().values())
        if not in_range or SIZE % self.cells or self.crop_size % self.tile or self.tile % 2:
            raise ModelError(f"its lattice is out of range: {self.settings()}")

    @classmethod
    def read(cls, file: ModelFile) -> Self:
        return cls(*(file.settings.get(field.name, field.default) for field in fields(cls)))

    def settings(self) -> dict[str, int]:
        """What `read` reads."""
        return asdict(self)

    @property
    def cell(self) -> int:
        """Crop units between neighbouring descriptors."""
        return SIZE // self.cells

    def empty_tiles(self) -> np.ndarray:
        """The net's input for one crop, all padding: see `learned.space_to_depth`."""
        across = self.crop_size // self.tile + 1
        return np.zeros((self.tile**2, across, across), np.float32)
