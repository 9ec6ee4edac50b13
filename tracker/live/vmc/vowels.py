"""Lip sync: VRM's five vowels from ARKit's blendshapes."""

from collections import deque
from collections.abc import Mapping

VOWELS = "AIUEO"
# The range of each blendshape that drives a vowel. It starts above what most resting lips read,
# and ends at what speech reaches.
JAW, PUCKER, FUNNEL, TEETH = (0.03, 0.4), (0.4, 0.7), (0.1, 0.35), (0.05, 0.7)
JAW_GAMMA = 0.7  # lifts quiet speech, which hardly opens the jaw

# Full lips, and children's, read as puckered at rest. So a pucker must also pass this person's
# resting one by a margin. That is a low quantile of the latest frames with a shut jaw.
PUCKER_MARGIN, MAX_RESTING_PUCKER = 0.15, 0.6
RESTING_QUANTILE, RESTING_FRAMES = 0.25, 900
# The first frames all count, or a talker's first "oo" would be taken for their rest.
FIRST_FRAMES = 15


class LipSync:
    """Follows one person's mouth."""

    def __init__(self) -> None:
        self._puckers: deque[float] = deque(maxlen=RESTING_FRAMES)

    def update(self, expression: Mapping[str, float]) -> dict[str, float]:
        """A frame's vowels, which add up to 1 at most."""
        opened = ramp(expression["jawOpen"], *JAW) ** JAW_GAMMA
        pucker = expression["mouthPucker"]
        if not opened or len(self._puckers) < FIRST_FRAMES:
            self._puckers.append(pucker)
        pucker -= max(self._resting_pucker() + PUCKER_MARGIN - PUCKER[0], 0)
        rounded = max(ramp(pucker, *PUCKER), ramp(expression["mouthFunnel"], *FUNNEL))
        lower, upper = (mean_of_sides(expression, n) for n in ("mouthLowerDown", "mouthUpperUp"))
        bared = ramp((lower + upper) / 2, *TEETH)
        return {
            "A": opened * (1 - rounded) * (1 - bared),
            "I": (1 - opened) * (1 - rounded) * bared,
            "U": (1 - opened) * rounded,
            "E": opened * (1 - rounded) * bared,
            "O": opened * rounded,
        }

    def _resting_pucker(self) -> float:
        puckers = sorted(self._puckers)
        return min(puckers[int(RESTING_QUANTILE * len(puckers))], MAX_RESTING_PUCKER)


def mean_of_sides(expression: Mapping[str, float], name: str) -> float:
    return (expression[f"{name}Left"] + expression[f"{name}Right"]) / 2


def ramp(value: float, start: float, end: float) -> float:
    """0 up to `start`, and 1 from `end`."""
    return min(max((value - start) / (end - start), 0.0), 1.0)
