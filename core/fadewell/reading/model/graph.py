"""A base model with its adapter merged in, as a quantised graph for onnxruntime.

Merged, the adapter costs nothing when the model runs. The graph takes one text's word vectors, and
gives each token's scores from all the heads, and its last vector.
"""

from collections.abc import Iterator, Mapping

import numpy as np
from numpy.typing import NDArray

from fadewell.models.embedding.base import Vectors

_STEPS = 63  # Of a weight, each way. With all 127, the sums overflow on some processors.
_LINEARS = {
    "query": "attention.self.query",
    "key": "attention.self.key",
    "value": "attention.self.value",
    "mix": "attention.output.dense",
    "up": "intermediate.dense",
    "down": "output.dense",
}
_NORMS = {"first": "attention.output.LayerNorm", "second": "output.LayerNorm"}

_MODEL = """
<ir_version: 8, opset_import: ["" : 17, "com.microsoft" : 1]>
reader (float[1, T, 384] words, int64[T] places, int64[T] types)
    => (float[1, T, S] scores, float[1, T, 384] x{depth})
{{
    at = Gather(position_table, places)
    kinds = Gather(token_type_table, types)
    marks = Add(at, kinds)
    sum = Add(words, marks)
    x0 = LayerNormalization<epsilon = 1e-12>(sum, norm_weight, norm_bias)
    {layers}
    weighed = MatMul(x{depth}, heads_weight)
    scores = Add(weighed, heads_bias)
}}
"""
_LAYER = """
    q{n} = {linear}(x{n}, {query})
    k{n} = {linear}(x{n}, {key})
    v{n} = {linear}(x{n}, {value})
    seen{n} = com.microsoft.MultiHeadAttention<num_heads = 12>(q{n}, k{n}, v{n})
    mixed{n} = {linear}(seen{n}, {mix})
    y{n} = {norm}(mixed{n}, x{n}, first{n}_weight, first{n}_bias)
    wide{n} = {linear}(y{n}, {up})
    bent{n} = com.microsoft.Gelu(wide{n})
    narrow{n} = {linear}(bent{n}, {down})
    x{next} = {norm}(narrow{n}, y{n}, second{n}_weight, second{n}_bias)
"""


def build_graph(base: Mapping[str, Vectors], adapter: Mapping[str, Vectors], depth: int) -> bytes:
    import onnx

    text = _MODEL.format(layers="".join(map(_layer, range(depth))), depth=depth)
    model = onnx.parser.parse_model(text)
    for name, values in _weights(base, adapter, depth):
        model.graph.initializer.append(onnx.numpy_helper.from_array(values, name))
    serialised: bytes = model.SerializeToString()
    return serialised


def _layer(n: int) -> str:
    parts = ("steps", "scale", "zero", "bias")
    return _LAYER.format(
        n=n,
        next=n + 1,
        norm="com.microsoft.SkipLayerNormalization<epsilon = 1e-12>",
        linear="com.microsoft.DynamicQuantizeMatMul",
        **{each: ", ".join(f"{each}{n}_{part}" for part in parts) for each in _LINEARS},
    )


def _weights(
    base: Mapping[str, Vectors], adapter: Mapping[str, Vectors], depth: int
) -> Iterator[tuple[str, NDArray[np.generic]]]:
    for table in ("position", "token_type"):
        yield f"{table}_table", base[f"embeddings.{table}_embeddings.weight"]
    for part in ("weight", "bias"):
        yield f"norm_{part}", base[f"embeddings.LayerNorm.{part}"]
        yield f"heads_{part}", adapter[f"heads.{part}"].T
        for n in range(depth):
            for short, name in _NORMS.items():
                yield f"{short}{n}_{part}", base[f"encoder.layer.{n}.{name}.{part}"]
    for n in range(depth):
        for short, name in _LINEARS.items():
            path = f"encoder.layer.{n}.{name}"
            change = (
                adapter[f"{path}.up"] @ adapter[f"{path}.down"] if f"{path}.up" in adapter else 0
            )
            merged = (base[f"{path}.weight"] + change).T
            scale = np.abs(merged).max(axis=0) / _STEPS
            yield f"{short}{n}_steps", np.rint(merged / scale).astype(np.int8)
            yield f"{short}{n}_scale", scale
            yield f"{short}{n}_zero", np.zeros(len(scale), np.int8)
            yield f"{short}{n}_bias", base[f"{path}.bias"]
