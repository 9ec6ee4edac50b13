"""What the benchmarks share: the data folder, the report-only sets, and tables."""

import argparse
import csv
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

import numpy as np

from tracker import open_video
from tracker.face import Box, bounds
from tracker.geometry import iou
from tracker.training.data.datasets import Sample, read_dataset


def options(
    description: str | None, sections: Iterable[str] = (), model: str = ""
) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", nargs="?", type=Path, default=Path("../shared/data"))
    if model:
        parser.add_argument("--model", default=model)
    if sections:
        parser.add_argument("--only", nargs="+", choices=list(sections), default=list(sections))
    return parser


def report_sets(data: Path) -> dict[str, list[Sample]]:
    test = data / "300w" / "test"
    return {
        "common": read_dataset([test / "helen", test / "lfpw"]),
        "challenging": read_dataset([test / "ibug"]),
    }


def fairface_groups(large: Path) -> Iterator[tuple[Path, list[tuple[int, str]]]]:
    """FairFace's validation pictures, each with its race, gender and age, numbered 0 to 2."""
    folder = large / "fairface"
    with (folder / "fairface_label_val.csv").open(newline="") as file:
        rows = [row for row in csv.DictReader(file) if (folder / row["file"]).is_file()]
    for row in rows:
        age = {"9-Mar": "3-9", "19-Oct": "10-19"}.get(row["age"], row["age"])
        years = 70 if age.startswith("more") else int(age.split("-")[0])
        span = "Under 10" if years < 10 else "10 to 59" if years < 60 else "60 and over"
        yield folder / row["file"], list(enumerate((row["race"], row["gender"], span)))


def clip(data: Path, name: str, most: int | None = None) -> list[tuple[np.ndarray, float]]:
    """A clip's first frames, in BGR, with their times."""
    return [(frame.image, frame.time) for frame in islice(open_video(data / "video" / name), most)]


def best_match(box: Box, shapes: list[np.ndarray]) -> int | None:
    """Which of `shapes` is the face in `box`."""
    overlaps = [iou(box, bounds(shape)) for shape in shapes]
    return int(np.argmax(overlaps)) if max(overlaps, default=0) > 0.3 else None


def table(header: Iterable[str], rows: Iterable[Iterable[object]]) -> None:
    """Print Markdown, a row at a time."""
    columns = list(header)
    print("\n|", " | ".join(columns), "|\n|" + "---|" * len(columns))
    for row in rows:
        print(
            "|",
            " | ".join(
                f"{cell:.3g}" if isinstance(cell, float | np.floating) else str(cell)
                for cell in row
            ),
            "|",
            flush=True,
        )
