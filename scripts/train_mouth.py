"""Train the mouth net, and calibrate it. docs/training.md describes the data."""

import argparse
from pathlib import Path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", type=Path, help="MediaPipe's face_landmarker.task")
    parser.add_argument("fairface", type=Path)
    parser.add_argument("--labelled", type=Path, help="faces with people's points, such as 300-W's")
    parser.add_argument("--mesh-to-68", type=Path, help="default: the mesh's nearest vertices")
    parser.add_argument(
        "--landmarks",
        nargs="+",
        default=["default", "lgbp", "ferns"],
        help="the first places the crops, and the calibration serves them all",
    )
    parser.add_argument("--cache", type=Path, required=True, help="for labels and checkpoints")
    parser.add_argument("--out", type=Path, help="default: the shipped file")
    parser.add_argument("--effort", type=float, default=1.0, help="1 is the shipped recipe")
    options = parser.parse_args()

    # After parsing, so that --help needs no PyTorch.
    import numpy as np

    from tracker.landmarks.loading import load_model
    from tracker.model_file import shipped_file
    from tracker.training.data.datasets import read_dataset
    from tracker.training.data.fairface import listed
    from tracker.training.details.mouth import train_mouth
    from tracker.training.details.mouth_labels import Sources
    from tracker.training.run import Run

    sources = Sources(
        list(listed(options.fairface, "train")),
        options.task,
        np.load(options.mesh_to_68) if options.mesh_to_68 else None,
        read_dataset([options.labelled]) if options.labelled else [],
    )
    models = [load_model(name) for name in options.landmarks]
    file = train_mouth(sources, models, Run(effort=options.effort, checkpoints=options.cache))
    file.write(options.out or shipped_file("mouth.npz"))


if __name__ == "__main__":
    main()
