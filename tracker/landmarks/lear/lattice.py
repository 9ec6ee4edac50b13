"""Where the learned descriptors lie, and how their votes count: fixed when a net is trained."""

from tracker.landmarks.crop import SIZE

CELL = 8
"""Crop pixels between neighbouring descriptors."""
CELLS = SIZE // CELL
RADII = (22.0, 15.0)
"""The sampling region's radius at each stage."""
LIKELIHOOD_SCALE = 0.7
"""A vote that is judged to be this many crop pixels further off counts 1/e as much."""
OUTPUTS = 4
"""A regressor gives dx and dy in cells, the log of its own error, and the logit of visibility."""
TILE = 4
"""The stride of the net's first convolution, which is two tiles wide."""
TILED = (TILE * TILE, SIZE // TILE + 1, SIZE // TILE + 1)
"""The shape of the net's input: see `tracker.landmarks.lear.learned.tile`."""
