"""From FairFace and the teacher to `signature.npz`."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import torch

from tracker.model_file import ModelFile
from tracker.tracking.signature import SignatureNet
from tracker.training.run import Run
from tracker.training.signature.calibration import calibrate
from tracker.training.signature.faces import aligned_faces
from tracker.training.signature.lessons import lessons
from tracker.training.signature.network import exported, trained_weights
from tracker.training.signature.teacher import Teacher

# One portrait in this many is held out, to validate and to calibrate.
HELD_OUT = 20


def train_signature(portraits: Sequence[Path], task: Path, teacher: Path, run: Run) -> ModelFile:
    """`task` is MediaPipe's model, which aligns the portraits, and `teacher` an OpenVINO .xml."""
    count = len(portraits) // HELD_OUT
    held_out, faces = (aligned_faces(p, task, run) for p in (portraits[:count], portraits[count:]))
    if run.checkpoints:  # the faces serve every effort, but the net does not
        run = replace(run, checkpoints=run.checkpoints / f"signature-effort-{run.effort:g}")
    weights = run.step(
        "weights", lambda: trained_weights(*lessons(Teacher(teacher), faces, held_out, run), run)
    )
    torch.manual_seed(run.seed)
    graph = exported(weights, faces)
    arrays = {"graph": graph, "calibration": calibrate(SignatureNet(graph), held_out, run)}
    return ModelFile("signature", {"seed": run.seed, "effort": run.effort}, arrays)
