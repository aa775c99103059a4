"""What adapters need of a user's memory beyond its public methods."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass

from fadewell.agents.addresses import address
from fadewell.history import abandoning
from fadewell.history.newer import Newer
from fadewell.privacy.requests import Outcome, Request, asks_to_forget, honour
from fadewell.reading.model.inputs import Lead
from fadewell.reading.reader import LOOK_BACK
from fadewell.recall import sharing
from fadewell.recall.beside import beside
from fadewell.recall.context.profile import date_line
from fadewell.records import Memory, Turn
from fadewell.storage.database import Mode
from fadewell.storage.filters import Filter
from fadewell.storage.ledger import ScopeName, Tables
from fadewell.storage.row import Row, to_memories
from fadewell.storage.tables.links import MadeBy
from fadewell.storage.tables.prompts import Prompts
from fadewell.text.digest import digest
from fadewell.user import UserMemory
from fadewell.writing.drafts import draft_turn
from fadewell.writing.replays import locate
from fadewell.writing.speakers import among_others
from fadewell.writing.turns import last_turns


@dataclass(frozen=True)
class AgentPort:
    """Nothing here waits for queued work, but for `catch_up`, `outcome` and `abandon`."""

    memory: UserMemory

    @property
    def now(self) -> float:
        return self.memory.operation().now

    @property
    def date_line(self) -> str:
        """The line by which a block tells the user's day."""
        return date_line(self.memory.operation())

    def counter(self) -> Callable[[str], int]:
        """Counts tokens as this memory's budgets do."""
        return self.memory.operation().parts.counter()

    def scope_digests(self) -> list[int]:
        """Of all that this user may read, their own first."""
        op = self.memory.operation()
        return [digest(*name) for name in (op.name, *op.shared)]

    def key_of(self, conversation: int) -> Hashable:
        """Tells a conversation from those of any other store."""
        return address(self.memory.bank), conversation

    def rows(self, ids: Iterable[str]) -> dict[str, Row]:
        """Those of these memories that exist, in any scope that the user may read."""
        missing = set(ids)
        found: dict[str, Row] = {}
        for scope in [op := self.memory.operation(), *sharing.scopes(op)]:
            if missing:
                with scope.read() as tables:
                    found |= {row.id: row for row in tables.memories.with_ids(missing)}
                missing -= found.keys()
        return found

    def newer_than(self, rows: Sequence[Row]) -> dict[str, list[Newer]]:
        """For each row's id, the later statements that must show beside it."""
        found: dict[str, list[Newer]] = {}
        for scope in [op := self.memory.operation(), *sharing.scopes(op)]:
            if its_own := [row for row in rows if row.shared_from == scope.shared_from]:
                with scope.read() as tables:
                    found |= beside(scope, tables, its_own, Filter())
        return found

    def rows_by_seq(self, name: ScopeName, seqs: Iterable[int]) -> list[Row]:
        for scope in [op := self.memory.operation(), *sharing.scopes(op)]:
            if scope.name == name:
                with scope.read() as tables:
                    return tables.memories.with_seqs(seqs)
        return []

    def locate(self, thread: str, turn_ids: list[str]) -> dict[str, str | None]:
        """As `UserMemory.locate`."""
        with self.memory.operation().read() as tables:
            return locate(tables, thread, turn_ids)

    def last_turns(self, thread: str, step: int) -> list[Memory]:
        """The end of a thread, in the order said. Where it starts moves `step` turns at a time."""
        op = self.memory.operation()
        with op.read() as tables:
            return to_memories(last_turns(tables, thread, step), op.fading(tables))

    def request_in(self, turn: Turn, thread: str, lead: Lead) -> Request | None:
        """A message that the user has just sent, if it asks to forget or is off the record."""
        op = self.memory.operation()
        row = draft_turn(op, turn, thread)
        sense = row and op.parts.reader.sense(row.text, lead)
        if not (row and sense and asks_to_forget(sense.claims)):
            return None
        with op.read() as tables:
            [row] = among_others([row], tables.memories.turns_before(row, LOOK_BACK))
        return Request(row, sense.claims, MadeBy.PERSON, op.now) if row.speaker.is_user else None

    def is_any_unkept(self, ids: list[str]) -> bool:
        """Whether one of these turns stays out of memory, with all that answers it."""
        with self.tables() as tables:
            return tables.threads.has_unanswered(ids)

    def catch_up(self) -> None:
        self.memory.operation(after_queue=True)

    def outcome(self, request: Request, conversation: int, position: int) -> Outcome:
        """The queue honours a stored request. One that `capture` hid from it is honoured here."""
        op = self.memory.operation(after_queue=True)
        with op.read() as tables:
            if done := tables.prompts.outcome(conversation, position):
                return Outcome[done]
            said = tables.memories.with_ids(
                e.id for e in tables.prompts.messages(conversation, position)
            )
        turn = next((row for row in said if row.text == request.turn.text), request.turn)
        return honour(op, request._replace(turn=turn)).outcome

    def abandon(self, ids: list[str], successor: str) -> None:
        """Outdate the turns that an edited message or another reply has replaced."""
        abandoning.abandon(self.memory.operation(after_queue=True), ids, successor)

    def take_up(self, ids: list[str]) -> None:
        """Undo `abandon`."""
        abandoning.take_up(self.memory.operation(), ids)

    @contextmanager
    def prompts(self, *, write: bool = False) -> Iterator[Prompts]:
        """One transaction on the record of prompts."""
        with self.tables(write=write) as tables:
            yield tables.prompts

    def tables(self, *, write: bool = False) -> AbstractContextManager[Tables]:
        """A write does not wait for the disk, so it must store no turn."""
        op = self.memory.operation()
        mode, create_at = (Mode.TOUCH, op.now) if write else (Mode.READ, None)
        return op.parts.ledger.open(op.name, mode, create_at)
