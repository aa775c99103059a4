"""Checking a store, and backing it up."""

import shutil
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from fadewell.calls.operation import BankParts
from fadewell.config import CONFIG_FILE
from fadewell.errors import FadewellError, InvalidInputError, StorageError
from fadewell.models.embedding.fingerprint import PROBE
from fadewell.storage.database import Mode
from fadewell.storage.files import PRIVATE
from fadewell.storage.task_names import REREAD, REVIEW


def problems(parts: BankParts, *further: Callable[[BankParts], list[str]]) -> list[str]:
    """Loading each model also downloads it."""
    checks: list[Callable[[BankParts], list[str]]] = [
        _embedder,
        _other_models,
        _ledger,
        _index,
        _queue,
        _old_readings,
        *further,
    ]
    found = []
    for check in checks:
        try:
            found += check(parts)
        except FadewellError as error:
            found.append(str(error))
    return found


def back_up(parts: BankParts, source: Path | None, folder: Path) -> None:
    """Chroma is left out, since the copy rebuilds it from its ledger."""
    try:
        if folder.exists() and any(folder.iterdir()):
            raise InvalidInputError(f"{folder} is not empty. Name a new folder for the backup.")
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        parts.ledger.database.back_up(folder)
        if source and (source / CONFIG_FILE).is_file():
            (folder / CONFIG_FILE).touch(mode=PRIVATE)
            shutil.copyfile(source / CONFIG_FILE, folder / CONFIG_FILE)
    except OSError as error:
        raise StorageError(f"Cannot write a backup to {folder}: {error}.") from error


def _embedder(parts: BankParts) -> list[str]:
    parts.embedder.check(parts.ledger.store(), parts.encoder.query(PROBE))
    if parts.encoder.lacks_prefixes:
        return [
            f"This store was written without the prefixes that {parts.encoder.name} expects. "
            "It works, and would search better after `fadewell reindex`."
        ]
    return []


def _other_models(parts: BankParts) -> list[str]:
    parts.counter()
    if parts.reranker:
        parts.reranker()
    return parts.reader.problems()


def _ledger(parts: BankParts) -> list[str]:
    damage = parts.ledger.database.problems()
    return [f"The ledger is damaged ({damage[0]}). Restore it from a backup."] if damage else []


def _queue(parts: BankParts) -> list[str]:
    failing = Counter((job.task, job.error) for job in parts.ledger.jobs(failing=True))
    return [
        f"{count} queued {task!r} job(s) failed, and will be tried again. The cause: {error}"
        for (task, error), count in failing.items()
    ]


def _old_readings(parts: BankParts) -> list[str]:
    """Those that are queued already are no problem."""
    count = 0
    for name in parts.ledger.scopes().values():
        with parts.ledger.open(name, Mode.READ) as tables:
            if not (tables.jobs.of(REVIEW) or tables.jobs.of(REREAD)):
                count += tables.memories.count_read_before(parts.reader.version)
    problem = (
        f"{count} memories were read by an older Fadewell, or before the spaCy model was "
        "installed or the multilingual one chosen. Upkeep reads them again; to do it now, run "
        "`fadewell consolidate`."
    )
    return [problem] if count else []


def _index(parts: BankParts) -> list[str]:
    for name in parts.ledger.scopes().values():
        with parts.ledger.open(name, Mode.READ) as tables:
            if not parts.index.is_whole(tables):
                return ["The vector index is incomplete. Run `fadewell reindex` to rebuild it."]
    return []
