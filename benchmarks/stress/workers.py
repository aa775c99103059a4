"""Worker processes, and an embedder that leaves their time to storage."""

import multiprocessing
import zlib
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from fadewell import MemoryBank
from fadewell.runtime.clock import Clock

T = TypeVar("T")

EAGER_CHROMA = {"index_batch": 4, "exact_up_to": 0}

FORKS = multiprocessing.get_context("forkserver")
FORKS.set_forkserver_preload(["benchmarks.stress.warm"])


class WordEmbedder:
    """A sum of one random vector for each word. Two names make two unrelated models."""

    def __init__(self, name: str = "words") -> None:
        self.model_name = name
        self.embedded: list[str] = []

    def embed_documents(self, texts: list[str]) -> list[NDArray[np.float64]]:
        self.embedded += texts
        return [self.embed_query(text) for text in texts]

    def embed_query(self, text: str) -> NDArray[np.float64]:
        seeds = [zlib.crc32(f"{self.model_name} {word}".encode()) for word in text.split() or [""]]
        total: NDArray[np.float64] = np.sum(
            [np.random.default_rng(seed).normal(size=64) for seed in seeds], axis=0
        )
        return total


def open_eagerly(
    folder: Path, model: str = "words", clock: Clock | None = None, without: Sequence[str] = ()
) -> MemoryBank:
    """A bank that sends even a few memories to Chroma, and searches them there."""
    config = {"storage": EAGER_CHROMA, "search": {"without": without}}
    return MemoryBank(folder, clock, config, embedder=WordEmbedder(model))


def in_worker(function: Callable[..., T], *arguments: Any) -> T:
    with ProcessPoolExecutor(1, FORKS) as pool:
        return pool.submit(function, *arguments).result()


def in_new_interpreter(function: Callable[..., T], *arguments: Any) -> T:
    """For measuring memory: nothing is loaded but what the function loads."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def peak_megabytes() -> float:
    """Linux only. `getrusage` would count the parent's peak too."""
    lines = Path("/proc/self/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in lines if line.startswith("VmHWM")) / 1024
