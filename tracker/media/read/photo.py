"""Photos, as a picture viewer shows them.

Pillow opens every photo. It also decodes them, except for the two kinds that it would get wrong
with no error: it passes over damage in a JPEG, and keeps only the top byte of 16-bit colour.
"""

import re
import struct
from contextlib import suppress
from itertools import islice
from pathlib import Path

import cv2
import numpy as np
import pillow_heif
import simplejpeg
from PIL import ExifTags, Image, ImageFile, ImageSequence

from tracker.errors import MediaError
from tracker.media.depth import eight_bits
from tracker.media.orientation import EXIF_ORIENTATIONS, UPRIGHT, Orientation, oriented
from tracker.media.read.silence import silenced_warnings
from tracker.picture import as_bgr, on_white

MAX_PIXELS = 105_000_000  # "100-megapixel" sensors have up to 102 million
FORMATS = ("JPEG", "PNG", "BMP", "GIF", "PPM", "HEIF", "TIFF", "WEBP", "AVIF", "JPEG2000")
TIFF_MAGIC = (b"II*\0", b"MM\0*")
# What Pillow's plugins raise for a damaged file.
UNREADABLE = (OSError, ValueError, SyntaxError, EOFError, RuntimeError, TypeError, struct.error)
JPEG_END = b"\xff\xd9"
# libjpeg's warnings of lost data, and of data left over when a scan's last block is decoded.
JPEG_LOSS = re.compile(r"premature end|bad \w+ code|instead of RST|Inconsistent progression")
JPEG_SURPLUS = re.compile(r"(\d+) extraneous bytes before marker 0x(d[0-79a]|c4)")
JPEG_SLACK = 100  # bytes. Cameras leave a few over; a hole that upsets the count leaves hundreds
TOO_LARGE = "past the limit of 100 megapixels for photos"

pillow_heif.register_heif_opener()


def read_photo(path: Path) -> np.ndarray:
    """The picture as 8-bit BGR: upright, and on white where it is transparent."""
    try:
        with silenced_warnings():  # of odd metadata, and of sizes that are within our limit
            image, orientation = _read(path)
    except MediaError as error:
        raise MediaError(f"{path}: {error}") from None
    except Image.DecompressionBombError:
        raise MediaError(f"{path}: {TOO_LARGE}") from None
    except (*UNREADABLE, cv2.error) as error:
        kinds = "JPEG, PNG, HEIC, AVIF, TIFF, WebP or BMP"
        cause = getattr(error, "strerror", None) or f"damaged, or not a {kinds} picture"
        raise MediaError(f"{path}: {cause}") from error
    image = eight_bits(image)
    image = on_white(image) if image.shape[2:] == (4,) else as_bgr(image)
    return image if orientation == UPRIGHT else oriented(image, orientation)


def _read(path: Path) -> tuple[np.ndarray, Orientation]:
    """Grey, BGR or BGRA samples of any depth, and what is left to do to set them upright."""
    try:
        photo = Image.open(path, formats=FORMATS)
    except Image.UnidentifiedImageError:
        return _floating_tiff(path), UPRIGHT
    with photo:
        _check_size(*photo.size)
        if _is_a_series(photo):
            raise MediaError("it holds several frames; save it as a video or as pictures")
        image = None
        if photo.format in ("JPEG", "MPO"):
            image = _checked_jpeg(path)
        elif _has_deep_colour(photo):
            image = _deep_colour(path)
        if image is None or photo.mode == "CMYK":
            image = _samples(photo)
        return image, _orientation(photo)


def _samples(photo: Image.Image) -> np.ndarray:
    if photo.mode == "F" or photo.mode.startswith("I"):
        return np.asarray(photo)
    if photo.has_transparency_data:
        return cv2.cvtColor(np.asarray(photo.convert("RGBA")), cv2.COLOR_RGBA2BGRA)
    rgb = photo if photo.mode == "RGB" else photo.convert("RGB")
    return cv2.cvtColor(np.asarray(rgb), cv2.COLOR_RGB2BGR)


def _checked_jpeg(path: Path) -> np.ndarray | None:
    """Raises if data is lost. None for a JPEG that merely bends the standard, as many do."""
    data = path.read_bytes()
    try:
        # A file that lacks nothing but its end marker is whole.
        return simplejpeg.decode_jpeg(data + JPEG_END, "BGR", strict=True)
    except ValueError as warning:
        scan = data.rpartition(JPEG_END)[0]
        padding = len(scan) - len(scan.rstrip(b"\0"))
        surplus = JPEG_SURPLUS.search(str(warning))
        if JPEG_LOSS.search(str(warning)) or (surplus and int(surplus[1]) > padding + JPEG_SLACK):
            raise MediaError("damaged: part of the picture is lost") from warning
        return None


def _has_deep_colour(photo: ImageFile.ImageFile) -> bool:
    raw_mode = str(photo.tile[0].args) if photo.format in ("PNG", "TIFF") else ""
    return photo.mode in ("RGB", "RGBA") and ";16" in raw_mode


def _deep_colour(path: Path) -> np.ndarray | None:
    return cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_UNCHANGED)


def _floating_tiff(path: Path) -> np.ndarray:
    """Pillow has no mode for colour in floating point, and does not open it."""
    with path.open("rb") as file:
        if file.read(4) not in TIFF_MAGIC:
            raise ValueError("not a TIFF file")
        file.seek(0)
        tags = Image.Exif()
        tags.load_from_fp(file)
        _check_size(tags.get(ExifTags.Base.ImageWidth, 0), tags.get(ExifTags.Base.ImageLength, 0))
    if (image := _deep_colour(path)) is None:
        raise ValueError("an unknown kind of TIFF")
    return image


def _orientation(photo: Image.Image) -> Orientation:
    if photo.format != "TIFF":  # which its decoders have set upright
        with suppress(*UNREADABLE):  # damaged metadata costs no picture
            return EXIF_ORIENTATIONS.get(photo.getexif().get(ExifTags.Base.Orientation, 1), UPRIGHT)
    return UPRIGHT


def _check_size(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise MediaError(TOO_LARGE)


def _is_a_series(photo: Image.Image) -> bool:
    """Whether it is an animation or a stack. Cameras' previews and thumbnails do not count."""
    if photo.format != "TIFF":
        return photo.format not in ("MPO", "HEIF") and getattr(photo, "is_animated", False)
    sizes = [page.size for page in islice(ImageSequence.Iterator(photo), 2)]
    photo.seek(0)
    return len(sizes) == 2 and sizes[0] == sizes[1]
