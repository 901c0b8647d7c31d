"""A BERT's weights as a graph for ONNX Runtime, so that a publisher's own file serves with no PyTorch."""

from collections.abc import Callable
from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper

FUSED = "com.microsoft"  #: the domain of ONNX Runtime's own operators
LEVELS = 63  #: weights get seven bits, since sums of eight can overflow on processors without VNNI


class _Graph:
    def __init__(self, weight: Callable[[str], np.ndarray], epsilon: float) -> None:
        self._weight, self._epsilon = weight, epsilon
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def constant(self, array: np.ndarray) -> str:
        self.constants.append(numpy_helper.from_array(array, f"constant{len(self.constants)}"))
        return self.constants[-1].name

    def apply(self, operator: str, *inputs: str, **settings: Any) -> str:
        output = f"value{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [output], domain=FUSED, **settings))
        return output

    def dense(self, x: str, name: str) -> str:
        weights = self._weight(f"{name}.weight")
        scales = np.maximum(np.abs(weights).max(axis=1), 1e-12) / LEVELS
        steps, bias = np.rint(weights / scales[:, None]).astype(np.int8).T, self._weight(f"{name}.bias")
        constants = self.constant(steps), self.constant(scales), "", self.constant(bias)
        return self.apply("DynamicQuantizeMatMul", x, *constants)

    def normalised_sum(self, x: str, y: str, name: str) -> str:
        constants = (self.constant(self._weight(f"{name}.LayerNorm.{part}")) for part in ("weight", "bias"))
        return self.apply("SkipLayerNormalization", x, y, *constants, epsilon=self._epsilon)


def build(config: dict[str, Any], weight: Callable[[str], np.ndarray]) -> bytes:
    """From the vectors of one text's `pieces` and of their `places`, to the pieces' vectors in context."""
    graph = _Graph(weight, config["layer_norm_eps"])
    x = graph.normalised_sum("pieces", "places", "embeddings")
    for number in range(config["num_hidden_layers"]):
        layer = f"encoder.layer.{number}"
        parts = [graph.dense(x, f"{layer}.attention.self.{part}") for part in ("query", "key", "value")]
        seen = graph.apply("MultiHeadAttention", *parts, num_heads=config["num_attention_heads"])
        seen = graph.dense(seen, f"{layer}.attention.output.dense")
        x = graph.normalised_sum(x, seen, f"{layer}.attention.output")
        inner = graph.apply("Gelu", graph.dense(x, f"{layer}.intermediate.dense"))
        x = graph.normalised_sum(x, graph.dense(inner, f"{layer}.output.dense"), f"{layer}.output")
    *inputs, output = (
        helper.make_tensor_value_info(name, TensorProto.FLOAT, [1, "length", config["hidden_size"]])
        for name in ("pieces", "places", x)
    )
    whole = helper.make_graph(graph.nodes, "encoder", inputs, [output], graph.constants)
    versions = [helper.make_opsetid("", 17), helper.make_opsetid(FUSED, 1)]
    return helper.make_model(whole, ir_version=9, opset_imports=versions).SerializeToString()
