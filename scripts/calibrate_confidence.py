"""Run the last step of training again on a shipped model, and keep only its `confidence`.

python -m scripts.calibrate_confidence DATA lgbp|ferns
"""

import argparse
from pathlib import Path

from tracker.model_file import locate, read_model_file
from tracker.training.data.datasets import pictures_under, read_dataset, split_by_photo
from tracker.training.ferns.trainer import calibrate_ferns
from tracker.training.lgbp.trainer import calibrate_lgbp
from tracker.training.run import Run

CALIBRATIONS = {"lgbp": calibrate_lgbp, "ferns": calibrate_ferns}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("model", choices=list(CALIBRATIONS))
    given = parser.parse_args()
    path = locate(given.model)
    file = read_model_file(path)
    _, validation = split_by_photo(read_dataset([given.data / "300w" / "train"]))
    negatives = pictures_under(given.data / "no_faces")
    calibrated = CALIBRATIONS[given.model](file, validation, Run(), negatives)
    # The file's own `score` may come from `lear train --model score`, which sees harder cases.
    file.with_arrays({"confidence": calibrated.arrays["confidence"]}).write(path)
