"""Cutting a face out of a picture: upright, at a fixed size, anti-aliased and normalised.

A *placement* is the (2, 3) matrix from a crop's coordinates to the picture's. Only the face's own
pixels are touched, so the cost hardly depends on the size of the picture.
"""

import math

import numpy as np

from tracker.face import Box
from tracker.kernel import inner, kernel, single, subkernel
from tracker.kernel_memory import word_at
from tracker.markup import LEFT_EYE, OUTER_LIPS, RIGHT_EYE

SIZE = 96
"""The side of a crop in *crop units*: its pixels, unless a net samples it `rescaled`."""
FILL = 70
"""The longer side of the points' bounds in a crop."""
CLIP = 4.0
"""Normalised brightness stays within this many deviations of the face's mean."""
# The uint16 that `word_at` reads past the one asked for.
_SLACK = 3


def channel_weights(blue: int, green: int, red: int) -> int:
    """A mix of channels in 16ths. Times four uint16 in a word, it puts the mix in the third."""
    return blue << 32 | green << 16 | red


_FROM_COLOUR, _FROM_GREY = channel_weights(2, 9, 5), channel_weights(16, 0, 0)


def place_on_box(box: Box, roll: float, pixel_aspect: float) -> np.ndarray:
    """The placement for a face known only by its box and its roll in radians."""
    scale = max((box.right - box.left) * pixel_aspect, box.bottom - box.top) / FILL
    x, y = (box.left + box.right) / 2 * pixel_aspect, (box.top + box.bottom) / 2
    return _placement(x, y, scale * math.cos(roll), scale * math.sin(roll), pixel_aspect)


def roll_of(points: np.ndarray, pixel_aspect: float) -> float:
    """The roll, in clockwise radians, of the placement on a face (68, 2)."""
    placement = place_on_points(points, float(pixel_aspect))
    return math.atan2(placement[1, 0], placement[1, 1])


@kernel
def place_on_points(points: np.ndarray, pixel_aspect: float) -> np.ndarray:
    """The placement that sets a face (68, 2) upright and centres its bounds."""
    # The eye line shrinks to nothing in profile, so the line from eyes to mouth counts too.
    across_x = across_y = down_x = down_y = 0.0
    for i in range(len(RIGHT_EYE)):
        right_eye, left_eye, lip = RIGHT_EYE[i], LEFT_EYE[i], OUTER_LIPS[i]
        across_x += points[left_eye, 0] - points[right_eye, 0]
        across_y += points[left_eye, 1] - points[right_eye, 1]
        down_x += points[lip, 0] / 2 + points[lip + 1, 0] / 2
        down_y += points[lip, 1] / 2 + points[lip + 1, 1] / 2
        down_x -= (points[right_eye, 0] + points[left_eye, 0]) / 2
        down_y -= (points[right_eye, 1] + points[left_eye, 1]) / 2
    roll = math.atan2(across_y - down_x * pixel_aspect, across_x * pixel_aspect + down_y)
    cos, sin = math.cos(roll), math.sin(roll)
    left = top = math.inf
    right = bottom = -math.inf
    for i in range(len(points)):
        x, y = points[i, 0] * pixel_aspect, points[i, 1]
        u, v = cos * x + sin * y, cos * y - sin * x
        left, right, top, bottom = min(left, u), max(right, u), min(top, v), max(bottom, v)
    scale = max(max(right - left, bottom - top), 1.0) / FILL
    u, v = (left + right) / 2, (top + bottom) / 2
    return _placement(cos * u - sin * v, sin * u + cos * v, scale * cos, scale * sin, pixel_aspect)


@subkernel
def _placement(x: float, y: float, a: float, b: float, pixel_aspect: float) -> np.ndarray:
    """Centred on (x, y), turned and scaled by a + ib, all in square pixels."""
    middle = (SIZE - 1) / 2
    matrix = np.empty((2, 3), np.float32)
    matrix[0, 0], matrix[0, 1] = a / pixel_aspect, -b / pixel_aspect
    matrix[0, 2] = (x - (a - b) * middle) / pixel_aspect
    matrix[1, 0], matrix[1, 1], matrix[1, 2] = b, a, y - (a + b) * middle
    return matrix


@kernel
def rescaled(placement: np.ndarray, size: int) -> np.ndarray:
    """The placement of a crop of `size` pixels that shows the same as `placement`'s."""
    scale, matrix = SIZE / size, np.empty((2, 3), np.float32)
    for row in range(2):
        a, b = placement[row, 0], placement[row, 1]
        matrix[row, 0], matrix[row, 1] = a * scale, b * scale
        matrix[row, 2] = placement[row, 2] + (a + b) * (scale - 1) / 2
    return matrix


@kernel
def cut(pixels: np.ndarray, placement: np.ndarray, crop: np.ndarray) -> None:
    """Fill the float32 `crop` with the grey values (0 to 255) under `placement`.

    A box filter, then a bilinear affine warp.
    `pixels` is uint8 (height, width, channels). Past its edge, the edge repeats.
    """
    cut_weighted(pixels, _FROM_COLOUR if pixels.shape[2] > 1 else _FROM_GREY, placement, crop)


@kernel
def cut_weighted(pixels: np.ndarray, weights: int, placement: np.ndarray, crop: np.ndarray) -> None:
    """`cut`, for the mix of channels that `channel_weights` gives."""
    height, width, _ = pixels.shape
    lines, size = crop.shape
    scale = math.sqrt(abs(placement[0, 0] * placement[1, 1] - placement[0, 1] * placement[1, 0]))
    # First a smaller picture, each pixel the mean of 4 x 4 taps across one crop pixel. Its grid
    # is fixed to the picture, so that it does not move with the face.
    span = min(scale, min(width, height)) if scale > 1 else 1.0
    step = int(span + 0.1)
    taps = (int(span / 8), int(span * 3 / 8), int(span * 5 / 8), int(span * 7 / 8))
    centre = (taps[0] + taps[1] + taps[2] + taps[3]) / 4
    left, columns = _cells(placement[0], size, lines, step, (width - 1 - taps[3]) // step)
    top, rows = _cells(placement[1], size, lines, step, (height - 1 - taps[3]) // step)
    small = _box_filter(pixels, weights, left * step, top * step, columns, rows, step, taps)

    x_by_u, y_by_u = single(placement[0, 0] / step), single(placement[1, 0] / step)
    last_x, last_y = single(columns - 1), single(rows - 1)
    stride, at = columns + 1, np.empty(size, np.uint32)
    uppers, lowers = np.empty(size, np.uint32), np.empty(size, np.uint32)
    along, below = np.empty(size, np.float32), np.empty(size, np.float32)
    for v in range(lines):
        x_first = single((placement[0, 1] * v + placement[0, 2] - centre) / step - left)
        y_first = single((placement[1, 1] * v + placement[1, 2] - centre) / step - top)
        for u in range(size):
            x = _clamp(x_first + x_by_u * single(np.int32(u)), last_x)
            y = _clamp(y_first + y_by_u * single(np.int32(u)), last_y)
            column, row = np.int32(x), np.int32(y)
            at[u] = row * stride + column
            along[u], below[u] = x - single(column), y - single(row)
        for u in range(size):  # the look-ups stand alone, so that the other two loops vectorise
            i = at[u]
            uppers[u], lowers[u] = word_at(small, i), word_at(small, i + stride)
        for u in range(size):
            upper, lower = _between(uppers[u], along[u]), _between(lowers[u], along[u])
            crop[v, u] = (upper + (lower - upper) * below[u]) * single(1 / 256)


@inner
def _between(pair: int, share: float) -> float:
    """`share` of the way from the low uint16 of `pair` to the high one."""
    first, second = single(np.int32(pair & 0xFFFF)), single(np.int32(pair >> 16))
    return first + (second - first) * share


@subkernel
def _clamp(value: float, last: float) -> float:
    """`value` held between 0 and `last`; NaN gives 0."""
    value = value if value > 0 else single(0)
    return value if value < last else last


@subkernel
def _cells(row: np.ndarray, width: int, height: int, step: int, last: int) -> tuple[int, int]:
    """The first cell, and the number of cells, that one row of a placement reaches."""
    middle = row[2] + (row[0] * width + row[1] * height) / 2
    reach = (abs(row[0]) * width + abs(row[1]) * height) / 2
    first = int(_clamp(single((middle - reach) / step - 2), single(last)))
    final = int(_clamp(single((middle + reach) / step + 2), single(last)))
    return first, max(final - first, 0) + 1


@subkernel
def _box_filter(
    pixels: np.ndarray,
    weights: int,
    left: int,
    top: int,
    columns: int,
    rows: int,
    step: int,
    taps: tuple,
) -> np.ndarray:
    """A flat uint16 picture of (rows + 1) x (columns + 1), in 256ths of a grey level.

    The spare row and column are zero.
    """
    channels = pixels.shape[2]
    flat, stride = pixels.reshape(-1), pixels.shape[1] * channels
    length = ((columns - 1) * step + taps[3] + 1) * channels
    summed = np.zeros(length + _SLACK, np.uint16)
    small = np.zeros((rows + 1) * (columns + 1) + _SLACK, np.uint16)
    to_grey = np.uint64(weights)
    t0, t1, t2, t3 = taps[0] * channels, taps[1] * channels, taps[2] * channels, taps[3] * channels
    # With a table, the loop over a row's cells is not vectorised, which would triple its time.
    starts = np.empty(columns, np.uint32)
    for column in range(columns):
        starts[column] = column * step * channels
    for row in range(rows):
        start = (top + row * step) * stride + left * channels
        a, b = flat[start + taps[0] * stride :], flat[start + taps[1] * stride :]
        c, d = flat[start + taps[2] * stride :], flat[start + taps[3] * stride :]
        for i in range(length):
            summed[i] = np.uint16(a[i]) + b[i] + c[i] + d[i]
        line = small[row * (columns + 1) :]
        for column in range(columns):
            at = starts[column]
            total = word_at(summed, at + t0) + word_at(summed, at + t1)  # all channels at once
            total += word_at(summed, at + t2) + word_at(summed, at + t3)
            line[column] = total * to_grey >> np.uint64(32)
    return small


@kernel
def normalise(crop: np.ndarray) -> None:
    """Scale a crop, in place, by the mean and deviation of its middle, which is all face.

    That is a square of half the crop's height.
    """
    size, width = crop.shape
    margin = (width - size) // 2 + size // 4
    total = squares = single(0)
    for v in range(size // 4, size - size // 4):
        middle = crop[v, margin : width - margin]
        for u in range(len(middle)):
            value = middle[u] - single(128)
            total, squares = total + value, squares + value * value
    count = (size - 2 * (size // 4)) ** 2
    mean = single(128 + total / count)
    gain = single(1 / (math.sqrt(max(squares / count - (total / count) ** 2, 0.0)) + 1))
    for v in range(size):
        for u in range(width):
            crop[v, u] = min(max((crop[v, u] - mean) * gain, single(-CLIP)), single(CLIP))


@kernel
def misalignment(used: np.ndarray, wanted: np.ndarray) -> float:
    """How far apart two placements put the rim of a face, in crop units."""
    middle, shift, turn, size = (SIZE - 1) / 2, 0.0, 0.0, 0.0
    for row in range(2):
        a, b = wanted[row, 0] - used[row, 0], wanted[row, 1] - used[row, 1]
        shift += ((a + b) * middle + wanted[row, 2] - used[row, 2]) ** 2
        turn, size = turn + a * a + b * b, size + used[row, 0] ** 2 + used[row, 1] ** 2
    return math.sqrt((2 * shift + turn * (FILL / 2) ** 2) / size)
