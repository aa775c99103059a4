"""What the model says is ended, as links. `history/bearings.py` judges them as it does any."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from fadewell.history.bearings import ENDING_ACTS, Found, Rival, Spot, Verdict, judge
from fadewell.models.embedding.base import Vectors
from fadewell.models.embedding.encoder import similarity
from fadewell.reading.labels import BORROWED, KEEPING_OUT, REPORTING, Act, Bearing
from fadewell.reading.reader import Claim
from fadewell.records import MemoryType
from fadewell.storage.ledger import Tables
from fadewell.storage.row import Row
from fadewell.storage.tables.links import Effect, MadeBy
from fadewell.text.terms import terms
from fadewell.text.wording import wording
from fadewell.writing.extraction.claims import Claimed
from fadewell.writing.extraction.entries import restates
from fadewell.writing.extraction.grounding import Grounded
from fadewell.writing.preparing import Prepared

_SURELY_ENDS = dict.fromkeys(Bearing, 0.0) | {Bearing.ENDS: 1.0}
_RELATED = 0.25  # The least similarity of an item to what it ends, if they share no word.
_POINTING = (*ENDING_ACTS, Act.CORRECT)  # They need not name what they mean.
_ENDING_NOTHING = (*BORROWED, *KEEPING_OUT, *REPORTING)


class Told(NamedTuple):
    """An item with all that takes time to work out."""

    claimed: Claimed
    fact: Prepared | None
    vector: Vectors

    @property
    def found(self) -> Grounded:
        return self.claimed.found

    @property
    def claim(self) -> Claim:
        """For an item with no act, the reader's view of its fact counts."""
        claim, entries = self.claimed.claim, self.fact.entries if self.fact else ()
        if self.found.said.act or not entries:
            return claim
        [read] = entries[0].reading.claims or ()
        return claim._replace(topic=read.topic)


class Targets:
    """What an item may end, by its words: what the model was shown, and its earlier items."""

    def __init__(self) -> None:
        self._ids: dict[int, set[str]] = defaultdict(set)

    def add(self, row: Row, *other_words: str) -> None:
        for words in (row.text, row.telling, *other_words):
            self._ids[wording(words)].add(row.id)

    def of(self, tables: Tables, told: Told) -> list[Row]:
        """Those that it names and may mean, with the facts that only restate such an entry."""
        if told.claim.act in _ENDING_NOTHING:
            return []
        ids = {id for words in told.found.said.replaces for id in self._ids.get(wording(words), ())}
        rows = [row for row in tables.memories.with_ids(ids) if _may_mean(tables, told, row)]
        return list({row.id: row for row in (*rows, *_restating(tables, rows))}.values())


def links_to(tables: Tables, told: Told, targets: Iterable[Row], own: Spot) -> Iterator[Found]:
    """The model judges that they conflict. Their dates decide which one holds."""
    for target in targets:
        if not (verdict := _verdict(tables, told, target)):
            continue
        if target.valid_from <= told.found.source.turn.at:
            yield Found(own, Spot.of(target), verdict, MadeBy.LLM)
        elif told.claim.makes_entry and verdict.effect is Effect.ENDS:
            yield Found(Spot.of(target), own, verdict, MadeBy.LLM)


def _verdict(tables: Tables, told: Told, target: Row) -> Verdict | None:
    return judge(
        told.claim, told.found.quote, [Rival(_as_entry(tables, target), _SURELY_ENDS, 1.0)]
    )[0]


def _as_entry(tables: Tables, row: Row) -> Row:
    """The model has named all of a fact, so it is judged as an entry is, and not as plain text."""
    entries = [] if row.is_entry else tables.memories.derived_from([row.id])
    return entries[0] if len(entries) == 1 else row._replace(type=MemoryType.PROFILE)


def _may_mean(tables: Tables, told: Told, row: Row) -> bool:
    """A small model often names something known, just to fill the field."""
    source, claim = told.found.source, told.claim
    is_open = row.standing.holds or row.standing.successor == source.turn.id
    if not is_open or row.derived_from == source.turn.id:
        return False
    is_just_said = row.derived_from in {each.id for each in source.before}
    is_its_topic = claim.topic == _as_entry(tables, row).findings.topic
    if claim.act in _POINTING and (is_just_said or (is_its_topic and claim.act in ENDING_ACTS)):
        return True
    if set(terms(told.found.said.fact or told.found.quote)) & set(terms(row.telling)):
        return True
    _, vectors = tables.passages.first_vectors([row.seq])
    baseline = tables.scope.store.baseline
    return bool(len(vectors) and similarity(vectors @ told.vector, baseline)[0] >= _RELATED)


def _restating(tables: Tables, rows: Sequence[Row]) -> list[Row]:
    entries = [row for row in rows if row.is_copy]
    return [
        fact
        for fact in tables.memories.derived_from(entry.memory_id for entry in entries)
        if fact.is_extracted and fact.standing.holds
        if any(e.derived_from == fact.derived_from and restates(fact, e) for e in entries)
    ]
