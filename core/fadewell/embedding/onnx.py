"""The default embedder: MiniLM through onnxruntime, with no torch."""

import numpy as np

from fadewell.embedding.base import Vectors
from fadewell.hub import model_file

_MAX_TOKENS = 256


class OnnxEmbedder:
    def __init__(self, repository: str, threads: int) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        self._tokenizer = Tokenizer.from_file(str(model_file(repository, "tokenizer.json")))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_MAX_TOKENS)
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        self._session = onnxruntime.InferenceSession(
            model_file(repository, "onnx/model_quantized.onnx"),
            options,
            providers=["CPUExecutionProvider"],
        )

    def embed_documents(self, texts: list[str]) -> Vectors:
        # One at a time: the quantised model scales by batch, so a batch would change each vector.
        return np.array([self.embed_query(text) for text in texts])

    def embed_query(self, text: str) -> Vectors:
        ids = np.array([self._tokenizer.encode(text).ids], dtype=np.int64)
        inputs = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        vector: Vectors = self._session.run(None, inputs)[0][0].mean(axis=0)
        return vector
