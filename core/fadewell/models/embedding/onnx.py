"""The default embedder: MiniLM through onnxruntime, with no torch."""

import hashlib
from pathlib import Path
from typing import Any

import numpy as np

from fadewell.config import EmbeddingConfig
from fadewell.models.embedding.base import Vectors
from fadewell.models.embedding.spreading import spread, usable_cores
from fadewell.runtime.downloads import model_file
from fadewell.runtime.forking import no_fork
from fadewell.runtime.recent import Recent

WEIGHTS_FILE = "onnx/model_quantized.onnx"
_WEIGHTS_SHA256 = "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1"
_MAX_TOKENS = 256
_MOST_WORKERS = 8
_CHARS_PER_WORKER = 500  # For less text than this, a thread saves too little.
_BATCH = 128  # A fork waits for at most this many texts.
_REMEMBERED = 512


def is_copy_of_default(folder: str) -> bool:
    try:
        with Path(folder, WEIGHTS_FILE).open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest() == _WEIGHTS_SHA256
    except OSError:
        return False


def open_session(model: Path | bytes, threads: int) -> Any:
    import onnxruntime

    onnxruntime.disable_telemetry_events()  # Windows' own tracing ignores the variable.
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


class OnnxEmbedder:
    """Runs the model on one text at a time: it scales by batch, which would change each vector."""

    def __init__(self, config: EmbeddingConfig) -> None:
        from tokenizers import Tokenizer

        self._tokenizer = Tokenizer.from_file(str(model_file(config.model, "tokenizer.json")))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_MAX_TOKENS)
        self._session = open_session(model_file(config.model, WEIGHTS_FILE), config.threads)
        self._workers = config.workers or min(usable_cores() // config.threads, _MOST_WORKERS)
        # A message is embedded as a query and then as a passage, so the latest vectors are kept.
        self._recent = Recent[Vectors](_REMEMBERED)

    def embed_documents(self, texts: list[str]) -> Vectors:
        vectors = {text: self._recent.get(text) for text in texts}
        new = [text for text, vector in vectors.items() if vector is None]
        for start in range(0, len(new), _BATCH):
            batch = new[start : start + _BATCH]
            workers = min(self._workers, sum(map(len, batch)) // _CHARS_PER_WORKER)
            with no_fork():
                vectors.update(zip(batch, spread(self._embed, batch, workers), strict=True))
        return np.array([vectors[text] for text in texts])

    def embed_query(self, text: str) -> Vectors:
        with no_fork():
            return self._embed(text).copy()

    def _embed(self, text: str) -> Vectors:
        ids = np.array([self._tokenizer.encode(text).ids], dtype=np.int64)
        inputs = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        vector: Vectors = self._session.run(None, inputs)[0][0].mean(axis=0)
        self._recent.add(text, vector)
        return vector
