"""A memory bank: one store, for any number of users."""

import os
from collections.abc import Iterable
from contextlib import ExitStack
from datetime import datetime, tzinfo
from pathlib import Path
from typing import Self

from fadewell.calls import checks
from fadewell.calls.operation import BankParts, Operation
from fadewell.config import Config, ConfigSource, default_location, load_config
from fadewell.errors import InvalidInputError
from fadewell.models.embedding.base import Embedder, LlamaIndexEmbedder
from fadewell.models.embedding.encoder import Encoder
from fadewell.models.embedding.transformers import CrossEncoder
from fadewell.models.llm.client import open_llm
from fadewell.privacy.screening import check_topics
from fadewell.reading.reader import Reader
from fadewell.reading.topics import check_names
from fadewell.reading.trained import TrainedReader
from fadewell.recall.search.ranker import LinearRanker, Ranker
from fadewell.records import UpkeepReport
from fadewell.runtime.clock import Clock, aware, system_clock
from fadewell.runtime.lazy import Lazy
from fadewell.runtime.location import is_address, is_postgres, without_password
from fadewell.runtime.paths import file_path
from fadewell.runtime.threaded import threaded
from fadewell.runtime.zones import Calendar, time_zone
from fadewell.storage.embedder import StoreEmbedder
from fadewell.storage.ledger import ScopeName
from fadewell.storage.opening import open_storage
from fadewell.storage.vectors.store import VectorStore
from fadewell.text.tokens import TokenCounter, load_counter
from fadewell.transfer import exporting
from fadewell.transfer.job import ImportRequest
from fadewell.transfer.report import ImportReport
from fadewell.upkeep import health, warming
from fadewell.upkeep.consolidation import consolidate
from fadewell.upkeep.graph_feed import GraphFeed, queue_rebuild
from fadewell.upkeep.queue import Queue
from fadewell.upkeep.reindexing import Progress, reindex
from fadewell.upkeep.tasks import queue_rereads, tasks_for
from fadewell.user import UserMemory


class MemoryBank:
    """Opens a folder or a `postgresql://` URL, and creates the store if it is new.

    Models load on first use. One bank serves any number of threads.
    """

    def __init__(
        self,
        location: str | os.PathLike[str] | None = None,
        clock: Clock | None = None,
        config: ConfigSource = None,
        *,
        embedder: Embedder | LlamaIndexEmbedder | None = None,
        token_counter: TokenCounter | None = None,
        reader: Reader | None = None,
        vector_store: VectorStore | None = None,
        llm: object = None,
        ranker: Ranker | None = None,
    ) -> None:
        if not (clock is None or callable(clock)):
            raise InvalidInputError("clock must be a function that returns a datetime.")
        place = _place(location)
        self.folder = place if isinstance(place, Path) else None
        self.location = str(place) if isinstance(place, Path) else without_password(place)
        settings = load_config(config, self.folder, has_own_llm=llm is not None)
        check_names(settings.topics)
        check_topics(settings)
        encoder = Encoder(settings.embedding, embedder)
        client = open_llm(settings, llm)
        reranker = settings.search.reranker
        self._graph = GraphFeed(settings.graph)
        ledger, index = open_storage(place, settings.storage, vector_store)
        self._clock = clock or system_clock
        self._parts = BankParts(
            config=settings,
            ledger=ledger,
            index=index,
            encoder=encoder,
            embedder=StoreEmbedder(ledger, encoder),
            reader=reader or TrainedReader(settings, encoder),
            ranker=ranker or LinearRanker().without(*settings.search.without),
            counter=Lazy(lambda: token_counter or load_counter(settings.context.tokenizer)),
            reranker=Lazy(lambda: CrossEncoder(reranker)) if reranker else None,
            llm=client,
        )
        tasks = tasks_for(self._parts) | self._graph.attach(ledger)
        self._queue = Queue(self._parts, self._clock, tasks)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    @property
    def config(self) -> Config:
        return self._parts.config

    def user(
        self,
        user_id: str,
        namespace: str = "default",
        *,
        zone: str | tzinfo | None = None,
        shared: Iterable[UserMemory] = (),
    ) -> UserMemory:
        """One user's memory. Nothing is reconciled across users or namespaces.

        `zone`, such as "Asia/Tokyo", is where the user's days start and end. Searches and
        contexts also read the `shared` scopes, such as `[bank.user("team")]`, and no others.
        """
        name = ScopeName(checks.name(user_id, "The user id"), checks.name(namespace, "namespace"))
        if zone is not None:
            time_zone(zone)
        memory = UserMemory(self, self._parts, self._queue, name, self._clock, zone=zone)
        return memory.with_shared(shared)

    def users(self) -> list[UserMemory]:
        """Every user and namespace that has been written to."""
        return [self.user(*name) for name in self._parts.ledger.scopes().values()]

    def now(self) -> datetime:
        """The time on this bank's clock, in the config's zone if it names one."""
        now = aware(self._clock(), "The clock's time")
        return now.astimezone(Calendar.of(now, self.config.zone).zone)

    def count_tokens(self, text: str) -> int:
        """The tokens in a text, counted as budgets count them."""
        return self._parts.counter()(text)

    def warm(self) -> None:
        """Load the models now, so that a service's first request does not wait for them."""
        warming.warm(self._parts)
        self.user("warm-up").context(warming.SAMPLE, reinforce=False)

    def flush(self) -> None:
        """Wait for all queued work. A job that fails stays queued, and `check` names its cause."""
        self._queue.flush()

    def consolidate(
        self, *, dry_run: bool = False, progress: Progress | None = None
    ) -> UpkeepReport:
        """Prune, fold duplicates, backfill summaries and update the index, for all users."""
        if not dry_run:
            self.flush()
        report = UpkeepReport(dry_run=dry_run)
        scopes = self._parts.ledger.scopes().values()
        for done, name in enumerate(scopes, start=1):
            consolidate(op := Operation(self._parts, name, self.now()), report)
            if not dry_run:
                queue_rereads(op)
            if progress:
                progress(done, len(scopes))
        if not dry_run:
            self._parts.index.tidy()
            self._queue.flush(remote=False)
        return report

    def reindex(self, *, progress: Progress | None = None) -> int:
        """Rebuild the vector index, and the graph in Neo4j if there is one.

        After a change of model, it embeds the passages again, and counts them.
        """
        count = reindex(self._parts, progress)
        if queue_rebuild(self._parts.ledger):
            self.flush()
        return count

    def detach_graph(self) -> bool:
        """Stop keeping a graph in Neo4j, and say whether its nodes were deleted there.

        They are if this bank's `[graph]` settings are those that the copy was made with.
        """
        return self._graph.detach(self._parts.ledger)

    def check(self) -> list[str]:
        """What is wrong with the models, ledger, index and queue, each with its remedy."""
        return health.problems(self._parts, self._graph.problems)

    def backup(self, folder: str | os.PathLike[str]) -> None:
        """Copy the store, even while it is in use, into a new folder that opens as a bank."""
        health.back_up(self._parts, self.folder, file_path(folder))

    def export(
        self,
        path: str | os.PathLike[str],
        user_id: str | None = None,
        namespace: str | None = None,
        progress: Progress | None = None,
    ) -> int:
        """Write everything, or one user's part, as JSON Lines. Returns how many memories."""
        return exporting.export(self._parts.ledger, file_path(path), user_id, namespace, progress)

    def import_file(
        self,
        path: str | os.PathLike[str],
        user_id: str | None = None,
        namespace: str | None = None,
        *,
        format: str | None = None,
        encoding: str | None = None,
        date_order: str | None = None,
        me: str | None = None,
        default_user: str | None = None,
        dry_run: bool = False,
        progress: Progress | None = None,
    ) -> ImportReport:
        """Add exports, chat logs or notes from a file, folder or zip. A rerun adds nothing.

        In a chat among people, `me` names the user. A file that names its users goes to them, and
        any other to `default_user`, unless `user_id` is given. A `dry_run` only says what it finds.
        """
        from fadewell.transfer import importing  # Its readers would slow every start.

        request = ImportRequest(
            file_path(path), user_id, namespace, format, encoding, date_order, me, default_user
        )
        if dry_run:
            return importing.dry_run(self.config, self.now(), request)
        return importing.import_path(self._parts, self.now(), request, progress)

    def close(self) -> None:
        """Finish the work that this bank has queued, and let go of the store."""
        with ExitStack() as afterwards:
            afterwards.callback(self._parts.ledger.database.close)
            afterwards.callback(self._parts.index.close)
            afterwards.callback(self._graph.close)
            self._queue.close()

    awarm = threaded(warm)
    aflush = threaded(flush)
    aconsolidate = threaded(consolidate)


def _place(location: object) -> Path | str:
    location = default_location() if location is None else location
    text = str(os.fspath(location)) if isinstance(location, str | os.PathLike) else ""
    if is_postgres(text):
        return text
    if not text or is_address(text):
        raise InvalidInputError(
            "The location must be a folder, a postgresql:// URL, or libpq's host=... dbname=... "
            "For a folder whose name looks like an address, give its full path."
        )
    return file_path(location).absolute()
