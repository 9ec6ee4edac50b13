"""DINOv2 (Oquab et al., 2023), the pretrained net behind `--teacher`."""

from typing import Any

import torch
from torch import nn

from tracker.errors import ModelError

CELLS, PATCH = 12, 14
SIZE = CELLS * PATCH


def load_dino(pretrained: str) -> Any:
    """The net of that name or folder, for crops of `SIZE` pixels."""
    from transformers import Dinov2Model

    try:
        net = Dinov2Model.from_pretrained(pretrained, drop_path_rate=0.1, dtype=torch.float32)
    except (OSError, ValueError) as error:
        raise ModelError(f"the teacher {pretrained}: {str(error).splitlines()[0]}") from error
    # Resized once here, and not in every step.
    like = torch.zeros(1, 1 + CELLS**2, net.config.hidden_size)
    positions = net.embeddings.interpolate_pos_encoding(like, SIZE, SIZE)
    net.embeddings.position_embeddings = nn.Parameter(positions.detach())
    return net
