"""`crop_face`: one face's crop, which depends on nothing but its picture and its points."""

from numbers import Integral

import numpy as np

from tracker.crops.alignment import crop_to_picture
from tracker.crops.parts import LARGEST, PARTS, SMALLEST
from tracker.crops.resampling import resampled
from tracker.errors import InputError
from tracker.face import Face
from tracker.picture import Picture, as_picture


def crop_face(
    image: np.ndarray | Picture, face: Face, part: str = "face", size: int | None = None
) -> np.ndarray:
    """The upright `"face"` or `"mouth"`, as uint8 BGR (size, size, 3); black outside the image."""
    size, picture = checked_size(part, size), as_picture(image)
    if not isinstance(face, Face):
        raise InputError(f"crop_face takes one Face, not {type(face).__name__}")
    return resampled(picture, crop_to_picture(face, PARTS[part], size, picture.pixel_aspect), size)


def checked_size(part: str, size: int | None) -> int:
    """`size`, or else the part's usual one."""
    if part not in PARTS:
        raise InputError(f"the part must be {' or '.join(map(repr, PARTS))}, not {part!r}")
    if size is None:
        return PARTS[part].size
    if not isinstance(size, Integral) or not SMALLEST <= size <= LARGEST:
        raise InputError(f"the size must be a whole {SMALLEST} to {LARGEST} pixels, not {size!r}")
    return int(size)
