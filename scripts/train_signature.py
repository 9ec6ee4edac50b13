"""Train the signature. MediaPipe aligns its faces, so run this under `unshare -n`."""

import argparse
from pathlib import Path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("fairface", type=Path)
    parser.add_argument("task", type=Path, help="MediaPipe's face_landmarker.task")
    parser.add_argument("teacher", type=Path, help="face-reidentification-retail-0095.xml")
    parser.add_argument("--cache", type=Path, required=True, help="for labels and checkpoints")
    parser.add_argument("--out", type=Path, help="default: the shipped file")
    parser.add_argument("--effort", type=float, default=1.0, help="1 is the shipped recipe")
    options = parser.parse_args()

    # After parsing, so that --help needs no PyTorch.
    from tracker.model_file import shipped_file
    from tracker.training.data.fairface import listed
    from tracker.training.run import Run
    from tracker.training.signature.trainer import train_signature

    run = Run(effort=options.effort, checkpoints=options.cache)
    portraits = list(listed(options.fairface, "train"))
    file = train_signature(portraits, options.task, options.teacher, run)
    file.write(options.out or shipped_file("signature.npz"))


if __name__ == "__main__":
    main()
