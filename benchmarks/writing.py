"""What storing a chat with long replies costs, beside embedding its text once.

It plays a LongMemEval history through the queue, an exchange at a time, and then asks its question.
"""

import argparse
import json
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from statistics import median

from benchmarks.assistants import longmemeval
from benchmarks.options import positive
from benchmarks.report import print_table
from fadewell import Config, MemoryBank, Turn
from fadewell.models.embedding.encoder import Encoder
from fadewell.text.chunks import chunk_spans

Chat = list[Turn]

_ONE_CORE = Config(embedding={"workers": 1})
_REPLY_TOKENS = range(400, 601)
_WARM_UP = [Turn("user", "I live in Hanoi, so what should I cook?"), Turn("assistant", "Soup.")]


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.writing", description=__doc__)
    parser.add_argument("file", type=Path, help="path to longmemeval-s-120.jsonl.xz")
    parser.add_argument("--history", type=positive, default=1, help="which history")
    parser.add_argument("--chats", type=positive, help="only so many of its chats")
    args = parser.parse_args()
    history = next(islice(longmemeval.histories(args.file), args.history - 1, None))
    [question] = history.questions
    chats = [
        [Turn(line.speaker, line.text, id=line.id) for line in thread.lines]
        for thread in history.threads[: args.chats]
    ]
    with tempfile.TemporaryDirectory() as scratch:
        with (
            _warm_bank(Path(scratch, "one core"), _ONE_CORE) as confined,
            _warm_bank(Path(scratch, "default"), Config()) as bank,
        ):
            figures = _through_the_queue(chats, {"one core": confined, "default": bank})
            found = {hit.memory.source_id for hit in bank.user("ana").search(question.text, 10)}
            figures["evidence in the top 10"] = len(question.evidence & found) / len(
                question.evidence
            )
            figures |= _waiting_times(bank, chats)
        with _warm_bank(Path(scratch, "imported"), Config()) as bank:
            figures |= _imported(bank, chats, Path(scratch, "chats.json"))
    print_table("Writing", {"Fadewell": figures}, "{:,.2f}".format)


@contextmanager
def _warm_bank(folder: Path, config: Config) -> Iterator[MemoryBank]:
    """Its models are loaded. Chroma is not, so its import counts as queued work."""
    with MemoryBank(folder, config=config) as bank:
        bank.user("warm-up").add_turns(_WARM_UP)
        bank.user("warm-up").context("What should I cook?")
        yield bank


def _through_the_queue(chats: list[Chat], banks: dict[str, MemoryBank]) -> dict[str, float]:
    """Embedding, on one core, and the banks take turns, so that noise touches all alike."""
    encoder = Encoder(_ONE_CORE.embedding, None)
    encoder.query("warm-up")
    spent: Counter[str] = Counter()
    for number, chat in enumerate(chats):
        chunks = [turn.text[slice(*span)] for turn in chat for span in chunk_spans(turn.text)]
        spent["embedding"] += _milliseconds(encoder.passages, chunks)
        for name, bank in banks.items():
            spent[name] += _milliseconds(_store, bank, chat, str(number))
    return {
        "text, kB": _kilobytes(chats),
        **{f"{name}, kB/s": _kilobytes(chats) / ms * 1_000 for name, ms in spent.items()},
        **{f"{name}, over embedding": spent[name] / spent["embedding"] for name in banks},
    }


def _store(bank: MemoryBank, chat: Chat, thread: str) -> None:
    for start in range(0, len(chat), 2):
        bank.user("ana").add_turns(chat[start : start + 2], thread, wait=False)
        bank.flush()


def _waiting_times(bank: MemoryBank, chats: list[Chat]) -> dict[str, float]:
    """How long storing a reply of about 500 tokens takes, and a search, with the queue idle."""
    ana = bank.user("ana")
    exchanges = [
        (question, reply)
        for chat in chats
        for question, reply in zip(chat[::2], chat[1::2], strict=False)
        if bank.count_tokens(reply.text) in _REPLY_TOKENS
    ]
    searches, writes = [], []
    for question, reply in exchanges[:40]:
        searches.append(_milliseconds(ana.search, question.text[-80:]))
        writes.append(_milliseconds(ana.add_turns, [reply], "again", wait=False))
        bank.flush()
    return {
        "search p50, ms": median(searches),
        "add_turns(wait=False) p50, ms": median(writes),
        "that over a search": median(writes) / median(searches),
    }


def _imported(bank: MemoryBank, chats: list[Chat], file: Path) -> dict[str, float]:
    messages = [
        {"thread": str(number), "role": turn.speaker, "content": turn.text}
        for number, chat in enumerate(chats)
        for turn in chat
    ]
    file.write_text(json.dumps(messages))
    wall, cpu = time.perf_counter(), time.process_time()
    bank.import_file(file, "ana")
    bank.flush()
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    return {"import, kB/s": _kilobytes(chats) / wall, "cores busy in the import": cpu / wall}


def _milliseconds(call: Callable[..., object], *arguments: object, **options: object) -> float:
    start = time.perf_counter()
    call(*arguments, **options)
    return (time.perf_counter() - start) * 1_000


def _kilobytes(chats: list[Chat]) -> float:
    return sum(len(turn.text.encode()) for chat in chats for turn in chat) / 1_000


if __name__ == "__main__":
    main()
