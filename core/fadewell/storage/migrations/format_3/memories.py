"""Format 2's memories, each with its kin: its entries, extracted facts and earlier wordings."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import KW_ONLY, dataclass, field, fields
from typing import Any, NamedTuple

from fadewell.storage.migrations.format_1.entries import Clause
from fadewell.storage.migrations.format_3.words import Span

EDITED = "edited"  # The `reason` of an earlier wording.

PAGE = 200
_IS_PERSON = (
    "{0}.speaker_id != 1 AND lower(coalesce({0}.role, {0}.speaker, '')) NOT IN ('tool', 'function')"
)
_NEARBY = (
    "SELECT 1 FROM memories near WHERE near.speaker_id != m.speaker_id "
    "AND near.turn_number BETWEEN m.turn_number - 20 AND m.turn_number + 20"
)
_SET_FLAGS = (
    # A named speaker is the user if they have that role or talk with the assistant, and no other
    # person speaks nearby. Format 2 noted the role on the entries of one who had none.
    f"""UPDATE memories AS m SET is_user = 1 WHERE derived_from IS NULL AND {_IS_PERSON.format("m")}
    AND (speaker_id = 0 OR NOT EXISTS ({_NEARBY} AND {_IS_PERSON.format("near")}) AND (
        lower(role) = 'user'
        OR role IS NULL AND EXISTS ({_NEARBY} AND near.speaker_id = 1)
        OR EXISTS (SELECT 1 FROM memories e
            WHERE e.derived_from = m.id AND +e.scope = m.scope AND e.role = 'user')))""",
    """UPDATE memories AS m SET is_user = 1 WHERE derived_from IS NOT NULL AND (speaker_id = 0
    OR EXISTS (SELECT 1 FROM memories s
        WHERE s.scope = m.scope AND s.id = m.derived_from AND s.is_user = 1))""",
    f"""UPDATE memories AS m SET edited = 1 WHERE EXISTS (SELECT 1 FROM memories w
    WHERE w.successor = CASE m.reason WHEN '{EDITED}' THEN m.successor ELSE m.id END
    AND w.reason = '{EDITED}' AND +w.scope = m.scope AND w.seq < m.seq)""",
)
_OWNER = f"coalesce(m.derived_from, CASE m.reason WHEN '{EDITED}' THEN m.successor END)"


class Link(NamedTuple):
    effect: str
    made_by: str
    reason: str
    at: float
    source: str | None = None
    claim: str | None = None
    weight: float = 0.75
    start: int = 0
    stop: int = 0

    @property
    def span(self) -> Span:
        return self.start, self.stop

    def on(self, span: Span) -> "Link":
        return self._replace(start=span[0], stop=span[1])


@dataclass
class Statement:
    seq: int
    body: Clause
    ended_at: float | None
    ended_by: str | None
    reason: str | None
    words: Span = (0, 0)  # Where its own words stand.
    span: Span = (0, 0)  # With those beside them that no statement has, such as "Actually".
    is_kept: bool = True

    @property
    def text(self) -> str:
        return self.body.text

    @property
    def is_opaque(self) -> bool:
        """Whether it stands for all that the grammar did not understand."""
        return not self.body.predicate


@dataclass(eq=False)
class Memory:
    seq: int
    scope: int
    id: str
    type: str
    text: str
    state: str
    pinned: int
    fades: int
    at: float
    valid_from: float
    valid_to: float | None
    successor: str | None
    reason: str | None
    derived_from: str | None
    turn_number: int | None
    speaker: str | None
    role: str | None
    speaker_id: int
    reader_version: int
    borrowed: str  # JSON, like the next.
    metadata: str
    edited: int
    is_user: int
    _: KW_ONLY  # The rest are not read from columns.
    statements: list[Statement] = field(default_factory=list)
    receipts: set[int] = field(default_factory=set)  # Those that name it.
    source: "Memory | None" = None
    claims: list["Memory"] = field(default_factory=list)  # Its entries and extracted facts.
    wordings: list["Memory"] = field(default_factory=list)  # The earliest first.
    source_span: Span | None = None
    links: list[Link] = field(default_factory=list)  # Those onto its own text.

    @property
    def span(self) -> Span:
        return 0, len(self.text)

    @property
    def is_entry(self) -> bool:
        return self.type == "profile"

    @property
    def is_copy(self) -> bool:
        """Whether it is an entry in its source's words."""
        return self.is_entry and not self.edited

    @property
    def entries(self) -> list["Memory"]:
        return [claim for claim in self.claims if claim.is_entry]

    def with_kin(self) -> Iterator["Memory"]:
        """A source comes before what was taken from it."""
        yield self
        for each in (*self.wordings, *self.claims):
            yield from each.with_kin()


COLUMNS = [each.name for each in fields(Memory) if not each.kw_only]


class OldStore:
    """Format 2's tables, with the columns that format 3 adds to `memories`."""

    def __init__(self, run: Callable[..., list[Any]]) -> None:
        self._run = run
        self._has_entries = bool(run("SELECT 1 FROM memories WHERE type = 'profile' LIMIT 1"))

    def set_flags(self) -> None:
        """Fill in `is_user` and `edited`, which look beyond a memory's kin."""
        for sql in _SET_FLAGS:
            self._run(sql)

    def pages(self) -> Iterator[list[Memory]]:
        """Every memory that is no one's entry, fact or wording, with its kin."""
        has_owner = f"SELECT 1 FROM memories o WHERE o.scope = m.scope AND o.id = {_OWNER}"
        where, after = f"seq > ? AND NOT EXISTS ({has_owner}) ORDER BY seq LIMIT {PAGE}", 0
        while page := self._select(where, after):
            yield self._with_kin(page)
            after = page[-1].seq

    def find(self, scope: int, memory_id: str | None) -> Memory | None:
        """The row alone."""
        return next(iter(self._select("scope = ? AND id = ?", scope, memory_id or "")), None)

    def find_with_kin(self, scope: int, memory_id: str | None) -> Memory | None:
        if not (memory := self.find(scope, memory_id)):
            return None
        [root] = self._with_kin([self.find(scope, memory.derived_from) or memory])
        return next((each for each in root.with_kin() if each.id == memory_id), None)

    def kept_a_profile(self, turn: Memory) -> bool:
        """With `writing.profile` off, no entry was made. Each took the `seq` before its turn's."""
        return self._has_entries or (turn.seq > 1 and not self._select("seq = ?", turn.seq - 1))

    def _with_kin(self, roots: list[Memory]) -> list[Memory]:
        known, found = {(each.scope, each.id): each for each in roots}, roots
        where = f"derived_from IN ? OR successor IN ? AND reason = '{EDITED}' ORDER BY seq"
        while ids := [each.id for each in found]:
            owners, found = dict(known), []
            for each in self._select(where, ids, ids):
                is_wording = each.reason == EDITED
                owner_id = (each.successor if is_wording else each.derived_from) or ""
                owner = owners.get((each.scope, owner_id))
                if owner and known.setdefault((each.scope, each.id), each) is each:
                    (owner.wordings if is_wording else owner.claims).append(each)
                    each.source = None if is_wording else owner
                    found.append(each)
        self._add_statements_and_receipts(known)
        return roots

    def _add_statements_and_receipts(self, known: dict[tuple[int, str], Memory]) -> None:
        statements = defaultdict(list)
        for memory, seq, body, *ending in self._run(
            "SELECT memory, seq, body, ended_at, ended_by, reason FROM statements "
            "WHERE memory IN ? ORDER BY seq",
            [each.seq for each in known.values()],
        ):
            statements[memory].append(Statement(seq, Clause(**json.loads(body)), *ending))
        receipts = defaultdict(set)
        sql = "SELECT scope, memory, digest FROM receipts WHERE memory IN ?"
        for scope, memory_id, receipt in self._run(sql, [memory_id for _, memory_id in known]):
            receipts[scope, memory_id].add(receipt)
        for key, each in known.items():
            each.statements, each.receipts = statements[each.seq], receipts[key]

    def _select(self, where: str, *values: Any) -> list[Memory]:
        sql = f"SELECT {', '.join(COLUMNS)} FROM memories m WHERE {where}"
        return [Memory(*cells) for cells in self._run(sql, *values)]
