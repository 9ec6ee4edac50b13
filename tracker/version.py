"""The release. The build reads it from here."""

__version__ = "0.3.0"
PROGRAM = f"lear-tracker {__version__}"
_MAJOR, _MINOR, _PATCH = map(int, __version__.split(".")[:3])
RELEASE_NUMBER = 10_000 * _MAJOR + 100 * _MINOR + _PATCH
