"""What the eye net gives, for the kernels that read it and the trainer that teaches it."""

# First come places, x then y: the iris, the middle of the eye's corners, and the eye's six points.
IRIS, SOCKET, OUTLINE, PLACES = 0, 1, 2, 8
UPPER_LID, LOWER_LID = (OUTLINE + 1, OUTLINE + 2), (OUTLINE + 5, OUTLINE + 4)
# Places count from the crop's middle, in this many of its pixels.
UNIT = 6.0
# Then come logits: how shut the eye is, that it is hidden, and that its iris is well placed.
SHUT, HIDDEN, CLEAR, OUTPUTS = range(2 * PLACES, 2 * PLACES + 4)
