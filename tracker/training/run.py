"""What every trainer is given: a seed, an effort, a progress display and checkpoints."""

import zlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self, TypeVar

import numpy as np
from rich.console import Console
from rich.progress import track

from tracker.model_file import ModelFile, read_model_file
from tracker.training.data.datasets import Sample

Item = TypeVar("Item")
Arrays = Mapping[str, np.ndarray]


@dataclass(frozen=True)
class Run:
    """One training run."""

    seed: int = 0
    effort: float = 1.0
    """How much work to do: 1 is the shipped recipe."""
    checkpoints: Path | None = None
    console: Console = field(default_factory=lambda: Console(stderr=True))

    def resumable(self, folder: Path, samples: Sequence[Sample], settings: object = ()) -> Self:
        """This run with checkpoints under `folder`, apart from those of other data or settings."""
        key = zlib.crc32(f"{self.seed} {self.effort} {settings!r}".encode())
        for sample in samples:
            key = zlib.crc32(sample.points.tobytes() + bytes(Path(sample.picture.name)), key)
        return replace(self, checkpoints=folder / f"{key:08x}")

    def scaled(self, amount: int, least: int = 1) -> int:
        """An amount of the shipped recipe, at this run's effort."""
        return max(least, round(amount * self.effort))

    def rng(self, name: str) -> np.random.Generator:
        """The random numbers of one step: the same whether or not earlier steps were resumed."""
        return np.random.default_rng([self.seed, zlib.crc32(name.encode())])

    def progress(self, items: Iterable[Item], description: str) -> Iterable[Item]:
        """`items`, with a progress bar on a terminal."""
        hidden = not self.console.is_terminal
        return track(items, description, console=self.console, transient=True, disable=hidden)

    def say(self, message: str) -> None:
        self.console.print(message, markup=False, highlight=False, soft_wrap=True)

    def step(self, name: str, compute: Callable[[], Arrays]) -> Arrays:
        """The arrays of the step `name`: computed and saved, unless they are saved already."""
        if self.checkpoints is None:
            return compute()
        file = self.checkpoints / f"{name}.npz"
        if file.exists():
            self.say(f"{name}: resumed from its checkpoint")
            return read_model_file(file, whole=True).arrays
        self.checkpoints.mkdir(parents=True, exist_ok=True)
        arrays = compute()
        ModelFile("checkpoint", {}, arrays).write(file)
        return arrays
