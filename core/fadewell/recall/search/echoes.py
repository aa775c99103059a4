"""An assistant's sentence that only repeats a person or a note gives way to its source."""

from functools import cached_property

import numpy as np

from fadewell.reading.reader import is_reply
from fadewell.recall.query.understanding import Query
from fadewell.recall.search.ranked import Ranked
from fadewell.storage.row import Row
from fadewell.storage.tables.passages import PassageBatch
from fadewell.text.echoes import Sentence, term_digests
from fadewell.text.sentences import question_share, split_sentences
from fadewell.text.speakers import ASSISTANT

_IN_THE_PROMPT = 0  # In place of a memory's seq, for a source among the query's recent turns.


class Sources:
    """What a reply may have repeated: statements among the candidates and the recent turns."""

    def __init__(self, batch: PassageBatch, query: Query) -> None:
        self._batch, self._query = batch, query

    def is_echo(self, reply: Row, sentence: str) -> bool:
        return self.of(Sentence(sentence), reply) is not None

    def of(self, claim: Sentence, reply: Row) -> int | None:
        """The seq of the memory that a sentence of the reply repeats, if any."""
        for memory, at, said in self._statements:
            if at <= reply.at and claim.repeats(said):
                return memory
        return None

    @cached_property
    def _statements(self) -> list[tuple[int, float, frozenset[int]]]:
        features, stops = self._batch.features, self._batch.lengths.cumsum()
        held, starts = self._batch.terms.tolist(), stops - self._batch.lengths
        told = np.flatnonzero((features["speaker_id"] != ASSISTANT) & (features["asks"] == 0))
        stored = [
            (int(features["memory"][i]), features["at"][i], frozenset(held[starts[i] : stops[i]]))
            for i in told
        ]
        return stored + [
            (_IN_THE_PROMPT, 0.0, term_digests(turn.text))
            for turn in self._query.recent
            if not (is_reply(turn) or question_share(turn.text))
        ]


def source_of(hit: Ranked, sources: Sources, query: Query) -> int | None:
    """The memory that a reply repeats, if its every sentence that bears on the query is an echo."""
    wanted, found = set(query.all_terms), None
    for claim in map(Sentence, split_sentences(hit.passage)):
        bears = claim.holds_any(wanted) if hit.held_terms else len(claim) > 1
        if bears and (found := sources.of(claim, hit.row)) is None:
            break
    return found
