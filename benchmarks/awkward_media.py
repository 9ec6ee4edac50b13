"""Check `lear track` against a folder of awkward media and its `manifest.json`.

python -m benchmarks.awkward_media FOLDER

Each entry of the manifest gives a file's `name`, `kind`, `exit` code, `timestamps` and `audio`, the
clean `reference` that shows the same pictures, and the 2x3 `matrix` from that file's points to its
own; `later` may give another matrix from some frame on.
"""

import csv
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from tracker import open_video
from tracker.markup import POINTS, eye_distance
from tracker.media.read.decoder import open_file

TOLERANCE = 0.03  # of the eye distance, for the mean point of the worst frame


def results(source: Path, out: Path) -> tuple[int, list[str], np.ndarray, np.ndarray]:
    """The exit code, the lines of standard error, and each row's time and points."""
    command = [sys.executable, "-m", "tracker", "track", str(source), "-o", str(out)]
    done = subprocess.run(command, capture_output=True, text=True)
    table = out / f"{source.stem}.csv"
    rows = list(csv.DictReader(table.read_text().splitlines())) if table.exists() else []
    points = [[[r[f"{a}_{n}"] or "nan" for a in "xy"] for n in range(POINTS)] for r in rows]
    times = [row["timestamp"] for row in rows]
    return (
        done.returncode,
        done.stderr.splitlines(),
        np.array(times, float),
        np.array(points, float),
    )


def same_times(times, expected) -> bool:
    return len(times) == len(expected) and np.allclose(times, expected, atol=1.5e-3)


def point_error(entry: dict, times, points, reference) -> float:
    errors = []
    for frame, (time, found) in enumerate(zip(times, points, strict=True), 1):
        later = entry.get("later")
        matrix = np.array((later if later and frame >= later["frame"] else entry)["matrix"])
        clean = reference[1][np.abs(reference[0] - time).argmin()]
        expected = clean @ matrix[:, :2].T + matrix[:, 2]
        errors.append(np.linalg.norm(found - expected, axis=1).mean() / eye_distance(expected))
    return float(np.max(errors, initial=0))


def overlay_is_right(entry: dict, source: Path, out: Path) -> bool:
    overlay = out / f"{source.stem}.overlay.{'png' if entry['kind'] == 'photo' else 'mp4'}"
    frames = list(open_video(overlay))
    with open_file(overlay) as container, open_video(source) as video:
        return (
            same_times([frame.time for frame in frames], entry["timestamps"])
            and np.allclose(frames[0].size, next(video).size, atol=1)
            and bool(container.streams.audio) == entry["audio"]
        )


def main(folder: Path) -> int:
    entries = json.loads((folder / "manifest.json").read_text(encoding="utf-8"))
    seen, right = {}, 0
    print("| File | Worst frame, % of eye distance | Wrong |\n|---|---|---|")
    for entry in entries:
        source = folder / entry["name"]
        with tempfile.TemporaryDirectory() as out:
            code, lines, times, points = results(source, Path(out))
            seen[source.name] = times, points
            error = point_error(entry, times, points, seen[entry["reference"]])
            checks = {
                "exit code": code == entry["exit"],
                "message": sum(source.name in line for line in lines) == entry["exit"],
                "rows": same_times(times, entry["timestamps"]),
                "points": error < TOLERANCE,
                "overlay": not len(times) or overlay_is_right(entry, source, Path(out)),
            }
        wrong = [name for name, passed in checks.items() if not passed]
        right += not wrong
        print(f"| {source.name} | {100 * error:.1f} | {', '.join(wrong)} |", flush=True)
    print(f"\n{right} of {len(entries)} right")
    return int(right < len(entries))


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
