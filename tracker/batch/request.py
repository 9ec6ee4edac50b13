"""What a batch is asked for, one input's share of it, and how that went."""

import re
import sys
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import ClassVar, Self

from tracker.defaults import DEFAULT_RATE
from tracker.pipeline.settings import Settings

# Windows has no folders of these names, though it has files such as `wait....mp4`.
NO_WINDOWS_FOLDER = re.compile(r".*[. ]|con|prn|aux|nul|(com|lpt)\d", re.IGNORECASE)


@dataclass(frozen=True)
class Request:
    """What to do with every input."""

    settings: Settings = field(default_factory=Settings)
    outputs: tuple[str, ...] = ("csv", "overlay")
    """Any of csv, overlay, parquet, jsonl, pts and report; and crops by size, as `face-224`."""
    start: float = 0.0
    end: float | None = None
    fps: float = DEFAULT_RATE
    """The rate of numbered pictures, and of a raw stream that holds none."""

    def without_overlay(self) -> Self:
        return replace(self, outputs=tuple(kind for kind in self.outputs if kind != "overlay"))


@dataclass(frozen=True)
class Job:
    """One input, whose results go to `folder` under `name`."""

    PRIVATE: ClassVar = ".lear"

    source: Path
    folder: Path
    name: str
    pictured: bool = field(default=False, compare=False)
    """Whether a report holds the pictures of its present table."""

    @property
    def private(self) -> Path:
        """Where its manifest and its unfinished files are kept."""
        refused = sys.platform == "win32" and NO_WINDOWS_FOLDER.fullmatch(self.name)
        return self.folder / self.PRIVATE / (f"{self.name}~folder" if refused else self.name)

    @property
    def table(self) -> Path:
        return self.folder / f"{self.name}.csv"

    @property
    def digest(self) -> Path:
        """Its pictures of faces, which wait in sight until a report takes them in."""
        return self.folder / f"{self.name}.report.json"


def job_of_file(source: Path, target: Path) -> Job:
    """For a result that the user names. An overlay goes with the other results of its name."""
    from tracker.media.read.files import is_overlay  # here, so that `lear --help` loads no OpenCV

    name = target.name.rsplit(".", 2)[0] if is_overlay(target) else ""
    return Job(source, target.parent, name or f"{target.name}~file")


def jobs_in(folder: Path) -> list[Job]:
    """Those that have a hidden folder there. Their manifests alone know their inputs."""
    with suppress(OSError):
        names = [path.name.removesuffix("~folder") for path in (folder / Job.PRIVATE).iterdir()]
        return [Job(folder / name, folder, name) for name in sorted(names)]
    return []


@dataclass
class Outcome:
    job: Job
    frames: int = 0
    frames_with_face: int = 0
    first_frame: int = 0
    last_frame: int = 0
    error: str | None = None
    """One line that names the file and the cause. There may still be results."""
    skipped: bool = False
    """Its results were there already."""
    crashed: bool = False
    kept: list[Path] = field(default_factory=list)
    """Where files that were in the way have gone."""
    notes: list[str] = field(default_factory=list)
    """What else the user should know, a line each."""

    @classmethod
    def of_crash(cls, job: Job) -> Self:
        return cls(
            job, error=f"{job.source}: the worker crashed on it, or was killed", crashed=True
        )

    @property
    def has_results(self) -> bool:
        return bool(self.frames) or self.skipped

    @property
    def covers(self) -> list[str]:
        """The range that was read, as a manifest names it."""
        return [f"frames {self.first_frame + 1} to {self.last_frame + 1}"]

    def count(self, index: int, has_face: bool) -> None:
        if not self.frames:
            self.first_frame = index
        self.last_frame = index
        self.frames += 1
        self.frames_with_face += has_face

    def after(self, failure: "Outcome") -> Self:
        """This outcome, of a second try with no overlay, together with why the first one failed."""
        if not self.has_results:
            return self
        causes = "; ".join(filter(None, (self.error, failure.error)))
        return replace(self, error=f"{causes} (only the overlay was left out)")
