"""The parts of an open bank, and one call's view of them."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from datetime import datetime

from fadewell.clock import DAY
from fadewell.config import Config
from fadewell.embedding.base import Vectors
from fadewell.embedding.encoder import Encoder
from fadewell.embedding.transformers import CrossEncoder
from fadewell.errors import InvalidInputError, ModelError
from fadewell.forgetting.fading import Fading
from fadewell.lazy import Lazy
from fadewell.storage.database import Mode
from fadewell.storage.ledger import Ledger, ScopeName, Tables
from fadewell.storage.tables.scopes import Store
from fadewell.storage.vectors.index import VectorIndex
from fadewell.text.reader import Reader
from fadewell.text.tokens import TokenCounter


@dataclass(frozen=True)
class BankParts:
    config: Config
    ledger: Ledger
    index: VectorIndex
    encoder: Encoder
    reader: Reader
    counter: Lazy[TokenCounter]
    reranker: Lazy[CrossEncoder] | None

    def check_embedder(self, store: Store, vectors: Vectors | None = None) -> None:
        """Vectors from two models cannot be compared, even when they are equally wide."""
        fits = vectors is None or vectors.shape[-1] == store.width
        if store.reembedded is not None:
            problem = "A reindex of this store is running or was interrupted"
        elif store.embedder is not None and (store.embedder != self.encoder.name or not fits):
            problem = (
                f"This store was written with the embedding model {store.embedder} "
                f"({store.width} wide), but is opened with {self.encoder.name}"
            )
        else:
            return
        raise ModelError(f"{problem}. To convert it, run `fadewell reindex` or bank.reindex().")


@dataclass(frozen=True)
class Operation:
    """One scope at one moment: what every step of a public method works with."""

    parts: BankParts
    name: ScopeName
    moment: datetime
    preview: bool = False  # The moment lies ahead, so nothing may be written.

    @property
    def config(self) -> Config:
        return self.parts.config

    @property
    def now(self) -> float:
        return self.moment.timestamp()

    def read(self) -> AbstractContextManager[Tables]:
        return self.parts.ledger.open(self.name, Mode.READ)

    def maintain(self, mode: Mode = Mode.TOUCH) -> AbstractContextManager[Tables]:
        """A write that is no sign of the user's activity."""
        self.check_writable()
        return self.parts.ledger.open(self.name, mode)

    @contextmanager
    def write(self) -> Iterator[Tables]:
        self.check_writable()
        with self.parts.ledger.open(self.name, Mode.WRITE, create_at=self.now) as tables:
            self.mark_active(tables)
            yield tables

    def check_writable(self) -> None:
        if self.preview:
            raise InvalidInputError("A view from later() is read-only. Write through the original.")

    def mark_active(self, tables: Tables) -> None:
        if tables.scope.active_day != (today := int(self.now // DAY)):
            tables.counters.mark_active(today)

    def fading(self, tables: Tables) -> Fading:
        by_activity = self.config.forgetting.active_days_only
        return Fading(self.config, self.now, tables.counters.active_days() if by_activity else None)
