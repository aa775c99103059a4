"""Gathering all that must be withheld with some clauses, and withholding it in one transaction."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from typing import NamedTuple, TypeVar

from fadewell.calls.operation import Operation
from fadewell.history.links import ALONG, ASKED
from fadewell.history.withholding import withhold, withholding
from fadewell.privacy.leaning import leaning_on
from fadewell.privacy.restatements import clauses_about, replies_to, restating, said_again
from fadewell.privacy.retention import plan_erasure
from fadewell.privacy.sayings import Saying, Sayings
from fadewell.storage.database import Mode
from fadewell.storage.ledger import Tables
from fadewell.storage.row import Row
from fadewell.storage.tables.links import MadeBy
from fadewell.text.clauses import Clause
from fadewell.text.spans import Span, covers, joined

T = TypeVar("T")


class Mark(NamedTuple):
    saying: Saying
    reason: str
    is_sure: bool  # Only then may it be erased.


class Marks:
    """The clauses that one request withholds. `made_by` is whose word the request is."""

    def __init__(self, sayings: Sayings, made_by: MadeBy, at: float) -> None:
        self._sayings, self._made_by, self._at = sayings, made_by, at
        self._marks: dict[tuple[int, Span], Mark] = {}

    @property
    def sayings(self) -> list[Saying]:
        return [mark.saying for mark in self._marks.values()]

    def add(self, sayings: Iterable[Saying], reason: str = ALONG, *, is_sure: bool) -> None:
        """A document is its application's, so a reading never erases it."""
        for each in sayings:
            if each.place not in self._marks:
                self._marks[each.place] = Mark(each, reason, is_sure and not each.row.is_document)

    def add_named(self, saying: Saying, *, is_sure: bool, most_again: int | None) -> None:
        """A clause that the request names, and the other places that tell the same."""
        self.add([saying], ASKED, is_sure=is_sure)
        beside = [e for e in self._unmarked([saying.row]) if e.sentence == saying.sentence]
        self.add(beside := clauses_about(self._sayings, beside, [saying.telling]), is_sure=False)
        again = said_again(self._sayings, [each.telling for each in (saying, *beside)])
        for each, is_same in islice(again, most_again):
            self.add([each], is_sure=is_sure and is_same)

    def add_replies(self, turn: Row, words: Sequence[str], *, is_sure: bool) -> None:
        """Mark the clauses of a turn's replies that restate the words.

        If none of the turn stays, the rest of its replies is marked too, but never to be erased.
        """
        if told := self._unmarked(replies_to(self._sayings.op, turn)):
            rest = [each.telling for each in self._unmarked([turn])]
            self.add(restating(self._sayings, told, words, rest), is_sure=is_sure)
            self.add([] if rest else told, is_sure=False)

    def complete(self) -> None:
        """Add what leans on the marked clauses, and then what the replies to them restate."""
        self.add_leaning()
        words = [each.telling for each in self.sayings if each.row.speaker.is_person]
        for row, own in self._by_row():
            self.add_replies(row, words, is_sure=any(mark.is_sure for mark in own))
        self.add_leaning()

    def withhold(self) -> bool:
        """Does nothing, and says so, if a text has changed since it was read."""
        op, by_row = self._sayings.op, self._by_row()
        staying = defaultdict(list)
        for each in self._unmarked([row for row, _ in by_row]):
            staying[each.row.seq].append(each.span)
        if not by_row:
            return True
        with op.maintain(Mode.WRITE) as tables:
            now = {e.id: e for e in tables.memories.with_ids(r.id for r, _ in by_row)}
            if any(now.get(row.id, row).full_text != row.full_text for row, _ in by_row):
                return False
            for row, own in by_row:
                self._withhold(tables, now.get(row.id, row), own, staying[row.seq])
            plan_erasure(op, tables)
        return True

    def _withhold(self, tables: Tables, row: Row, own: list[Mark], staying: list[Span]) -> None:
        """Withhold one row's clauses. A clear request also confirms an earlier guess at them."""
        guess = MadeBy.READER if self._made_by is MadeBy.PERSON else self._made_by
        by_link = defaultdict(list)
        for saying, reason, is_sure in own:
            link = withholding(reason, self._at, self._made_by if is_sure else guess)
            if not any(covers(each.span, saying.span) for each in row.standing.withheld):
                by_link[link].append(saying.span)
            elif link.made_by == MadeBy.PERSON:
                tables.links.confirm(link.on(row.seq, saying.span))
        for link, spans in by_link.items():
            others = [mark.saying.span for mark in own if mark.saying.span not in spans]
            withhold(tables, row.seq, joined(spans, staying + others), link)

    def add_leaning(self) -> None:
        """Mark the rest of each marked sentence, but for a person's clauses that stand alone."""
        reader = self._sayings.op.parts.reader
        for row, own in self._by_row():
            every = self._sayings.of([row])
            going = [mark.saying.span for mark in own]
            spans = [e.span for e in every if e.sentence in {m.saying.sentence for m in own}]
            if row.speaker.is_person:
                spans = leaning_on(
                    reader, row.text, [Clause(e.span, e.sentence) for e in every], going
                )
            for each in (each for each in every if each.span in spans):
                is_sure = any(m.is_sure for m in own if m.saying.sentence == each.sentence)
                self.add([each], is_sure=is_sure and not row.speaker.is_person)

    def _by_row(self) -> list[tuple[Row, list[Mark]]]:
        by_seq = defaultdict(list)
        for mark in self._marks.values():
            by_seq[mark.saying.row.seq].append(mark)
        return [(own[0].saying.row, own) for own in by_seq.values()]

    def _unmarked(self, rows: Sequence[Row]) -> list[Saying]:
        return [each for each in self._sayings.of(rows) if each.place not in self._marks]


def withhold_marked(
    op: Operation,
    made_by: MadeBy,
    at: float,
    mark: Callable[[Sayings, Marks], T],
    counts: Callable[[Row], bool] = lambda row: True,
) -> tuple[T, list[Saying]]:
    """`mark` runs outside the lock, and runs again if a text was changed meanwhile."""
    op.parts.embedder.settle()
    while True:
        marks = Marks(sayings := Sayings(op, counts), made_by, at)
        result = mark(sayings, marks)
        if marks.withhold():
            return result, marks.sayings
