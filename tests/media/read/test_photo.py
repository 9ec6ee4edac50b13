import contextlib
import io
import struct
import zlib

import cv2
import numpy as np
import pillow_heif
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from tests.clips import SCENE, difference, scenes
from tracker import MediaError, open_video

PHOTO = Image.fromarray(SCENE[:, :, ::-1])
GREY = cv2.cvtColor(SCENE, cv2.COLOR_BGR2GRAY)
LEFT_HALF = np.tile(np.repeat(np.uint8([255, 0]), 128), (200, 1))
STORED = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_90,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_270,
}

pillow_heif.register_heif_opener()


def saved(photo, form, **options):
    file = io.BytesIO()
    photo.save(file, form, **options)
    return file.getvalue()


def turned(orientation, form):
    exif = Image.Exif()
    exif[0x0112] = orientation
    return saved(PHOTO.transpose(STORED[orientation]), form, exif=exif.tobytes())


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    """Reads bytes as a photo, which is known by its content and not by its name."""
    path = tmp_path_factory.mktemp("photo") / "写真 %03d.JPG"

    def read(data):
        path.write_bytes(data)
        (frame,) = open_video(path)
        return frame.image

    return read


@pytest.mark.parametrize(
    ("form", "orientation"),
    [("JPEG", orientation) for orientation in STORED]
    + [(form, 6) for form in ("PNG", "TIFF", "WEBP", "AVIF", "HEIF")],
)
def test_a_photo_is_one_upright_frame(read, form, orientation):
    image = read(turned(orientation, form))
    assert difference(image, SCENE) < 6 and image.flags.writeable


def test_a_webp_whose_exif_starts_as_a_jpegs_does_is_upright(read):
    start, _, chunk = turned(6, "WEBP").rpartition(b"EXIF")
    size = struct.pack("<I", struct.unpack_from("<I", chunk)[0] + 6)
    body = start[8:] + b"EXIF" + size + b"Exif\0\0" + chunk[4:]
    assert difference(read(b"RIFF" + struct.pack("<I", len(body)) + body), SCENE) < 6


@pytest.mark.parametrize("form", ["JPEG", "PNG", "WEBP"])
def test_damaged_exif_costs_no_picture(read, form):
    assert difference(read(saved(PHOTO, form, exif=b"Exif\0\0nonsense")), SCENE) < 6


@pytest.mark.parametrize(
    ("mode", "form", "options"),
    [
        ("CMYK", "JPEG", {}),
        ("L", "JPEG", {}),
        ("RGB", "JPEG", {"progressive": True}),
        ("RGB", "TIFF", {"compression": "lzma"}),
        ("CMYK", "TIFF", {}),
        ("1", "TIFF", {"compression": "group4"}),
        ("P", "PNG", {}),
        ("RGB", "BMP", {}),
        ("RGB", "PPM", {}),
        ("RGB", "JPEG2000", {}),
    ],
)
def test_other_kinds_are_read(read, mode, form, options):
    photo = PHOTO.convert(mode)
    expected = np.asarray(photo.convert("RGB"))[:, :, ::-1]
    assert difference(read(saved(photo, form, **options)), expected) < 5


def test_a_tiff_of_four_bits_is_read(read):
    packed = GREY[:, ::2] & 0xF0 | GREY[:, 1::2] >> 4
    data = saved(Image.fromarray(packed), "TIFF")
    for tag, kind, old, new in ((256, 4, 128, 256), (258, 3, 8, 4)):  # width and bits
        data = data.replace(*(struct.pack("<HHII", tag, kind, 1, value) for value in (old, new)))
    assert np.array_equal(read(data)[..., 0], (GREY >> 4) * 17)


@pytest.mark.parametrize("picture", [GREY, SCENE], ids=["grey", "colour"])
@pytest.mark.parametrize(
    ("suffix", "kind", "gain", "offset", "tolerance"),
    [
        (".png", np.uint16, 257, 0, 0),
        (".png", np.uint16, 1, 0, 12),
        (".png", np.uint16, 16, 0, 12),
        (".tif", np.uint16, 4, 29500, 12),
        (".tif", np.float32, 1 / 255, 0, 0),
        (".tif", np.float32, 1, 0, 12),
        (".tif", np.float32, 0.1, -5, 12),
    ],
)
def test_deep_pictures_show_whatever_part_of_their_range_they_use(
    read, picture, suffix, kind, gain, offset, tolerance
):
    values = (picture.astype(float) * gain + offset).astype(kind)
    values[0, 0] = 65535 if kind is np.uint16 else np.nan  # a faulty pixel
    options = [cv2.IMWRITE_TIFF_COMPRESSION, 1] if suffix == ".tif" else []
    image = read(cv2.imencode(suffix, values, options)[1])
    assert (
        difference(image[1:], np.broadcast_to(np.atleast_3d(picture), SCENE.shape)[1:]) <= tolerance
    )


@pytest.mark.parametrize(
    ("mode", "form"),
    [("RGBA", "PNG"), ("LA", "PNG"), ("RGBA", "TIFF"), ("RGBA", "WEBP"), ("RGBA", "AVIF")],
)
def test_what_alpha_erases_is_white(read, mode, form):
    photo = Image.fromarray(np.dstack([GREY, LEFT_HALF])).convert(mode)
    image = read(saved(photo, form, exact=True))
    assert image[:, 136:].min() > 250 and difference(image[:, :120, 0], GREY[:, :120]) < 5


def test_alpha_counts_also_in_16_bits_in_a_palette_and_where_nothing_shows(read):
    deep = np.dstack([SCENE, LEFT_HALF]).astype(np.uint16) * 257
    assert np.array_equal(read(cv2.imencode(".png", deep)[1]), SCENE | ~LEFT_HALF[..., None])
    palette = Image.fromarray(LEFT_HALF // 255).convert("P")
    assert np.array_equal(read(saved(palette, "PNG", transparency=0))[0, [0, -1], 0], [1, 255])
    assert read(cv2.imencode(".png", np.dstack([SCENE, 0 * GREY]))[1]).min() == 255


def test_a_picture_drawn_in_alpha_shows(read):
    ink = np.dstack([np.zeros_like(SCENE), ~GREY])
    assert np.array_equal(read(cv2.imencode(".png", ink)[1])[..., 0], GREY)


@pytest.mark.parametrize("options", [{}, {"optimize": True}, {"progressive": True}], ids=str)
@pytest.mark.parametrize("share", [0.1, 0.4, 0.7])
def test_a_jpeg_with_a_hole_is_refused(read, options, share):
    data = bytearray(saved(PHOTO.resize((768, 600)), "JPEG", **options))
    at = int(share * len(data))
    data[at : at + 4096] = bytes(4096)
    with pytest.raises(MediaError, match="damaged"):
        read(data)


def test_a_jpeg_that_is_padded_or_flat_is_whole(read):
    data = saved(PHOTO, "JPEG")
    clean = read(data)
    assert np.array_equal(clean, cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR))
    for padded in (
        data[:-2],
        data + bytes(9000),
        data[:-2] + bytes(20) + data[-2:],
        data[:-2] + bytes(9000) + data[-2:],
        data.replace(b"\xff\xdb", bytes(200) + b"\xff\xdb", 1),
    ):
        assert np.array_equal(read(padded), clean)
    flat = saved(Image.new("RGB", (2000, 2000), "white"), "JPEG", optimize=True)
    assert bytes(4096) in flat and read(flat).min() == 255


SMALL = [
    saved(PHOTO.resize((32, 24)), form)
    for form in ("JPEG", "PNG", "TIFF", "WEBP", "BMP", "AVIF", "HEIF")
]


@given(st.sampled_from(SMALL), st.integers(0, 600), st.integers(0, 9), st.binary(max_size=9))
def test_a_damaged_photo_is_read_or_refused(read, data, at, length, junk):
    with contextlib.suppress(MediaError):
        image = read(data[:at] + junk + data[at + length :])
        assert image.dtype == np.uint8 and image.shape[2] == 3


@pytest.mark.parametrize("side", [11_000, 60_000])
def test_a_photo_past_the_limit_is_refused_by_its_header(read, side):
    png = bytearray(saved(PHOTO, "PNG"))
    png[16:24] = struct.pack(">II", side, side)
    png[29:33] = struct.pack(">I", zlib.crc32(png[12:29]))
    with pytest.raises(MediaError, match="100 megapixels"):
        read(png)


@pytest.mark.parametrize("suffix", ["png", "webp", "tif"])
def test_a_series_of_pictures_does_not_pass_for_one_photo(tmp_path, suffix):
    first, *rest = map(Image.fromarray, scenes(3))
    first.save(tmp_path / f"a.{suffix}", save_all=True, append_images=rest)
    with pytest.raises(MediaError, match="several frames"):
        open_video(tmp_path / f"a.{suffix}")


@pytest.mark.parametrize(("name", "form"), [("a.jpg", "MPO"), ("a.tif", "TIFF")])
def test_a_photo_with_a_preview_is_one_photo(tmp_path, name, form):
    photo = Image.fromarray(SCENE)
    photo.save(tmp_path / name, form, save_all=True, append_images=[photo.resize((64, 50))])
    assert [frame.size for frame in open_video(tmp_path / name)] == [(256, 200)]
