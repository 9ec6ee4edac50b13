"""Photos, and numbered pictures as a sequence."""

import math
import warnings
from itertools import islice
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageSequence

from tracker.errors import MediaError

MAX_PIXELS = 105_000_000  # "100-megapixel" sensors have up to 102 million
FORMATS = ("JPEG", "PNG", "TIFF", "WEBP", "BMP", "GIF", "PPM", "JPEG2000")


def read_photo(path: Path) -> np.ndarray:
    """The picture as 8-bit BGR, upright."""
    too_large = MediaError(f"{path}: past the limit of 100 megapixels for photos")
    unreadable = MediaError(f"{path}: damaged, or not a JPEG, PNG, TIFF, WebP or BMP picture")
    try:
        # The header tells the size before any memory is spent.
        with warnings.catch_warnings(action="ignore"), Image.open(path, formats=FORMATS) as header:
            if math.prod(header.size) > MAX_PIXELS:
                raise too_large
            if _is_a_series(header):
                raise MediaError(
                    f"{path}: it holds several frames; save it as a video or as pictures"
                )
    except Image.DecompressionBombError:
        raise too_large from None
    except MediaError:
        raise
    except (OSError, ValueError) as error:
        raise unreadable from error
    image = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_COLOR)
    if image is None:
        raise MediaError(f"{path}: damaged, or a kind of {header.format} that cannot be read")
    return image


def _is_a_series(picture: Image.Image) -> bool:
    """Whether it is an animation or a stack. Cameras' previews and thumbnails do not count."""
    if picture.format != "TIFF":
        return picture.format != "MPO" and getattr(picture, "is_animated", False)
    sizes = [page.size for page in islice(ImageSequence.Iterator(picture), 2)]
    return len(sizes) == 2 and sizes[0] == sizes[1]
