"""The fern paper's Table 1, on LFPW's test set: python -m benchmarks.ferns_table [DATA]."""

import time

import numpy as np

from benchmarks.common import options
from tracker.landmarks.ferns.model import FernModel
from tracker.markup import INNER
from tracker.model_file import locate, read_model_file
from tracker.picture import ArrayPicture
from tracker.training.data.datasets import read_dataset
from tracker.training.evaluation.metrics import FAILURE, NORMALISER, point_errors, starting_box
from tracker.training.run import Run

STARTS = (1, 3, 5, 10, 20)


def main() -> None:
    arguments = options(__doc__, model="ferns").parse_args()
    file = read_model_file(locate(arguments.model))
    samples = read_dataset([arguments.data / "300w" / "test" / "lfpw"])
    rng = Run().rng("boxes")
    cases = [(ArrayPicture(s.image()), starting_box(s.points, rng)) for s in samples]
    truth = np.stack([sample.points for sample in samples])

    print(f"{len(samples)} faces; the 51 inner points, in % of the {NORMALISER}\n")
    print("| Starts | Error | Failures (over 10) | Error without failures | Under 5 | CPU ms |")
    print("|---|---|---|---|---|---|")
    for starts in STARTS:
        model = FernModel(file, starts)
        model.start(*cases[0])  # compiles
        began = time.process_time()
        points = np.stack([model.start(*case).points for case in cases])
        milliseconds = 1000 * (time.process_time() - began) / len(cases)
        errors = point_errors(points, truth)[:, INNER].mean(axis=1)
        failed = errors > FAILURE
        print(
            f"| {starts} | {100 * errors.mean():.2f} | {failed.sum()} "
            f"| {100 * errors[~failed].mean():.2f} | {(errors < 0.05).mean():.1%} "
            f"| {milliseconds:.2f} |"
        )


if __name__ == "__main__":
    main()
