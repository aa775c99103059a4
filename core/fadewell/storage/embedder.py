"""Which embedding model a store's vectors come from, and the change to another."""

from fadewell.errors import ModelError
from fadewell.models.embedding.base import Vectors
from fadewell.models.embedding.encoder import Encoder
from fadewell.storage.database import Connection, Mode
from fadewell.storage.ledger import Ledger
from fadewell.storage.migrations.format_1.embedder import oldest_passage
from fadewell.storage.tables.scopes import Store, mark_unindexed, read_store
from fadewell.text.questions import with_question

_PAGE = 256
_RECORD = "UPDATE store SET embedder = ?, fingerprint = ?, width = ?, baseline = ?"
_PENDING = "FROM passages WHERE seq > (SELECT reembedded FROM store)"
_REINDEX = "To convert it, run `fadewell reindex` or bank.reindex()."


class StoreEmbedder:
    """Vectors from two models cannot be compared, even when they are equally wide."""

    def __init__(self, ledger: Ledger, encoder: Encoder) -> None:
        self._ledger = ledger
        self._encoder = encoder
        encoder.suit_store(ledger.store().embedder)

    def check(self, store: Store, vectors: Vectors | None = None) -> None:
        if store.reembedded is not None:
            raise ModelError(f"A reindex of this store is running or was interrupted. {_REINDEX}")
        fits = vectors is None or vectors.shape[-1] == store.width
        if store.embedder is not None and not (fits and self._is_recorded(store)):
            raise self._other_model(store)

    def settle(self, as_read: Store | None = None) -> None:
        """Before a write, and outside any transaction: check the model, or else record it."""
        self.check(store := as_read or self._ledger.store())
        if store.fingerprint is None:
            if self._has_changed(store):
                raise self._other_model(store)
            identity = self._identity()
            with self._ledger.database.transaction(Mode.WRITE) as db:
                db.run(f"{_RECORD} WHERE fingerprint IS NULL", *identity)

    def begin_reindex(self) -> bool:
        """Says whether there are passages to embed again, for this run or an interrupted one."""
        self._encoder.use_best_prefixes()
        if not self._has_changed(store := self._ledger.store()):
            return store.reembedded is not None
        identity = self._identity()
        with self._ledger.whole_store() as db:
            db.run(f"{_RECORD}, reembedded = 0", *identity)
        return True

    def count_pending(self) -> int:
        with self._ledger.database.transaction(Mode.READ) as db:
            return int(db.run(f"SELECT count(*) {_PENDING}")[0][0])

    def embed_a_page(self) -> int:
        """Give the next pending passages new vectors, and count them."""
        with self._ledger.database.transaction(Mode.READ) as db:
            page = db.run(f"SELECT seq, memory, start, stop {_PENDING} ORDER BY seq LIMIT {_PAGE}")
            owners = [memory for _, memory, _, _ in page]
            sql = "SELECT seq, text, CASE WHEN type = 'profile' THEN question END FROM memories"
            texts = {seq: rest for seq, *rest in db.run(f"{sql} WHERE seq IN ?", owners)}
        if not page:
            return 0
        passages = {
            seq: with_question(texts[memory][0][start:stop], texts[memory][1])
            for seq, memory, start, stop in page
        }
        vectors, last = self._encoder.passages(list(passages.values())), max(passages)
        with self._ledger.whole_store() as db:
            self._check_no_rival(db)
            for seq, vector in zip(passages, vectors, strict=True):
                db.run("UPDATE passages SET vector = ? WHERE seq = ?", vector, seq)
            db.run("UPDATE store SET reembedded = ? WHERE reembedded < ?", last, last)
        return len(passages)

    def end_reindex(self) -> None:
        """The new generation makes every process drop its copy of the vectors."""
        with self._ledger.whole_store() as db:
            self._check_no_rival(db)
            db.run("UPDATE store SET reembedded = NULL, generation = generation + 1")
            mark_unindexed(db)

    def _identity(self) -> tuple[str, str, int, float]:
        return self._encoder.name, self._encoder.fingerprint(), *self._encoder.measure()

    def _has_changed(self, store: Store) -> bool:
        if store.embedder is None:
            return False
        if store.fingerprint is not None or store.embedder != self._encoder.name:
            return not self._is_recorded(store)
        if (oldest := oldest_passage(self._ledger.database)) is None:
            return len(self._encoder.query("width")) != store.width
        return not self._encoder.made(oldest[1], oldest[0], store.baseline)

    def _is_recorded(self, store: Store) -> bool:
        return store.embedder == self._encoder.name and (
            store.fingerprint is None
            or self._encoder.has_fingerprint(store.fingerprint, store.baseline)
        )

    def _check_no_rival(self, db: Connection) -> None:
        """Two reindexes to different models must not mix their vectors."""
        if (current := read_store(db).embedder) not in (None, self._encoder.name):
            raise ModelError(
                f"Another process has begun to reindex this store with {current}. Let it finish."
            )

    def _other_model(self, store: Store) -> ModelError:
        name = self._encoder.name
        other = "another model of that name" if store.embedder == name else name
        return ModelError(
            f"This store was written with the embedding model {store.embedder} "
            f"({store.width} wide), but is opened with {other}. {_REINDEX}"
        )
