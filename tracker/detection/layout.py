"""The shapes of the detector net's input and outputs, which its trainer and its runner share."""

STRIDES = (8, 16, 32)
"""Input pixels between the cells of each head."""
SIZES = ((12, 44), (34, 90), (70, 300))
"""The smallest and the largest face that each head answers for, in input pixels."""
LOGIT, DX, DY, LOG_SIZE, COS, SIN = range(6)
"""A cell's outputs: the offset to the face's middle and its size are in strides; then its roll."""
OUTPUTS = 6
TILE = 4
"""The stride of the first convolution. The net reads a channel for each pixel of a tile."""
MULTIPLE = 64
"""The input's sides are multiples of this."""
BORDER = 128
"""The grey around the picture."""
