"""Rewrites of the exported graph that change no output, and spare ONNX Runtime its slow paths."""

import numpy as np
import onnx
from onnx import helper, numpy_helper


def streamlined(graph: np.ndarray) -> np.ndarray:
    """From and to a graph's bytes."""
    model = onnx.load_from_string(graph.tobytes())
    nodes = [new for node in _without_floats(model.graph) for new in _rewritten(node)]
    del model.graph.node[:]
    model.graph.node.extend(nodes)
    return np.frombuffer(model.SerializeToString(), np.uint8)


def _without_floats(graph: onnx.GraphProto) -> list[onnx.NodeProto]:
    """A uint8 input is cast and quantised again. If that gives it back as it was, skip both."""
    if graph.input[0].type.tensor_type.elem_type != onnx.TensorProto.UINT8:
        return list(graph.node)
    cast, turn, quantise = (
        next(node for node in graph.node if node.op_type == kind)
        for kind in ("Cast", "Transpose", "QuantizeLinear")
    )
    constants = {tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer}
    if [constants[name] for name in quantise.input[1:]] != [1, 0]:
        return list(graph.node)
    turn.input[0], turn.output[0] = cast.input[0], quantise.output[0]
    return [node for node in graph.node if node not in (cast, quantise)]


def _rewritten(node: onnx.NodeProto) -> list[onnx.NodeProto]:
    """A `Resize` doubles a map byte by byte. With channels last, whole cells can be copied."""
    if node.op_type != "Resize":
        return [node]
    nodes: list[onnx.NodeProto] = []

    def add(kind: str, *inputs: str, **attributes: list[int]) -> str:
        output = f"{node.output[0]}/{len(nodes)}"
        nodes.append(helper.make_node(kind, inputs, [output], **attributes))  # type: ignore[arg-type]
        return output

    cells = add("Transpose", node.input[0], perm=[0, 2, 3, 1])
    spaced = add("Unsqueeze", cells, add("Constant", value_ints=[2, 4]))
    repeated = add("Expand", spaced, add("Constant", value_ints=[1, 1, 2, 1, 2, 1]))
    shape = add("Mul", add("Shape", cells), add("Constant", value_ints=[1, 2, 2, 1]))
    doubled = add("Reshape", repeated, shape)
    return [*nodes, helper.make_node("Transpose", [doubled], node.output, perm=[0, 3, 1, 2])]
