"""One import: where it goes, and how far it has come."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from fadewell.calls.operation import BankParts, Operation
from fadewell.records import Action, Saved
from fadewell.runtime.zones import Calendar
from fadewell.storage.ledger import ScopeName
from fadewell.transfer.report import ImportReport
from fadewell.upkeep.reindexing import Progress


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
        return Operation(self.parts, name, self.moment, calendar=calendar)

    def count(self, added: int, unchanged: int) -> None:
        self.report.added += added
        self.report.unchanged += unchanged
        if self.progress:
            self.progress(self.report.added + self.report.unchanged, self.total)

    def count_saved(self, saved: Sequence[Saved]) -> None:
        known = sum(one.action in (Action.UNCHANGED, Action.REINFORCED) for one in saved)
        self.count(len(saved) - known, known)
