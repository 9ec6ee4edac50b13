"""A *reading*: what the nets say of one face, as float32 (ROWS, 2), smoothed as points are."""

from tracker.details.shapes import LEARNT, MOUTH

# Two rows each, the right eye's first: x and y along the picture's axes, in eye-crop pixels.
IRISES = 0  # from the middle of the eye's corner points
OFFSETS = 2  # from the middle of the corners as the eye net sees them, which is steadier
# One row each: the right side's value, then the left's, from 0 to 1. Without sides, both are equal.
FIRST_SIDED = 4
SEEN, CLEAR, BLINK, FIRST_LEARNT = range(FIRST_SIDED, FIRST_SIDED + 4)
FIRST_MOUTH = FIRST_LEARNT + len(LEARNT)
ROWS = FIRST_MOUTH + len(MOUTH)
