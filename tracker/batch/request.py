"""What a batch is asked for, one input's share of it, and how that went."""

from dataclasses import dataclass, field
from pathlib import Path

from tracker.defaults import DEFAULT_RATE
from tracker.pipeline.settings import Settings


@dataclass(frozen=True)
class Request:
    """What to do with every input."""

    settings: Settings = field(default_factory=Settings)
    outputs: tuple[str, ...] = ("csv", "overlay")
    """Any of csv, overlay, parquet, jsonl, pts and report."""
    start: float = 0.0
    end: float | None = None
    fps: float = DEFAULT_RATE
    """The rate of numbered pictures."""


@dataclass(frozen=True)
class Job:
    """One input, whose results go to `folder` under `name`."""

    source: Path
    folder: Path
    name: str

    @property
    def private(self) -> Path:
        """Where its record and its unfinished files are kept."""
        return self.folder / ".lear" / self.name

    @property
    def digest(self) -> Path:
        """Its part of the report."""
        return self.private / "digest.json"


@dataclass
class Outcome:
    job: Job
    frames: int = 0
    frames_with_face: int = 0
    error: str | None = None
    """One line that names the file and the cause. There may still be frames."""
    skipped: bool = False
    """Its results were there already."""
