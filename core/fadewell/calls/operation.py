"""The parts of an open bank, and one operation's view of them."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from fadewell.config import Config
from fadewell.errors import InvalidInputError, StorageError
from fadewell.fading.traces import Fading
from fadewell.models.embedding.encoder import Encoder
from fadewell.models.embedding.transformers import CrossEncoder
from fadewell.models.llm.client import Llm
from fadewell.reading.reader import Reader
from fadewell.runtime.clock import DAY
from fadewell.runtime.lazy import Lazy
from fadewell.runtime.zones import Calendar, offset_of, wall_seconds
from fadewell.storage.database import Mode
from fadewell.storage.embedder import StoreEmbedder
from fadewell.storage.ledger import Ledger, ScopeName, Tables
from fadewell.storage.row import Row, Via
from fadewell.storage.tables.scopes import Scope
from fadewell.storage.task_names import ERASE_DUE
from fadewell.storage.vectors.index import VectorIndex
from fadewell.text.tokens import TokenCounter

if TYPE_CHECKING:
    from fadewell.recall.search.ranker import Ranker

AS_STORED = Calendar(UTC)  # Leaves each time in the zone that it was stored with.


@dataclass(frozen=True)
class BankParts:
    config: Config
    ledger: Ledger
    index: VectorIndex
    encoder: Encoder
    embedder: StoreEmbedder
    reader: Reader
    ranker: "Ranker"
    counter: Lazy[TokenCounter]
    reranker: Lazy[CrossEncoder] | None
    llm: Llm | None


@dataclass(frozen=True)
class Operation:
    """One scope at one moment: what every step of a public method or a job works with."""

    parts: BankParts
    name: ScopeName
    moment: datetime  # In the user's zone.
    preview: bool = False  # The moment lies ahead, so nothing may be written.
    calendar: Calendar = AS_STORED
    shared: tuple[ScopeName, ...] = ()  # Other scopes that this user may read.
    shared_from: str | None = None  # This scope's label, when it is shared with another user.
    began_with: Scope | None = None  # The scope at the start, by which a write notices an erase.
    via: Via | None = None

    @property
    def config(self) -> Config:
        return self.parts.config

    @property
    def now(self) -> float:
        return self.moment.timestamp()

    @property
    def day_number(self) -> int:
        """The user's day, counted from 1970."""
        return int(wall_seconds(self.moment) // DAY)

    def read(self) -> AbstractContextManager[Tables]:
        return self.parts.ledger.open(self.name, Mode.READ, view=self._as_seen)

    def maintain(self, mode: Mode = Mode.TOUCH) -> AbstractContextManager[Tables]:
        """A write that is no sign of the user's activity."""
        self.check_writable()
        return self.parts.ledger.open(self.name, mode)

    @contextmanager
    def write(self) -> Iterator[Tables]:
        self.check_writable()
        with self.parts.ledger.open(self.name, Mode.WRITE, create_at=self.now) as tables:
            if self.began_with and tables.scope.was_erased_since(self.began_with):
                raise StorageError("The user was erased during this write, so it was not stored.")
            self.mark_active(tables)
            yield tables

    def check_writable(self) -> None:
        if self.shared_from is not None:
            raise InvalidInputError(
                f"That memory is shared from {self.shared_from!r}, and is read-only here. "
                "Only its owner can change or forget it."
            )
        if self.preview:
            raise InvalidInputError("A view from later() is read-only. Write through the original.")

    def mark_active(self, tables: Tables) -> None:
        if tables.scope.active_day != self.day_number:
            tables.counters.mark_active(self.day_number)
            if self.config.privacy.keep_days:  # The user may never come back.
                tables.jobs.add_for_store(ERASE_DUE, str(tables.scope.seq), delay=DAY)

    def fading(self, tables: Tables) -> Fading:
        by_activity = self.config.forgetting.active_days_only
        active_days = tables.counters.active_days() if by_activity else None
        return Fading(self.config, self.now, active_days, self.moment.tzinfo or UTC)

    def _as_seen(self, row: Row) -> Row:
        """A row as its reader sees it: on their own days, and marked if it is not their own."""
        offset = offset_of(self.calendar.local(row.moment))
        if offset == row.utc_offset and self.shared_from is None:
            return row
        return row._replace(utc_offset=offset, shared_from=self.shared_from)
