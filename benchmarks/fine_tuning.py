"""What `lear train --from` gains on one person, and what it costs on everyone else.

MediaPipe's points stand in for corrections: 40 frames of one clip teach, and 40 of another clip
of the same person test.
"""

import sys
import tempfile
from pathlib import Path

import cv2
import numpy as np

from benchmarks import files
from benchmarks.common import clip, options, report_sets, table
from benchmarks.peers import MediaPipe
from tracker import Landmarker
from tracker.training.data.datasets import read_dataset
from tracker.training.evaluation.scoring import Evaluation
from tracker.training.run import Run


def labelled(data: Path, name: str, folder: Path) -> Path:
    folder.mkdir()
    with MediaPipe(data) as peer:
        for number, (image, _) in enumerate(clip(data, name, 560)[7::14]):
            cv2.imwrite(str(folder / f"{number}.png"), image)
            np.savetxt(folder / f"{number}.pts", peer.points(image)[0] + 1)
    return folder


def main(data: Path, model: str, scratch: Path) -> None:
    taught, tuned = labelled(data, "webcam.mp4", scratch / "taught"), scratch / "tuned.npz"
    same_person = read_dataset([labelled(data, "webcam_talking.mp4", scratch / "tested")])
    cost = files.cost(
        sys.executable, "-m", "tracker", "train", taught, "--from", model, "-o", tuned
    )
    sets = {"The same person": same_person, **report_sets(data)}

    def errors(file: str | Path) -> list[float]:
        landmarker = Landmarker(file, details=False)
        return [100 * Evaluation.of(landmarker, s, Run()).errors.mean() for s in sets.values()]

    table(("NME", *sets), [("Before", *errors(model)), ("After", *errors(tuned))])
    print(f"\nTraining took {cost.cpu / 60:.1f} CPU minutes.")


if __name__ == "__main__":
    given = options(__doc__, model="default").parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        main(given.data, given.model, Path(scratch))
