"""The time and peak memory of importing a made-up ChatGPT export, in a zip as it is downloaded.

python -m benchmarks.importing --megabytes 10
python -m benchmarks.importing --megabytes 200 --dry-run
python -m benchmarks.importing --megabytes 200 --stand-in
"""

import argparse
import json
import random
import tempfile
import time
import uuid
import zipfile
import zlib
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.stress.workers import in_new_interpreter, peak_megabytes
from fadewell import MemoryBank
from fadewell.models.embedding.base import Vectors
from fadewell.transfer import importing

_WORDS = (
    "the a of in to and with for you can your it is that river market garden letter engine winter "
    "teacher window journey budget recipe battery invoice lesson carried opened painted followed "
    "repaired compare choose measure quiet narrow early cheap steady Lisbon Marta Python Tuesday"
)
_START = 1_700_000_000


class StandInEmbedder:
    """A random vector for each text, as wide as MiniLM's. It takes next to no time or memory."""

    model_name = "stand-in"

    def embed_documents(self, texts: list[str]) -> list[Vectors]:
        return [self.embed_query(text) for text in texts]

    def embed_query(self, text: str) -> Vectors:
        chance = np.random.default_rng(zlib.crc32(text.encode()))
        return chance.random(384, np.float32)  # All lie close, so each turn gets its links.


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=float, default=10, help="The size of the JSON.")
    parser.add_argument("--dry-run", action="store_true", help="Only read and check it.")
    parser.add_argument("--stand-in", action="store_true", help="Embed with random vectors.")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        export = write_export(Path(folder) / "export.zip", int(options.megabytes * 1e6))
        figures = in_new_interpreter(measure, export, options.dry_run, options.stand_in)
    for name, figure in figures.items():
        print(f"{name:<34}{figure:>12,.1f}")


def measure(export: Path, dry_run: bool, stand_in: bool) -> dict[str, float]:
    """Peak memory is also given at each tenth, to show whether it levels off."""
    importing.BULK_FROM = 0  # A small export stands in for a large one, so it is loaded alike.
    peaks: dict[str, float] = {}

    def progress(done: int, total: int) -> None:
        if tenths := 10 * done // total:
            peaks.setdefault(f"peak memory at {tenths}0%, MB", peak_megabytes())

    embedder = StandInEmbedder() if stand_in else None
    with MemoryBank(export.with_name("memory"), embedder=embedder) as bank:
        start, start_cpu = time.perf_counter(), time.process_time()
        report = bank.import_file(export, "ana", dry_run=dry_run, progress=progress)
        bank.flush()
        figures = {
            "messages": report.found,
            "import, s": time.perf_counter() - start,
            "import, CPU s": time.process_time() - start_cpu,
            **peaks,
            "peak memory, MB": peak_megabytes(),
        }
        if not dry_run:
            start = time.perf_counter()
            bank.import_file(export, "ana")
            figures["passing over it again, s"] = time.perf_counter() - start
    return figures


def write_export(path: Path, size: int) -> Path:
    chance, written = random.Random(0), 0
    with (
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("conversations.json", "w", force_zip64=True) as file,
    ):
        while written < size:
            conversation = _conversation(chance, _START + written // 4)
            written += file.write(b"," if written else b"[")
            written += file.write(json.dumps(conversation).encode())
        file.write(b"]")
    return path


def _conversation(chance: random.Random, time: int) -> dict[str, Any]:
    """One to eight exchanges, in which nine words in ten are the assistant's."""
    ids = [str(uuid.UUID(int=chance.getrandbits(128))) for _ in range(2 * chance.randint(1, 8))]
    mapping = {
        id: {
            "id": id,
            "parent": ids[number - 1] if number else None,
            "children": ids[number + 1 : number + 2],
            "message": _message(chance, id, "assistant" if number % 2 else "user", time + number),
        }
        for number, id in enumerate(ids)
    }
    return {"title": _text(chance, 1), "mapping": mapping, "current_node": ids[-1], "id": ids[0]}


def _message(chance: random.Random, id: str, role: str, time: int) -> dict[str, Any]:
    text = _text(chance, chance.randint(1, 3) if role == "user" else chance.randint(6, 30))
    return {
        "id": id,
        "author": {"role": role, "name": None, "metadata": {}},
        "create_time": time + 0.25,
        "update_time": None,
        "content": {"content_type": "text", "parts": [text]},
        "status": "finished_successfully",
        "end_turn": role == "assistant",
        "weight": 1.0,
        "metadata": {"request_id": id, "parent_id": id, "citations": [], "content_references": []},
        "recipient": "all",
    }


def _text(chance: random.Random, sentences: int) -> str:
    words = _WORDS.split()
    return " ".join(
        f"{' '.join(chance.choices(words, k=14)).capitalize()}." for _ in range(sentences)
    )


if __name__ == "__main__":
    main()
