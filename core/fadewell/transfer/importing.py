"""Importing a file: tell its format, check all of it, and only then store it."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import NamedTuple

from fadewell import checks
from fadewell.errors import InvalidInputError
from fadewell.operation import BankParts
from fadewell.storage.ledger import ScopeName
from fadewell.transfer import restoring
from fadewell.transfer.archive import is_export
from fadewell.transfer.decoding import Fault, TextFile, open_text
from fadewell.transfer.formats.content import Content
from fadewell.transfer.formats.json_files import read_json
from fadewell.transfer.formats.moments import DateOrder
from fadewell.transfer.formats.prose import read_markdown, read_text
from fadewell.transfer.formats.tables import read_table
from fadewell.transfer.job import Job
from fadewell.transfer.report import ImportReport
from fadewell.transfer.storing import check_content, store_content
from fadewell.upkeep.reindexing import Progress

MAX_FILE_BYTES = 1_000_000_000  # Such a file is held in memory.
MAX_EXPORT_BYTES = 50_000_000_000  # An export is streamed.


class Format(StrEnum):
    EXPORT = "export"
    JSON = "json"
    CSV = "csv"
    MARKDOWN = "markdown"
    TEXT = "text"


_SUFFIXES = {
    **dict.fromkeys([".json", ".jsonl", ".ndjson"], Format.JSON),
    **dict.fromkeys([".csv", ".tsv", ".tab"], Format.CSV),
    **dict.fromkeys([".md", ".markdown"], Format.MARKDOWN),
    **dict.fromkeys([".txt", ".text", ""], Format.TEXT),
}
_FENCE = re.compile(r"(\s*)```\w*")
_JSON_START = re.compile(r'\s*(\[\s*)?\{\s*"')


class Source(NamedTuple):
    """A file, and what the caller knows about it."""

    path: Path
    format: str | None
    encoding: str | None
    date_order: str | None


def import_file(
    parts: BankParts,
    moment: datetime,
    source: Source,
    user_id: str | None,
    namespace: str | None,
    progress: Progress | None,
) -> ImportReport:
    path, format, encoding, date_order = source
    user_id = None if user_id is None else checks.name(user_id, "The user id")
    namespace = None if namespace is None else checks.name(namespace, "namespace")
    stated = None if format is None else Format(checks.choice(format, Format, "format"))
    order = None if date_order is None else checks.choice(date_order, DateOrder, "date_order")
    with _checking(path):
        _check_size(path)
        file = open_text(path, encoding)
        found = Format.EXPORT if is_export(file) else stated or _format(file)
        report = ImportReport(found.value, file.encoding)
        store = _check(Job(parts, moment, user_id, namespace, report, progress), file, order)
    store()
    return report


def _check(job: Job, file: TextFile, order: str | None) -> Callable[[], None]:
    """Read and check the whole file, and return the step that stores it."""
    if job.report.format == Format.EXPORT:
        outlines = restoring.outline_export(file)
        restoring.check_destination(outlines, job.user_id, job.namespace)
        return partial(restoring.restore, job, file, outlines)
    if job.user_id is None:
        raise InvalidInputError("only an export says whose memories it holds. Name a user.")
    call = job.operation(ScopeName(job.user_id, job.namespace or "default"))
    content = check_content(call, _read(file, Format(job.report.format), order))
    return partial(store_content, job, call, content)


@contextmanager
def _checking(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InvalidInputError(f"Cannot read {path}: {error.strerror}.") from error
    except InvalidInputError as error:
        joint = "," if isinstance(error, Fault) else ":"
        raise InvalidInputError(f"{path}{joint} {error} Nothing was imported.") from None


def _check_size(path: Path) -> None:
    size = path.stat().st_size
    if not path.is_file():
        raise InvalidInputError("this is not a file. Import the files in a folder one by one.")
    limit = MAX_EXPORT_BYTES if is_export(TextFile(path, "latin-1")) else MAX_FILE_BYTES
    if size > limit:
        raise InvalidInputError(f"it has {size:,} bytes, and the limit is {limit:,}. Split it.")


def _format(file: TextFile) -> Format:
    named = _SUFFIXES.get(file.path.suffix.lower())
    if named in (None, Format.TEXT) and _JSON_START.match(file.head()):
        return Format.JSON
    if named is None:
        raise InvalidInputError(
            f"its name does not tell its format. Pass a format: {', '.join(Format)}."
        )
    return named


def _read(file: TextFile, format: Format, order: str | None) -> Content:
    text = file.read()
    if "\0" in text:
        raise Fault(text.count("\n", 0, text.index("\0")) + 1, "this is binary data, not text.")
    if format is Format.JSON:
        return read_json(_unfenced(text), order)
    if format is Format.CSV:
        return read_table(_unfenced(text), order)
    return read_markdown(text) if format is Format.MARKDOWN else read_text(text)


def _unfenced(text: str) -> str:
    """Data copied from a chat often comes in a code fence. Its lines keep their numbers."""
    opening = _FENCE.match(text)
    if opening and (closed := text.rstrip()).endswith("\n```"):
        return opening[1] + closed[opening.end() : -3]
    return text
