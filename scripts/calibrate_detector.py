"""Fit the odds that a detector's box is a face, and store them in the detector's file."""

import argparse
from pathlib import Path

from tracker import Landmarker
from tracker.model_file import read_model_file
from tracker.training.data.boxes import read_boxed_photos
from tracker.training.detector.calibration import calibrate
from tracker.training.run import Run

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("detector", type=Path)
    parser.add_argument("boxes", type=Path, help="a table that boxes every face of its photos")
    parser.add_argument("--model", default="default", help="the landmark model")
    options = parser.parse_args()
    fitter = Landmarker(options.model, detector=options.detector, details=False).fitter
    calibration = calibrate(fitter, read_boxed_photos(options.boxes), Run())
    file = read_model_file(options.detector, whole=True)
    file.with_arrays({"calibration": calibration}).write(options.detector)
