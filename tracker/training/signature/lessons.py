"""What the student learns from: real and morphed people, each with the teacher's embedding."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from tracker.training.neural.device import DEVICE
from tracker.training.run import Arrays, Run
from tracker.training.signature import teacher
from tracker.training.signature.faces import Faces
from tracker.training.signature.people import as_they_are, cut, morphed

LENGTH = 128
MORPHS = 36000
# A morph has between these shares of a second face.
MORPH_SHARES = (0.25, 0.5)
BATCH = 16


class Lessons(NamedTuple):
    faces: Faces
    targets: Tensor
    """Unit vectors (n, LENGTH): the teacher's embeddings along their main directions."""


def lessons(
    model: teacher.Teacher, faces: Faces, held_out: Faces, run: Run
) -> tuple[Lessons, Lessons]:
    """To train on, and to validate on."""

    def taught(name: str, shown: Faces) -> Tensor:
        return torch.tensor(run.step(name, lambda: _embed(model, shown, run))["embeddings"])

    morphs = _morphs(faces, run)
    real, made_up, unseen = map(taught, ("real", "morphs", "held-out"), (faces, morphs, held_out))
    mean, directions = real.mean(0), torch.linalg.eigh(real.T.cov())[1][:, -LENGTH:]
    training, validation = (
        functional.normalize((each - mean) @ directions).to(DEVICE)
        for each in (torch.cat([real, made_up]), unseen)
    )
    everyone = Faces(*map(torch.cat, zip(faces, morphs, strict=True)))
    return Lessons(everyone, training), Lessons(held_out, validation)


def _morphs(faces: Faces, run: Run) -> Faces:
    torch.manual_seed(run.seed)
    count, pictures, points = run.scaled(MORPHS), [], []
    for chosen in torch.randint(len(faces.points), (count,), device=DEVICE).split(BATCH):
        people = morphed(
            faces, chosen, torch.empty(len(chosen), device=DEVICE).uniform_(*MORPH_SHARES)
        )
        pictures.append((255 * people.pictures).round().byte())
        points.append(people.points)
    return Faces(torch.cat(pictures), torch.cat(points))


def _embed(model: teacher.Teacher, faces: Faces, run: Run) -> Arrays:
    batches = torch.arange(len(faces.points), device=DEVICE).split(BATCH)
    embeddings = [
        model(255 * cut(as_they_are(faces, some), teacher.SIZE).pictures).cpu().numpy()
        for some in run.progress(batches, "Asking the teacher")
    ]
    return {"embeddings": np.concatenate(embeddings)}
