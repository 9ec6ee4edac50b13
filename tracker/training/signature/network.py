"""The student, and how it learns the teacher's answer for a clean face from a spoilt one."""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from tracker.model_file import ModelFile
from tracker.training.neural.device import DEVICE, mixed_precision
from tracker.training.neural.layers import Residual, conv
from tracker.training.neural.loop import Schedule, optimise
from tracker.training.neural.muon import ConvolutionMuon
from tracker.training.neural.quantisation import quantised
from tracker.training.neural.weights import load_weights, stored_weights
from tracker.training.run import Arrays, Run
from tracker.training.signature import teacher, views
from tracker.training.signature.faces import Faces
from tracker.training.signature.people import People, as_they_are, cut, morphed

LENGTH = 128
STEPS, LEGS = 20000, 5
# A batch shows this many people twice.
BATCH = 384


class SignatureModule(nn.Module):
    """Crops (n, 3, 80, 80) to embeddings, and to the expected cosine of each with the truth."""

    def __init__(self) -> None:
        super().__init__()
        self.body = nn.Sequential(
            conv(3, 64, 8, 4, 2),
            Residual(64),
            conv(64, 128, stride=2),
            Residual(128),
            conv(128, 192, stride=2),
            Residual(192),
            conv(192, 96, 1, pad=0),
        )
        self.embedding = conv(96, LENGTH, 5, pad=0)[:2]
        self.quality = nn.Conv2d(96, 1, 5)

    def forward(self, crops: Tensor) -> tuple[Tensor, Tensor]:
        features = self.body(crops)
        return self.embedding(features), self.quality(features)


class Targets:
    """The teacher's embeddings, along their main directions."""

    def __init__(self, model: teacher.Teacher, faces: Faces) -> None:
        self._teacher = model
        chosen = torch.linspace(0, len(faces.points) - 1, 8000, device=DEVICE).long().unique()
        sample = torch.cat([self._raw(as_they_are(faces, some)) for some in chosen.split(64)])
        self._mean = sample.mean(0)
        self._directions = torch.linalg.eigh(sample.T.cov().double())[1][:, -LENGTH:].float()

    def __call__(self, people: People) -> Tensor:
        return functional.normalize((self._raw(people) - self._mean) @ self._directions)

    def _raw(self, people: People) -> Tensor:
        return self._teacher(255 * cut(people, teacher.SIZE).pictures)


def trained_weights(model: teacher.Teacher, faces: Faces, held_out: Faces, run: Run) -> Arrays:
    torch.manual_seed(run.seed)
    net = SignatureModule().to(DEVICE, memory_format=torch.channels_last)  # type: ignore[call-overload]
    targets = Targets(model, faces)

    def loss() -> Tensor:
        chosen = torch.randint(len(faces.points), (BATCH,), device=DEVICE)
        shares = (torch.rand(BATCH, device=DEVICE) * 0.65 - 0.15).clip(min=0)
        people = morphed(faces, chosen, shares)
        twice = People(*(torch.cat([each, each]) for each in people))
        return _loss(net, views.spoilt(twice), targets(people))

    @torch.no_grad()
    def validate() -> str:
        cosines = []
        for some in torch.arange(len(held_out.points), device=DEVICE).split(64):
            people = as_they_are(held_out, some)
            found = (_read(net, view(people))[0] for view in (views.clean, views.spoilt))
            cosines.append((torch.stack(list(found)) * targets(people)).sum(-1))
        clean, spoilt = torch.cat(cosines, 1).mean(1).tolist()
        return f"cosine with the teacher {clean:.3f}, and {spoilt:.3f} when spoilt"

    kernels = [w for w in net.parameters() if w.ndim == 4 and len(w) > 1]
    others = [w for w in net.parameters() if w.ndim < 4 or len(w) == 1]
    optimisers = [
        ConvolutionMuon(kernels, lr=3e-3, weight_decay=0.05),
        torch.optim.AdamW(others, 1e-3, weight_decay=0.01, capturable=DEVICE.type == "cuda"),
    ]
    schedule = Schedule("signature", run.scaled(STEPS), run.scaled(LEGS), replayed=True)
    optimise(net, optimisers, schedule, run, begin_leg=lambda _: loss, validate=validate)
    return stored_weights(net)


def _read(net: SignatureModule, crops: Tensor) -> tuple[Tensor, Tensor]:
    with mixed_precision():
        embeddings, qualities = net(crops.contiguous(memory_format=torch.channels_last))
    return functional.normalize(embeddings.float().flatten(1)), qualities.float().flatten()


def _loss(net: SignatureModule, crops: Tensor, targets: Tensor) -> Tensor:
    embeddings, qualities = _read(net, crops)
    people = torch.arange(len(crops), device=DEVICE) % len(targets)
    cosines = (embeddings * targets[people]).sum(1)
    # The contrastive term keeps poor views from all drifting to the commonest face.
    contrast = functional.cross_entropy(12 * embeddings @ targets.T, people)
    return 1 - cosines.mean() + 0.1 * contrast + functional.mse_loss(qualities, cosines.detach())


def exported(weights: Arrays, faces: Faces) -> np.ndarray:
    """The 8-bit graph, whose activations take their ranges from some of `faces`."""
    net = SignatureModule().eval()
    load_weights(net, ModelFile("signature", {}, weights))
    chosen = torch.randint(len(faces.points), (256,), device=DEVICE)
    crops = views.spoilt(as_they_are(faces, chosen)).cpu().numpy()
    return quantised(net, crops, "face", ["embedding", "quality"])
