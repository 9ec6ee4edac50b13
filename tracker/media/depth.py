"""Pictures of 16 bits, or in floating point, brought to 8 bits."""

import numpy as np

OUTLIERS = 0.1  # percent at each end of the range: a sensor's hot and dead pixels
SAMPLED_SIDE = 512


def eight_bits(image: np.ndarray) -> np.ndarray:
    """Grey, BGR or BGRA as uint8.

    Cameras of 10 to 14 bits, and thermal ones, use little of the range that their files have.
    So a picture that does not span half of its type's range is stretched to fill it.
    """
    if image.dtype == np.uint8:
        return image
    if image.shape[2:] == (4,):
        return np.dstack([eight_bits(image[..., :3]), _scaled(image[..., 3], 0, _white(image))])
    step = max(min(image.shape[:2]) // SAMPLED_SIDE, 1)
    sample = image[::step, ::step]
    sample = sample[np.isfinite(sample)]
    white = _white(image)
    low, high = np.percentile(sample, [OUTLIERS, 100 - OUTLIERS]) if sample.size else (0, 0)
    fills_range = high - low > white / 2 and low > -0.1 * white and high < 1.1 * white
    return _scaled(image, 0, white) if fills_range or low == high else _scaled(image, low, high)


def _white(image: np.ndarray) -> float:
    return 1.0 if image.dtype.kind == "f" else 65535.0


def _scaled(image: np.ndarray, black: float, white: float) -> np.ndarray:
    values = np.subtract(image, black, dtype=np.float32)
    values *= 255 / (white - black)
    np.nan_to_num(values, copy=False).clip(0, 255, out=values)
    return values.round(out=values).astype(np.uint8)
