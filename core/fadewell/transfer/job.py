"""One import: what was asked for, and how far it has come."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from fadewell.calls.operation import BankParts, Operation
from fadewell.records import Action, Saved
from fadewell.runtime.zones import Calendar
from fadewell.storage.ledger import ScopeName
from fadewell.storage.row import Via
from fadewell.transfer.report import ImportReport
from fadewell.upkeep.reindexing import Progress


class ImportRequest(NamedTuple):
    """A path, and what the caller knows about it."""

    path: Path
    user_id: str | None = None
    namespace: str | None = None
    format: str | None = None
    encoding: str | None = None
    date_order: str | None = None
    me: str | None = None
    default_user: str | None = None  # For files that name no user.


@dataclass
class Job:
    parts: BankParts
    moment: datetime
    user_id: str | None
    namespace: str | None
    report: ImportReport
    progress: Progress | None
    total: int = 0

    def operation(self, name: ScopeName) -> Operation:
        calendar = Calendar.of(self.moment, self.parts.config.zone)
        return Operation(self.parts, name, self.moment, calendar=calendar, via=Via.IMPORT)

    def count(self, added: int, unchanged: int) -> None:
        self.report.added += added
        self.report.unchanged += unchanged
        if self.progress:
            self.progress(self.report.added + self.report.unchanged, self.total)

    def count_saved(self, saved: Sequence[Saved]) -> None:
        known = sum(one.action in (Action.UNCHANGED, Action.REINFORCED) for one in saved)
        dropped = sum(one.action is Action.NOT_KEPT for one in saved)
        self.report.skipped += dropped
        self.count(len(saved) - known - dropped, known)
