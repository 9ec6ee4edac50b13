"""Finds out whether the details better a newly trained model's eyes and lips, or undo them."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tracker.details.reader import NETS, DetailReader
from tracker.details.refinement import PARTS, SETTING
from tracker.landmarks.loading import build_model
from tracker.model_file import ModelFile, shipped_file
from tracker.picture import as_picture
from tracker.training.data.datasets import Sample
from tracker.training.evaluation.metrics import point_errors, starting_box
from tracker.training.run import Run

# A part's mean could hide one corrected point, so none may lose more than this, in eye distances.
MAX_LOSS = 0.01


def with_refined_parts(file: ModelFile, held_out: Sequence[Sample], run: Run) -> ModelFile:
    """`file`, with the parts that the details place better on these faces."""
    parts: list[str] = []
    # Commercial users may have deleted the nets.
    if all(shipped_file(f"{name}.npz").exists() for name in NETS):
        losses = _losses(file, held_out, run)
        parts = [n for n, p in PARTS.items() if losses[p].mean() < 0 and losses[p].max() < MAX_LOSS]
        if kept := [name for name in PARTS if name not in parts]:
            run.say(f"The model keeps its own {' and '.join(kept)}: the details place them worse.")
    return replace(file, settings={**file.settings, SETTING: parts})


def _losses(file: ModelFile, faces: Sequence[Sample], run: Run) -> np.ndarray:
    """(68,): how much the details add to each point's mean error."""
    model, reader, rng, losses = build_model(file), DetailReader(), run.rng("refinement"), []
    for face in faces:
        picture = as_picture(face.image())
        fit = model.start(picture, starting_box(face.points, rng))
        reader.read(picture, fit)
        after, before = point_errors(np.array([fit.measures.points, fit.points]), face.points)
        losses.append(after - before)
    return np.mean(losses, axis=0)
