"""The public models that the adapters rest on, with their weights under Hugging Face's names."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from fadewell.models.embedding.base import Vectors
from fadewell.models.embedding.onnx import WEIGHTS_FILE
from fadewell.runtime.downloads import DEFAULT_EMBEDDER, MULTILINGUAL_EMBEDDER, model_file

_WORDS = "embeddings.word_embeddings.weight"


class Weights(NamedTuple):
    """The table of words is most of a model, so only the rows that a text needs become floats."""

    layers: Mapping[str, Vectors]
    words: Callable[[Sequence[int]], Vectors]


class Base(NamedTuple):
    name: str
    repository: str
    depth: int  # How many of its layers the reader uses.
    load: Callable[[str], Weights]  # From the repository, or a folder with a copy of it.

    @property
    def adapter(self) -> Path:
        return Path(__file__).parent / "adapters" / f"{self.name}.safetensors"


def _from_onnx(place: str) -> Weights:
    """The quantised file that the default embedder runs, so that nothing more is downloaded."""
    import onnx

    graph = onnx.load(model_file(place, WEIGHTS_FILE)).graph
    stored = {each.name: onnx.numpy_helper.to_array(each) for each in graph.initializer}

    def floats(name: str, rows: Sequence[int] | slice = slice(None)) -> Vectors:
        steps = stored[f"{name}_quantized"][rows].astype(np.float32) - stored[f"{name}_zero_point"]
        values: Vectors = steps * stored[f"{name}_scale"]
        return values

    layers = {name: each for name, each in stored.items() if name.endswith((".weight", ".bias"))}
    for table in ("position", "token_type"):
        name = f"embeddings.{table}_embeddings.weight"
        layers[name] = floats(name)
    for node in graph.node:
        if node.op_type == "MatMulInteger":  # It is named like /encoder/layer.0/output/dense/...
            name = ".".join([*node.name.split("/")[1:-1], "weight"])
            layers[name] = floats(node.input[1].removesuffix("_quantized")).T
    stored = {name: each for name, each in stored.items() if name.startswith(_WORDS)}
    return Weights(layers, lambda ids: floats(_WORDS, ids))


def _from_safetensors(place: str) -> Weights:
    from safetensors import safe_open

    file: Any = safe_open(model_file(place, "model.safetensors"), "numpy")
    names, table = file.keys(), file.get_slice(_WORDS)
    layers = {name: file.get_tensor(name) for name in names if name != _WORDS}
    return Weights(layers, lambda ids: np.concatenate([table[id : id + 1] for id in ids]))


ENGLISH = Base("english", DEFAULT_EMBEDDER, 6, _from_onnx)
MULTILINGUAL = Base("multilingual", MULTILINGUAL_EMBEDDER, 9, _from_safetensors)
