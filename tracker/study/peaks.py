"""Where a signal goes up and soon comes down again."""

from typing import NamedTuple

import numpy as np
from scipy.signal import find_peaks


class Peak(NamedTuple):
    row: int
    prominence: float
    left: float
    """This and the next: where the signal is half way up, between rows."""
    right: float
    left_base: int
    right_base: int


def peaks_of(
    signal: np.ndarray, min_prominence: float, min_width: float, max_width: float, reach: float
) -> list[Peak]:
    """Widths are in rows, and so is `reach`: how far from a peak its bases may lie."""
    reach = max(reach, 2)
    rows, found = find_peaks(
        signal,
        plateau_size=(None, reach),  # SciPy warns of a flat top that fills its window
        prominence=min_prominence,
        width=(min_width, max_width),
        wlen=2 * reach,
    )
    fields = ("prominences", "left_ips", "right_ips", "left_bases", "right_bases")
    columns = rows.tolist(), *(found[name].tolist() for name in fields)
    return [Peak(*values) for values in zip(*columns, strict=True)]
