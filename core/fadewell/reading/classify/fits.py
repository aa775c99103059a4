"""Fitting each classifier once.

A fit embeds every example, which takes seconds. So it is kept in the store, where any process
finds it, and in the user's cache folder, where the next new store does.
"""

import logging
import os
import tempfile
import zipfile
import zlib
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import numpy as np
from platformdirs import user_cache_path

from fadewell.models.embedding.base import Vectors
from fadewell.models.embedding.encoder import Encoder
from fadewell.reading.classify import examples
from fadewell.reading.classify.model import VERSION, Classifier
from fadewell.runtime.lazy import Lazy
from fadewell.storage.database import Mode
from fadewell.storage.ledger import Ledger
from fadewell.storage.tables.classifiers import find_fit, keep_fit
from fadewell.text.digest import digest

_BATCH = 96  # Hosted embedders limit the texts in one request.
_PROBES = 2

_log = logging.getLogger("fadewell")
_cached: dict[Path, bytes] = {}  # This process's copy of the cache folder, which may be read-only.
_parsed = lru_cache(maxsize=8)(Classifier.from_bytes)  # Banks share what they have in common.


class Classifiers:
    """A bank's classifiers, by the name of their file. Ask for one outside any transaction."""

    def __init__(self, encoder: Encoder, ledger: Ledger) -> None:
        self._encoder, self._ledger = encoder, ledger
        self.unload()

    def unload(self) -> None:
        """Each is loaded again when it is next asked for, as it must be once the vectors change."""
        self._loaded = {name: self._lazily(name) for name in examples.names()}

    def __getitem__(self, name: str) -> Classifier:
        return self._loaded[name]()

    def prepare(self) -> None:
        """Fit all now, so that no later search has to."""
        for load in self._loaded.values():
            load()

    def _lazily(self, name: str) -> Lazy[Classifier]:
        return Lazy(lambda: _parsed(self._stored(name)))

    def _stored(self, name: str) -> bytes:
        store, database = self._ledger.store(), self._ledger.database
        recipe = digest(self._encoder.name, str(VERSION), str(examples.load(name).digest))
        signature = digest(str(recipe), store.embedder_identity)
        with database.transaction(Mode.READ) as db:
            fit = find_fit(db, name, signature)
        if fit is None:
            fit = _shared_fit(self._encoder, name, recipe)
            if store.embedder == self._encoder.name:
                with database.transaction(Mode.TOUCH) as db:
                    keep_fit(db, name, signature, fit)
        return fit


def _shared_fit(encoder: Encoder, name: str, recipe: int) -> bytes:
    """Two embedders may share a name, so a cached fit opens with vectors that must still match."""
    texts, labels, _ = examples.load(name)
    probe = encoder.passages(texts[:_PROBES])
    path = user_cache_path("fadewell") / "classifiers" / f"{name}-{recipe:x}-{probe.shape[1]}"
    if fit := _after_probe(_cached.get(path) or _read(path), probe):
        return fit
    _log.info("Fitting the %s classifier to %d examples, once.", name, len(texts))
    batches = (texts[start : start + _BATCH] for start in range(0, len(texts), _BATCH))
    vectors = np.concatenate([encoder.passages(batch) for batch in batches])
    fit = Classifier.fit(vectors, texts, labels).to_bytes()
    _write(path, probe.tobytes() + fit)
    return fit


def _after_probe(cached: bytes, probe: Vectors) -> bytes | None:
    opening, fit = cached[: probe.nbytes], cached[probe.nbytes :]
    if not fit or not np.allclose(np.frombuffer(opening, np.float32), probe.ravel(), atol=0.01):
        return None
    try:
        _parsed(fit)
    except (zipfile.BadZipFile, zlib.error, ValueError):  # A damaged file is fitted anew.
        return None
    return fit


def _read(path: Path) -> bytes:
    with suppress(OSError):
        _cached[path] = path.read_bytes()
    return _cached.get(path, b"")


def _write(path: Path, content: bytes) -> None:
    _cached[path] = content
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        handle, draft = tempfile.mkstemp(dir=path.parent)
        with os.fdopen(handle, "wb") as file:
            file.write(content)
        Path(draft).replace(path)
