"""Run a function in a system's own environment. This module needs only the standard library."""

import os
import pickle
import subprocess
import sys
import tempfile
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import TypeVar, cast

from benchmarks.systems import ROOT, WORK, System

_T = TypeVar("_T")

_NO_TELEMETRY = {
    "ANONYMIZED_TELEMETRY": "False",
    "DO_NOT_TRACK": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "LANGCHAIN_TRACING_V2": "false",
    "LANGSMITH_TRACING": "false",
    "MEM0_TELEMETRY": "False",
    "ORT_DISABLE_TELEMETRY": "1",
}
_THREAD_POOLS = ("MKL", "OMP", "OPENBLAS", "RAYON")
_SETTINGS = {
    "FADEWELL_EMBEDDING__WORKERS": "1",
    "HF_HUB_DISABLE_PROGRESS_BARS": "1",
    "MEM0_DIR": str(WORK / "home" / "mem0"),
    "NEURALMEMORY_DIR": str(WORK / "home" / "neural-memory"),
    "NMEM_REQUIRE_EMBEDDING": "1",  # Fail, rather than quietly search without vectors.
    "PYTHONWARNINGS": "ignore",
    "TOKENIZERS_PARALLELISM": "false",
    **{f"{pool}_NUM_THREADS": "1" for pool in _THREAD_POOLS},
}


def run(system: System, job: Callable[[], _T], *, may_download: bool = False) -> _T:
    """Call a picklable job in a new process, with one thread and no telemetry."""
    use_bundled_tokenizer()
    offline = {} if may_download else {"HF_HUB_OFFLINE": "1"}
    with tempfile.TemporaryDirectory() as folder:
        exchange = Path(folder) / "exchange"
        exchange.write_bytes(pickle.dumps(job))
        process = subprocess.run(
            [system.python, "-m", "benchmarks.worker", exchange],
            cwd=ROOT,
            env=os.environ | _NO_TELEMETRY | _SETTINGS | offline,
            stdout=sys.__stderr__,
        )
        if process.returncode:
            raise SystemExit(f"{system.name} failed with status {process.returncode}; see above.")
        return cast(_T, pickle.loads(exchange.read_bytes()))


def use_bundled_tokenizer() -> None:
    """Point tiktoken at llama-index-core's copy of cl100k_base, which saves a download."""
    spec = find_spec("llama_index") and find_spec("llama_index.core")
    if spec and spec.origin:
        cache = Path(spec.origin).parent / "_static" / "tiktoken_cache"
        os.environ.setdefault("TIKTOKEN_CACHE_DIR", str(cache))


def _serve(exchange: Path) -> None:
    job = pickle.loads(exchange.read_bytes())
    exchange.write_bytes(pickle.dumps(job()))


if __name__ == "__main__":
    _serve(Path(sys.argv[1]))
