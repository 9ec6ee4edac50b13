"""From a trained net to the arrays of a model file."""

import logging
import tempfile
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import cast

import numpy as np
import torch

from tracker.landmarks.lear import lattice
from tracker.landmarks.lear.learned import tile
from tracker.landmarks.lear.modes import PARTS
from tracker.training.net.network import Descriptors, Voter

BANDWIDTH = 5.0
# A point is accepted once its votes are rated within this many crop pixels.
ACCEPTED = 2.5
MEMORY, RETRIES = 0.1, 2


@torch.no_grad()
def export(voter: Voter, crops: np.ndarray) -> dict[str, np.ndarray]:
    """The net in 8 bits, with ranges taken from `crops`, and the regressors and SVMs."""
    voter = voter.cpu().eval()
    regressors = voter.regressors().transpose(0, 1).numpy()
    svms, is_face = (
        torch.column_stack([f.weight, f.bias]).numpy() for f in (voter.svms, voter.is_face)
    )
    tiles = np.zeros((len(crops), *lattice.TILED), np.float32)
    for crop, tiled in zip(crops.astype(np.float32), tiles, strict=True):
        tile(crop[0], tiled)
    acceptance = np.exp(-ACCEPTED / lattice.LIKELIHOOD_SCALE)
    return {
        "graph": np.frombuffer(
            _quantised(cast(Descriptors, voter.descriptors).on_tiles(), tiles), np.uint8
        ),
        "weights": regressors[..., :-1].astype(np.float16),
        "biases": regressors[..., -1],
        "svms": svms.reshape(-1, 1 + PARTS, svms.shape[1]),
        "is_face": is_face[0],
        "radii": np.array(lattice.RADII),
        "spacings": np.full(len(lattice.RADII), lattice.CELL),
        "aggregation": np.array([lattice.LIKELIHOOD_SCALE, BANDWIDTH, acceptance, MEMORY, RETRIES]),
    }


def _quantised(net: torch.nn.Module, crops: np.ndarray) -> bytes:
    from onnxruntime import quantization  # after `tracker.inference` has silenced it

    class Reader(quantization.CalibrationDataReader):
        feeds = ({"tiles": crop[None]} for crop in crops)

        def get_next(self) -> dict[str, np.ndarray] | None:
            return next(self.feeds, None)

    with tempfile.TemporaryDirectory() as folder, _quietly():
        exact, small = Path(folder, "exact.onnx"), Path(folder, "small.onnx")
        example, outputs = (torch.tensor(crops[:1]),), ["local", "whole"]
        torch.onnx.export(
            net, example, exact, input_names=["tiles"], output_names=outputs, dynamo=False
        )
        quantization.quantize_static(
            exact,
            small,
            Reader(),
            quantization.QuantFormat.QOperator,
            per_channel=True,
            reduce_range=True,  # or processors without VNNI saturate
            activation_type=quantization.QuantType.QUInt8,
        )
        return small.read_bytes()


@contextmanager
def _quietly() -> Iterator[None]:
    """Both exporters give advice that users cannot act on."""
    with warnings.catch_warnings(action="ignore"):
        logging.disable(logging.WARNING)
        try:
            yield
        finally:
            logging.disable(logging.NOTSET)
