"""Defaults that the command line shows, and so must know with no heavy import."""

DEFAULT_RATE = 30.0
"""Frames a second, of numbered pictures and of any source that does not tell its own."""
DEFAULT_SIZE = (1280, 720)
"""What cameras are asked for."""
OPENTRACK_PORT, VMC_PORT = 4242, 39539
REPORT = "report.html"
