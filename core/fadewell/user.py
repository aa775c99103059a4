"""One user's memory: the API that agents work with. Each method is a short list of steps."""

import os
from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from datetime import UTC, date, datetime, timedelta, tzinfo
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Unpack

from fadewell.calls import checks
from fadewell.calls.checks import Filters
from fadewell.calls.operation import BankParts, Operation
from fadewell.codebase import indexing, project
from fadewell.errors import InvalidInputError
from fadewell.inspection import counts, graph_files, network, timeline
from fadewell.inspection.endings import endings
from fadewell.inspection.withholdings import withholdings
from fadewell.privacy import erasure
from fadewell.projects import forgetting
from fadewell.recall import sharing
from fadewell.recall.context.building import build
from fadewell.recall.context.offers import Request, offer
from fadewell.recall.hits import find_hits
from fadewell.recall.keys import hits_by_key, id_of
from fadewell.recall.query.inflections import in_languages_of
from fadewell.recall.use import record_use
from fadewell.records import (
    Context,
    CurvePoint,
    Ending,
    HitList,
    Link,
    Memory,
    MemoryList,
    Note,
    Saved,
    State,
    Stats,
    Turn,
    Withholding,
)
from fadewell.runtime.clock import Clock, after, aware
from fadewell.runtime.threaded import threaded
from fadewell.runtime.zones import Calendar
from fadewell.storage.filters import Filter
from fadewell.storage.ledger import ScopeName
from fadewell.storage.row import Via, to_memories
from fadewell.text.containing import has_all_of
from fadewell.upkeep.queue import Queue
from fadewell.upkeep.reindexing import Progress
from fadewell.upkeep.tasks import begin
from fadewell.writing import editing
from fadewell.writing.notes import add_notes, find_document, remember
from fadewell.writing.replays import locate
from fadewell.writing.turns import add_turns

if TYPE_CHECKING:
    import networkx as nx

    from fadewell.bank import MemoryBank


class UserMemory:
    """The memories of one user in one namespace. Get one from `MemoryBank.user`."""

    def __init__(
        self,
        bank: "MemoryBank",
        parts: BankParts,
        queue: Queue,
        name: ScopeName,
        clock: Clock,
        days_ahead: float | None = None,
        *,
        zone: str | tzinfo | None = None,
    ) -> None:
        self.user_id, self.namespace = name
        self.bank = bank
        self.zone = zone
        self.shared: tuple[UserMemory, ...] = ()
        self._parts = parts
        self._queue = queue
        self._name = name
        self._clock = clock
        self._days_ahead = days_ahead
        self._via: Via | None = None

    def __repr__(self) -> str:
        return f"UserMemory({self.user_id!r}, namespace={self.namespace!r})"

    def remember(
        self,
        text: str,
        kind: str = "fact",
        priority: int = 5,
        tags: Sequence[str] | None = (),
        metadata: Mapping[str, Any] | None = None,
        at: datetime | None = None,
        pinned: bool = False,
        fades: bool = True,
        *,
        replaces: str | None = None,
        expires: datetime | date | None = None,
    ) -> Saved:
        """Store a fact. A repeat reinforces what is known, and a change supersedes it."""
        note = Note(text, kind, priority, tags or (), metadata, at, pinned, fades, expires=expires)
        replaces = None if replaces is None else self._own(replaces)
        return remember(self._for_writing(), note, replaces)

    def add_notes(self, notes: Iterable[Note], *, once: bool = False) -> list[Saved]:
        """Store many notes. With `once`, one that was ever added this way is passed over."""
        return add_notes(self._for_writing(), checks.batch(notes, Note), once=once)

    def add_turns(
        self, turns: Iterable[Turn], thread: str = "default", *, wait: bool = True
    ) -> list[Saved]:
        """Store what was said. A replay adds nothing, and system prompts are left out.

        With `wait=False` it returns once the text is on disk, and the analysis is queued.
        """
        wait = bool(checks.flag(wait, "wait"))
        said, thread = checks.batch(turns, Turn), checks.name(thread, "thread")
        return add_turns(self._for_writing(wait=wait), said, thread, wait=wait)

    def index_code(
        self, path: str | os.PathLike[str], progress: Progress | None = None
    ) -> indexing.IndexReport:
        """Remember the code base in a folder. A rerun updates only what changed or went."""
        return indexing.index_code(self._for_reading(), project.project_root(path), progress)

    def search(
        self,
        query: str,
        k: int = 5,
        reinforce: bool = True,
        exclude: Iterable[str] = (),
        *,
        min_score: float = 0.0,
        state: str | None = None,
        **filters: Unpack[Filters],
    ) -> HitList:
        """The `k` most relevant memories, or the one that a key names. Reinforces direct hits."""
        query, wanted = checks.query(query), self._wanted(filters, exclude, state)
        k, min_score = checks.whole(k, "k", 1), checks.number(min_score, "min_score")
        reinforce = reinforce and self._days_ahead is None
        op = self._for_searching(wanted, in_use=reinforce)
        if (named := hits_by_key(op, query, wanted, reinforce=reinforce)) is not None:
            return HitList(named)
        return HitList(find_hits(op, query, wanted, k, min_score, reinforce=reinforce))

    def context(
        self,
        query: str | None = None,
        budget: int = 1000,
        reinforce: bool = True,
        exclude: Iterable[str] = (),
        *,
        recent: Iterable[str | Turn] = (),
        known: Mapping[str, str] | None = None,
        include_ghosts: bool = True,
        pressure: float = 0.0,
        min_score: float = 0.0,
        **filters: Unpack[Filters],
    ) -> Context:
        """The most useful memories that fit in `budget` tokens, as one block for a prompt.

        `recent` is the turns before the query, oldest first. They give a follow-up its topic.
        `known` is the text that the prompt already has of some memories, by id. It is not repeated.
        """
        blank = query is None or (isinstance(query, str) and not query.strip())
        query, wanted = None if blank else checks.query(query), self._wanted(filters, exclude)
        budget, pressure = checks.whole(budget, "budget"), checks.number(pressure, "pressure")
        min_score, earlier = checks.number(min_score, "min_score"), checks.recent(recent)
        reinforce = reinforce and self._days_ahead is None
        request = Request(
            query, budget, wanted, earlier, checks.known(known), min_score, pressure, include_ghosts
        )
        op = self._for_searching(wanted, in_use=reinforce)
        with in_languages_of(scopes := [op, *sharing.scopes(op)]):
            own, *shared = [offer(scope, request) for scope in scopes]
            built = build(op, request, own, shared)
        if reinforce:
            record_use(op, own.scope, built.recalled, built.ghosted)
            sharing.record_personal_use(op, built.personal)
        return built.context

    def recall(self, key: str) -> Memory:
        """The whole memory behind a recall key or an id, reinforced unless it is shared."""
        op = self._holder(key)
        with op.read() as tables:
            row = tables.memories.get(id_of(key))
        if op.shared_from is None:
            record_use(op, tables.scope, [row], ())
        with op.read() as tables:
            return tables.memories.get(row.id).to_memory(op.fading(tables))

    def get(self, id: str) -> Memory:
        """One memory, with no side effects. Its text is whole, even if a part is withheld."""
        op = self._holder(id)
        with op.read() as tables:
            return tables.memories.get(id_of(id)).to_memory(op.fading(tables), for_owner=True)

    def find(self, key: str) -> Memory | None:
        """The note that was stored under a key, if any."""
        op = self._operation()
        with op.read() as tables:
            row = find_document(tables, checks.name(key, "key", checks.MAX_KEY_CHARS))
            return row.to_memory(op.fading(tables)) if row else None

    def locate(self, thread: str, turn_ids: Iterable[str]) -> dict[str, str | None]:
        """Memory ids by turn id. A forgotten turn gives None, and an unknown one is left out."""
        thread, ids = checks.name(thread, "thread"), checks.names(turn_ids, "turn_ids")
        with self._operation().read() as tables:
            return locate(tables, thread, ids)

    def memories(
        self,
        *,
        state: str | None = None,
        containing: str | None = None,
        limit: int | None = None,
        offset: int = 0,
        newest_first: bool = False,
        after: int | None = None,
        **filters: Unpack[Filters],
    ) -> MemoryList:
        """Memories in the order that they were stored. Superseded ones come only on request.

        `state="withheld"` gives all of which any words are withheld, with those words.
        `containing` keeps those that have each of its words, or a word that starts so.
        `after` is the `cursor` of the last page's last memory, which may since have gone.
        """
        state = None if state is None else checks.choice(state, State, "state")
        test = None if containing is None else has_all_of(checks.query(containing))
        wanted = self._wanted(filters)
        if after is not None:
            wanted = wanted.beyond(checks.whole(after, "after"), newest_first=newest_first)
        listing = wanted, state, checks.page(limit, offset)
        op = self._for_reading()
        with op.read() as tables:
            if test:
                rows = tables.memories.listed_if(test, *listing, newest_first=newest_first)
            else:
                rows = tables.memories.listed(*listing, newest_first=newest_first)
            shows_all = state == State.WITHHELD
            return MemoryList(to_memories(rows, op.fading(tables), for_owner=shows_all))

    def profile(self, speaker: str | None = None) -> MemoryList:
        """What the user, or another speaker, has told that still holds, newest first."""
        speaker = None if speaker is None else checks.name(speaker, "speaker")
        op = self._for_reading()
        with op.read() as tables:
            rows = tables.entries.of_speaker(speaker) if speaker else tables.entries.own()
            holding = (
                row for row in reversed(rows) if row.trace.pinned or not row.has_expired(op.now)
            )
            return MemoryList(to_memories(holding, op.fading(tables)))

    def endings(self, *, limit: int | None = None, offset: int = 0) -> list[Ending]:
        """What no longer holds, and the words that ended it. The latest comes first."""
        op, page = self._for_reading(), checks.page(limit, offset)
        with op.read() as tables:
            return endings(tables, op.fading(tables), page)

    def withholdings(self, *, limit: int | None = None, offset: int = 0) -> list[Withholding]:
        """What is withheld, why, and when it will be erased. The latest comes first."""
        op, page = self._for_reading(), checks.page(limit, offset)
        with op.read() as tables:
            return withholdings(op, tables, page)

    def update(
        self,
        id: str,
        text: str | None = None,
        *,
        if_revision: str | None = None,
        **changes: Unpack[editing.Changes],
    ) -> Memory:
        """Change a memory in place. Its earlier text stays in its history.

        Given the `revision` that the caller read, it is refused if the memory has changed since.
        """
        revision = checks.revision(if_revision)
        editing.update(self._for_reading(), self._own(id), text, changes, revision)
        return self.get(id)

    def history(self, id: str) -> MemoryList:
        """Every version of a memory, oldest first. An ended one carries its `reason`."""
        op = self._holder(id)
        with op.read() as tables:
            rows = timeline.chain(tables, tables.memories.get(id_of(id)))
            return MemoryList(to_memories(rows, op.fading(tables), for_owner=True))

    def restore(
        self,
        id: str,
        *,
        only: Literal["ended", "withheld"] | None = None,
        if_revision: str | None = None,
    ) -> Memory:
        """Undo a supersession or a withholding, bring back a wording, or wake a dormant memory.

        Of a memory with both ended and withheld words, `only` says which are to come back.
        """
        revision = checks.revision(if_revision)
        return self.get(editing.restore(self._for_reading(), self._own(id), only, revision))

    def forget(
        self,
        id: str,
        *more: str,
        wait: bool = True,
        keep_earlier: bool = False,
        if_revision: str | list[str] | None = None,
    ) -> int:
        """Delete memories for good, with their earlier versions. Returns how many were named.

        With `wait=False`, the rewrite that clears the last traces from the disk is queued.
        `keep_earlier` is for a memory that was wrong: what it superseded stays, and holds again.
        An entry takes its clause along: erased from its source or, if it was wrong, withheld there.
        `if_revision` is that of the first memory, as in `update`, or a list with that of each.
        """
        return erasure.forget_ids(
            self._operation(),
            [self._own(each) for each in (id, *more)],
            wait=bool(checks.flag(wait, "wait")),
            keep_earlier=bool(checks.flag(keep_earlier, "keep_earlier")),
            revisions=checks.revisions(if_revision),
        )

    def forget_about(self, description: str) -> MemoryList:
        """Withhold what matches a description, such as "my salary", wherever it was said.

        Returns the memories that have it. A clear match is erased after `privacy.grace_days`.
        """
        (op := self._for_reading()).check_writable()
        done, found = forgetting.forget_about(op, checks.query(description)), MemoryList()
        for scope in forgetting.reach_of(op):
            with scope.read() as tables:
                rows = sorted(tables.memories.with_ids(done.ids), key=lambda row: row.seq)
                found += to_memories(rows, scope.fading(tables), for_owner=True)
        return found

    def erase_withheld(self, *ids: str) -> int:
        """Erase the withheld words of these memories now, or of all. Counts the memories."""
        return erasure.erase_withheld_now(self._for_reading(), [*map(self._own, ids)])

    def forget_thread(self, thread: str) -> int:
        """Delete a conversation for good, and count its turns. A replay does not bring it back."""
        return forgetting.forget_thread(self._operation(), checks.name(thread, "thread"))

    def erase(self) -> int:
        """Delete this user from every namespace, and count the memories."""
        return erasure.erase(self._operation())

    def stats(self) -> Stats:
        op = self._for_reading()
        with op.read() as tables:
            return counts.stats(tables, op.fading(tables))

    def weakest(self, limit: int = 10) -> MemoryList:
        """The active memories that will fade next."""
        op = self._for_reading()
        with op.read() as tables:
            fading = op.fading(tables)
            rows = counts.weakest(tables, fading, checks.whole(limit, "limit"))
            return MemoryList(to_memories(rows, fading))

    def curve(self, id: str, days_ahead: float = 30) -> list[CurvePoint]:
        """A memory's strength so far, and from now on if nothing recalls it."""
        op, days_ahead = self._holder(id), checks.days(days_ahead)
        with op.read() as tables:
            return timeline.curve(tables.memories.get(id_of(id)), op.fading(tables), days_ahead)

    def links(self, id: str, *, distinct: bool = False) -> list[Link]:
        """A memory's edges in the graph, closest first. With `distinct`, one per neighbour."""
        op = self._holder(id)
        with op.read() as tables:
            found = network.links(tables, op.fading(tables), tables.memories.get(id_of(id)))
        return network.one_per_neighbour(found) if distinct else found

    def graph(self) -> "nx.MultiDiGraph":
        """All memories and entities, with edges that carry a `type`."""
        op = self._for_reading()
        with op.read() as tables:
            return network.whole_graph(tables, op.fading(tables))

    def export_graph(
        self, path: str | os.PathLike[str], format: Literal["graphml", "neo4j"] = "graphml"
    ) -> list[Path]:
        """Write a GraphML file, or a folder with the two CSV files of Neo4j's import."""
        return graph_files.write_graph(self.graph(), Path(path), format)

    def later(self, days: float) -> "UserMemory":
        """A read-only view of this memory some days from now, if nothing is recalled meanwhile."""
        ahead = checks.days(days) + (self._days_ahead or 0)
        view = copy(self)
        view._days_ahead = ahead
        return view

    def with_shared(self, scopes: Iterable["UserMemory"]) -> "UserMemory":
        """This memory, able to read more scopes of its bank. What they can read is not included."""
        given = checks.batch(scopes, UserMemory)
        if any(scope._parts is not self._parts for scope in given):
            raise InvalidInputError("A shared scope must come from the same MemoryBank object.")
        others = {s._name: s for s in [*self.shared, *given] if s._name != self._name}
        view = copy(self)
        view.shared = tuple(others.values())
        return view

    def for_model(self) -> "UserMemory":
        """This memory as a model's tools use it. For Fadewell's own, and not a stable name."""
        view = copy(self)
        view._via = Via.TOOL
        return view

    def operation(self, *, after_queue: bool = False, writing: bool = False) -> Operation:
        """This scope at this moment. For Fadewell's own adapters, and not a stable name."""
        if writing:
            return self._for_writing(wait=after_queue)
        return self._for_reading() if after_queue else self._operation()

    aremember = threaded(remember)
    aadd_notes = threaded(add_notes)
    aadd_turns = threaded(add_turns)
    asearch = threaded(search)
    acontext = threaded(context)
    arecall = threaded(recall)
    aget = threaded(get)
    amemories = threaded(memories)
    aendings = threaded(endings)
    awithholdings = threaded(withholdings)
    aprofile = threaded(profile)
    aupdate = threaded(update)
    ahistory = threaded(history)
    arestore = threaded(restore)
    aforget = threaded(forget)
    aforget_about = threaded(forget_about)
    aerase_withheld = threaded(erase_withheld)
    aforget_thread = threaded(forget_thread)
    aerase = threaded(erase)
    astats = threaded(stats)

    def _operation(self) -> Operation:
        now = aware(self._clock(), "The clock's time")
        calendar = Calendar.of(now, self.zone or self._parts.config.zone)
        ahead = timedelta(self._days_ahead or 0)
        moment = after(now.astimezone(UTC), ahead).astimezone(calendar.zone)
        preview, shared = self._days_ahead is not None, tuple(s._name for s in self.shared)
        return Operation(self._parts, self._name, moment, preview, calendar, shared, via=self._via)

    def _holder(self, key: str) -> Operation:
        return sharing.holder(self._for_reading(), id_of(key))

    def _own(self, key: str) -> str:
        """The id in a key, if its memory is the user's to change."""
        sharing.holder(self._operation(), id_of(key)).check_writable()
        return id_of(key)

    def _wanted(self, filters: Filters, exclude: object = (), state: object = None) -> Filter:
        return checks.filters(filters, self._operation().calendar, exclude, state)

    def _for_reading(self) -> Operation:
        """An operation that sees all that was stored."""
        return begin(self._operation(), self._queue)

    def _for_searching(self, wanted: Filter, *, in_use: bool) -> Operation:
        """Like `_for_reading`, but it does not wait for queued turns that are excluded."""
        op = begin(self._operation(), self._queue, in_use=in_use, unneeded=wanted.exclude)
        return sharing.embedding_once(op)

    def _for_writing(self, *, wait: bool = True) -> Operation:
        (op := self._operation()).check_writable()
        return begin(op, self._queue, in_use=True, writing=True, wait=wait)
