"""Text with many numbers in it. Python's `%` would take a sixth as long as tracking the face."""

import math
import re

import numpy as np

from tracker.kernel import kernel

# A number with more digits than this is written as a missing one.
DIGITS = 18
_POWERS = np.array([float(10**power) for power in range(DIGITS + 1)])
_ZERO, _POINT, _MINUS = b"0.-"


class Template:
    """ASCII `text` with placeholders such as `%.3f`. In place of NaN it has `missing`."""

    def __init__(self, text: str, missing: str = "") -> None:
        parts = re.split(r"%\.(\d)f", text)
        literals = [*parts[::2], missing]
        self._decimals = np.array(parts[1::2], np.int64)
        self._literals = np.array(list("".join(literals).encode("ascii")), np.uint8)
        self._starts = np.cumsum([0, *map(len, literals)], dtype=np.int64)
        widest = max(DIGITS + len("-0."), len(missing))
        self._longest = len(self._literals) + widest * len(self._decimals)
        self.filled(np.zeros(len(self._decimals)))  # so that no frame waits for the kernel

    def filled(self, numbers: np.ndarray) -> str:
        """The text with float64 `numbers`, one for each placeholder."""
        if numbers.shape != self._decimals.shape:
            raise ValueError(f"{len(self._decimals)} numbers are needed, not {numbers.shape}")
        text = np.empty(self._longest, np.uint8)
        length = _fill(numbers, self._decimals, self._literals, self._starts, text)
        return str(text[:length].data, "ascii")


@kernel
def _fill(
    numbers: np.ndarray,
    decimals: np.ndarray,
    literals: np.ndarray,
    starts: np.ndarray,
    text: np.ndarray,
) -> int:
    """Write literals and numbers by turns into `text`, and give its length."""
    count, length, ten = len(numbers), 0, np.uint64(10)
    for index in range(count + 1):
        for at in range(starts[index], starts[index + 1]):
            text[length] = literals[at]
            length += 1
        if index == count:
            break
        number, places = numbers[index], decimals[index]
        scaled = np.rint(abs(number) * _POWERS[places])
        if not scaled < _POWERS[DIGITS]:
            for at in range(starts[count + 1], starts[count + 2]):
                text[length] = literals[at]
                length += 1
            continue
        if math.copysign(1.0, number) < 0:
            text[length] = _MINUS
            length += 1
        digits = places + 1
        while scaled >= _POWERS[digits]:
            digits += 1
        length += digits + (places > 0)
        rest, at = np.uint64(scaled), length
        for digit in range(digits):
            at -= 1
            if digit == places > 0:
                text[at] = _POINT
                at -= 1
            text[at] = _ZERO + np.uint8(rest % ten)
            rest //= ten
    return length
