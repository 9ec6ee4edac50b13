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
from tracker.training.signature import views
from tracker.training.signature.faces import Faces
from tracker.training.signature.lessons import LENGTH, Lessons
from tracker.training.signature.people import as_they_are, half_mirrored

STEPS, LEGS = 7000, 20
# Of a batch, the first SPOILT faces are shown as poor video would.
BATCH, SPOILT = 128, 72
# Each face must be told from those of its batch, and from this many more.
DISTRACTORS = 2048


class SignatureModule(nn.Module):
    """Crops (n, 3, 64, 64) to embeddings, and to the expected cosine of each with the truth."""

    def __init__(self) -> None:
        super().__init__()
        self.body = nn.Sequential(
            conv(3, 48, 8, 4, 2),
            conv(48, 48),
            conv(48, 96, stride=2),
            Residual(96),
            conv(96, 144, stride=2),
            Residual(144),
        )
        self.embedding = conv(144, LENGTH, 4, pad=0)[:2]
        self.quality = nn.Conv2d(144, 1, 4)

    def forward(self, crops: Tensor) -> tuple[Tensor, Tensor]:
        features = self.body(crops)
        return self.embedding(features), self.quality(features)


def trained_weights(training: Lessons, validation: Lessons, run: Run) -> Arrays:
    torch.manual_seed(run.seed)
    net = SignatureModule().to(DEVICE, memory_format=torch.channels_last)  # type: ignore[call-overload]

    def loss() -> Tensor:
        chosen = torch.randint(len(training.targets), (BATCH + DISTRACTORS,), device=DEVICE)
        poor, good = (
            half_mirrored(as_they_are(training.faces, some))
            for some in (chosen[:SPOILT], chosen[SPOILT:BATCH])
        )
        crops = torch.cat([views.spoilt(poor), views.varied(good)])
        return _loss(net, crops, training.targets[chosen])

    @torch.no_grad()
    def validate() -> str:
        some = torch.arange(0, len(validation.targets), 4, device=DEVICE)
        embeddings, _ = _read(net, views.clean(as_they_are(validation.faces, some)))
        return (
            f"cosine with the teacher {(embeddings * validation.targets[some]).sum(1).mean():.3f}"
        )

    kernels = [w for w in net.parameters() if w.ndim == 4 and len(w) > 1]
    others = [w for w in net.parameters() if w.ndim < 4 or len(w) == 1]
    optimisers = [
        ConvolutionMuon(kernels, lr=4e-3, weight_decay=0.08),
        torch.optim.AdamW(others, 2e-3, weight_decay=0.01, capturable=DEVICE.type == "cuda"),
    ]
    schedule = Schedule("signature", run.scaled(STEPS), run.scaled(LEGS), replayed=True)
    optimise(net, optimisers, schedule, run, begin_leg=lambda _: loss, validate=validate)
    return stored_weights(net)


def _read(net: SignatureModule, crops: Tensor) -> tuple[Tensor, Tensor]:
    with mixed_precision():
        embeddings, qualities = net(crops.contiguous(memory_format=torch.channels_last))
    return functional.normalize(embeddings.float().flatten(1)), qualities.float().flatten()


def _loss(net: SignatureModule, crops: Tensor, targets: Tensor) -> Tensor:
    """`targets` has each crop's, and then the distractors."""
    embeddings, qualities = _read(net, crops)
    cosines = (embeddings * targets[: len(crops)]).sum(1)
    # The contrastive term keeps poor views from all drifting to the commonest face.
    own = torch.arange(len(crops), device=DEVICE)
    contrast = functional.cross_entropy(16 * embeddings @ targets.T, own)
    return 1 - cosines.mean() + 0.05 * contrast + functional.mse_loss(qualities, cosines.detach())


def exported(weights: Arrays, faces: Faces) -> np.ndarray:
    """The 8-bit graph, whose activations take their ranges from some of `faces`."""
    net = SignatureModule().eval()
    load_weights(net, ModelFile("signature", {}, weights))
    chosen = torch.randint(len(faces.points), (256,), device=DEVICE)
    crops = views.spoilt(as_they_are(faces, chosen)).cpu().numpy()
    return quantised(net, crops, "face", ["embedding", "quality"])
