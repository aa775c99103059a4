"""Importing a file, a folder or a zip: tell its format, check all of it, and only then store it."""

import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import NamedTuple

from fadewell.calls import checks
from fadewell.calls.operation import BankParts
from fadewell.config import Config
from fadewell.errors import InvalidInputError
from fadewell.runtime.zones import Calendar
from fadewell.storage.ledger import ScopeName
from fadewell.transfer import restoring
from fadewell.transfer.checking import ImportReader
from fadewell.transfer.decoding import in_file, known_encoding
from fadewell.transfer.detecting import EXPORT, FORMATS, ChosenFiles, NothingFound, select
from fadewell.transfer.files import ZIP_ERRORS, Files
from fadewell.transfer.formats.moments import DateOrder
from fadewell.transfer.job import ImportRequest, Job
from fadewell.transfer.listing import Found, in_export, in_files
from fadewell.transfer.report import ImportReport
from fadewell.transfer.storing import store
from fadewell.transfer.surveying import survey, survey_export
from fadewell.transfer.updating import end_emptied
from fadewell.upkeep.reindexing import Progress

BULK_FROM = 10_000  # Messages and notes. The index of so many would share memory with the models.
_REINDEX = "Run `fadewell reindex` next, or the first search or write will take that time."


class _Checked(NamedTuple):
    report: ImportReport
    store: Callable[[Job], None]
    found: Iterator[Found]  # Like `store`, it reads the files again, and only when it is used.


def import_path(
    parts: BankParts, moment: datetime, request: ImportRequest, progress: Progress | None
) -> ImportReport:
    with ExitStack() as stack:
        try:
            report, store, _ = _check(stack, parts.config, moment, request, sample=False)
        except NothingFound as error:
            if ended := _end_emptied(parts, moment, request, error.selection):
                return ImportReport("", "", ended=ended)
            raise
        if report.found >= BULK_FROM and report.format != EXPORT.name:
            stack.enter_context(parts.index.bulk_load())
            report.warnings.append(_REINDEX)
        store(Job(parts, moment, request.user_id, request.namespace, report, progress))
    return report


def dry_run(config: Config, moment: datetime, request: ImportRequest) -> ImportReport:
    """What an import would find. It needs no store and no model."""
    with ExitStack() as stack:
        return _check(stack, config, moment, request, sample=True).report


def read_path(
    config: Config, moment: datetime, request: ImportRequest
) -> tuple[ImportReport, list[Found]]:
    """As a dry run, with all the messages and notes."""
    with ExitStack() as stack:
        checked = _check(stack, config, moment, request, sample=False)
        return checked.report, list(checked.found)


def _check(
    stack: ExitStack, config: Config, moment: datetime, request: ImportRequest, *, sample: bool
) -> _Checked:
    """Read and check everything."""
    _check_options(request)
    path, user_id = Path(os.path.abspath(request.path)), request.user_id  # noqa: PTH100
    with _explaining(request.path):
        listing = Files(stack, known_encoding(request.encoding) if request.encoding else None)
        selection = select(path, listing, FORMATS.get(request.format or ""))
        formats = dict.fromkeys(format.name for _, format in selection.chosen)
        report = ImportReport(", ".join(formats), "", warnings=list(selection.warnings))
        file, format = selection.chosen[0]
        if format is EXPORT:
            outlines = restoring.outline_export(file)
            restoring.check_destination(outlines, user_id, request.namespace)
            survey_export(file, report, user_id, sample)
            report.encoding = file.encoding
            restore = partial(restoring.restore, file=file, outlines=outlines)
            return _Checked(report, restore, in_export(file, user_id))
        zone = Calendar.of(moment, config.zone).zone
        reader = ImportReader(selection, request, zone, config.writing.mask_secrets)
        user_for = survey(reader, report, sample)
        read = (file for file, _ in selection.chosen if file.was_read)
        report.encoding = ", ".join(dict.fromkeys(file.encoding for file in read))
        report.left_out = [selection.label(f) for f in [*reader.refused, *selection.left_out]]
        storing = partial(store, reader=reader, user_for=user_for)
        return _Checked(report, storing, in_files(reader, user_for))


def _end_emptied(
    parts: BankParts, moment: datetime, request: ImportRequest, selection: ChosenFiles
) -> int:
    if not (user := request.user_id or request.default_user):
        return 0
    job = Job(parts, moment, user, request.namespace, ImportReport("", ""), None)
    return end_emptied(job.operation(ScopeName(user, request.namespace or "default")), selection)


def _check_options(request: ImportRequest) -> None:
    names = {"The user id": request.user_id, "namespace": request.namespace, "me": request.me}
    for what, name in (names | {"The default user id": request.default_user}).items():
        if name is not None:
            checks.name(name, what)
    if request.date_order is not None:
        checks.choice(request.date_order, DateOrder, "date_order")
    if request.format not in (None, *FORMATS):
        raise InvalidInputError(
            f"Unknown format {request.format!r}. Use one of: {', '.join(FORMATS)}."
        )


@contextmanager
def _explaining(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InvalidInputError(
            f"Cannot read {error.filename or path}: {error.strerror}."
        ) from error
    except ZIP_ERRORS as error:
        raise InvalidInputError(
            f"{path}: this zip is damaged or cut short ({error}). Unpack it, or download it again. "
            "Nothing was imported."
        ) from None
    except InvalidInputError as error:
        message = f"{in_file(path, error)} Nothing was imported."
        if isinstance(error, NothingFound):
            raise NothingFound(message, error.selection) from None
        raise InvalidInputError(message) from None
