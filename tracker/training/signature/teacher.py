"""Runs Intel's `face-reidentification-retail-0095` from its OpenVINO files, in PyTorch.

OpenVINO itself cannot take batches that are made on a GPU, and it reports usage.
"""

from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from tracker.training.neural.device import DEVICE

SIZE = 128
DTYPE = torch.float16 if DEVICE.type == "cuda" else torch.float32


class Teacher:
    def __init__(self, xml: Path) -> None:
        root, weights = ElementTree.parse(xml).getroot(), xml.with_suffix(".bin").read_bytes()
        sources: dict[str, list[str]] = {}
        for edge in sorted(root.iter("edge"), key=lambda edge: int(edge.attrib["to-port"])):
            sources.setdefault(edge.attrib["to-layer"], []).append(edge.attrib["from-layer"])
        self._constants, self._layers = {}, []
        for layer in root.iter("layer"):
            name, kind = layer.attrib["id"], layer.attrib["type"]
            settings = next((data.attrib for data in layer.iter("data")), {})
            if kind == "Const":
                self._constants[name] = _constant(weights, settings)
            elif kind == "Parameter":
                self._input = name
            else:
                self._layers.append((name, kind, settings, sources[name]))

    @torch.no_grad()
    def __call__(self, faces: Tensor) -> Tensor:
        """Unit vectors (n, 256) of aligned BGR faces (n, 3, 128, 128), from 0 to 255."""
        faces = faces.to(DTYPE).contiguous(memory_format=torch.channels_last)
        values = self._constants | {self._input: faces}
        last_use = {source: name for name, *_, sources in self._layers for source in sources}
        for name, kind, settings, sources in self._layers:
            values[name] = _apply(kind, settings, *(values[source] for source in sources))
            for source in sources:
                if last_use[source] == name:
                    del values[source]
        return functional.normalize(values[name].flatten(1).float())


def _numbers(text: str) -> list[int]:
    return [int(number) for number in text.split(",")]


def _constant(weights: bytes, settings: dict[str, str]) -> Tensor:
    values = np.frombuffer(weights, np.float16, int(settings["size"]) // 2, int(settings["offset"]))
    return torch.tensor(values.reshape(_numbers(settings["shape"])), dtype=DTYPE, device=DEVICE)


def _apply(kind: str, settings: dict[str, str], x: Tensor, *others: Tensor) -> Tensor:
    match kind:
        case "Convolution" | "GroupConvolution":
            groups = len(others[0]) if kind == "GroupConvolution" else 1
            strides, pads = _numbers(settings["strides"]), _numbers(settings["pads_begin"])
            return functional.conv2d(x, others[0].flatten(0, -4), None, strides, pads, 1, groups)
        case "Add":
            return x + others[0]
        case "Multiply":
            return x * others[0]
        case "PReLU":
            return functional.prelu(x, others[0])
        case "Sigmoid":
            return x.sigmoid()
        case "AvgPool" if _numbers(settings["kernel"]) == list(x.shape[2:]):
            return x.mean((2, 3), keepdim=True)
        case "Convert" | "Result":
            return x
    raise ValueError(f"the teacher has a layer that is not supported: {kind}")
