"""What the mouth net takes and gives, for its kernels and for its trainer."""

from tracker.details.shapes import MOUTH
from tracker.markup import OUTER_LIPS, POINTS

FIRST_LIP = OUTER_LIPS[0]
LIPS = POINTS - FIRST_LIP
FEATURES = 160

# The planes are brightness and two of tint: blue and red less green, over the brightness.
PLANES = 3
LUMA = (0.114, 0.587, 0.299)
# Added to the brightness, from 0 to 1, so that the noise in black has no tint.
TINT_FLOOR = 0.1
TINT_GAIN = 6.0

# First come the lips' points, x then y, from the crop's middle and in this many of its pixels.
UNIT = 4.0
# Then the log of each point's expected error in pixels; the logit of the share of the lips that is
# covered; and the logits of `shapes.MOUTH`.
ERRORS = 2 * LIPS
HIDDEN = ERRORS + LIPS
BLENDSHAPES = HIDDEN + 1
OUTPUTS = BLENDSHAPES + len(MOUTH)
