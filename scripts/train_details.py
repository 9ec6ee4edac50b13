"""Train the eye net or the expression net. docs/training.md describes the data.

The expression net reads the lids that the shipped eye net places, so train that one first.
"""

import argparse
from pathlib import Path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("net", choices=["eyes", "expression"])
    parser.add_argument("data", type=Path)
    parser.add_argument("fairface", type=Path)
    parser.add_argument("--cache", type=Path, required=True, help="for labels and checkpoints")
    parser.add_argument("--out", type=Path, help="default: the shipped file")
    parser.add_argument("--effort", type=float, default=1.0, help="1 is the shipped recipe")
    options = parser.parse_args()

    # After parsing, so that --help needs no PyTorch.
    import torch

    from tracker.details.eyes import EyeNet
    from tracker.model_file import read_model_file, shipped_file
    from tracker.training.data.datasets import pictures_under
    from tracker.training.data.scenery import scenery, split_negatives
    from tracker.training.details.corpus import labelled
    from tracker.training.details.expression import train_expression
    from tracker.training.details.eyes import train_eyes
    from tracker.training.run import Run

    run = Run(effort=options.effort, checkpoints=options.cache / f"effort-{options.effort:g}")
    examples = labelled(options.data, options.fairface, run)
    pictures = split_negatives(pictures_under(options.data / "no_faces"))[0]
    textures = torch.tensor(scenery(pictures, (), 1000, run.rng("textures")))
    if options.net == "eyes":
        file = train_eyes(examples, textures, run)
    else:
        eyes = EyeNet(read_model_file(shipped_file("eyes.npz")))
        file = train_expression(examples, eyes, textures, run)
    file.write(options.out or shipped_file(f"{options.net}.npz"))


if __name__ == "__main__":
    main()
