"""From a PyTorch net to an 8-bit ONNX graph."""

import logging
import tempfile
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import torch

import tracker.inference  # noqa: F401 - it silences ONNX Runtime, and so must come first


def quantised(
    net: torch.nn.Module,
    examples: np.ndarray,
    input_name: str,
    output_names: Sequence[str],
    free_axes: Mapping[int, str] | None = None,
) -> np.ndarray:
    """The graph's bytes, for a batch of one. Activations take their ranges from `examples`.

    The input's `free_axes` may have any length.
    """
    from onnxruntime import quantization

    class Reader(quantization.CalibrationDataReader):
        feeds = ({input_name: example[None]} for example in examples)

        def get_next(self) -> dict[str, np.ndarray] | None:
            return next(self.feeds, None)

    with tempfile.TemporaryDirectory() as folder, _quietly():
        exact, small = Path(folder, "exact.onnx"), Path(folder, "small.onnx")
        torch.onnx.export(
            net,
            (torch.tensor(examples[:1]),),
            exact,
            input_names=[input_name],
            output_names=list(output_names),
            dynamic_axes={input_name: dict(free_axes)} if free_axes else None,
            dynamo=False,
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
        return np.frombuffer(small.read_bytes(), np.uint8)


@contextmanager
def _quietly() -> Iterator[None]:
    """Both exporters give advice that users cannot act on."""
    with warnings.catch_warnings(action="ignore"):
        logging.disable(logging.WARNING)
        try:
            yield
        finally:
            logging.disable(logging.NOTSET)
