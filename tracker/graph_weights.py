"""The weights inside an ONNX graph, read without the `onnx` package, which only training has.

An 8-bit net turns a NaN among its scales into ordinary numbers, so its outputs would not tell.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
from google.protobuf.empty_pb2 import Empty
from google.protobuf.unknown_fields import UnknownFieldSet

# Field numbers and data types, from onnx.proto.
_GRAPH, _NODE, _INITIALIZER = 7, 1, 5
_ATTRIBUTE, _TENSOR = 5, 5
_DATA_TYPE, _FLOAT_DATA, _RAW_DATA, _DOUBLE_DATA = 2, 4, 9, 10
_FLOAT_TYPES = {1: np.float32, 10: np.float16, 11: np.float64}


def float_weights(model: bytes) -> Iterator[np.ndarray]:
    """Every floating-point initialiser and constant, flat."""
    (graph,) = map(_fields, _fields(model)[_GRAPH])
    constants = [
        tensor
        for node in graph[_NODE]
        for attribute in _fields(node)[_ATTRIBUTE]
        for tensor in _fields(attribute)[_TENSOR]
    ]
    for tensor in map(_fields, graph[_INITIALIZER] + constants):
        if dtype := _FLOAT_TYPES.get(tensor[_DATA_TYPE][0]):
            for data in tensor[_RAW_DATA] + tensor[_FLOAT_DATA] + tensor[_DOUBLE_DATA]:
                yield np.frombuffer(data, dtype)


def _fields(message: bytes) -> dict[int, list[Any]]:
    """A message's values, by field number."""
    fields = defaultdict(list)
    for field in UnknownFieldSet(Empty.FromString(message)):
        fields[field.field_number].append(field.data)
    return fields
