"""BM25, within one scope."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from fadewell.recall.query.understanding import Query
from fadewell.recall.tuning import BM25_B, BM25_K1
from fadewell.storage.database import Seqs
from fadewell.storage.ledger import Tables
from fadewell.storage.tables.passages import PassageBatch
from fadewell.text.digest import digest

Floats = NDArray[np.float64]

_MOST_POSTINGS = 2_000  # Of a common term, the newest. Older passages come up by their other terms.


def idf(holding: Floats, total: int) -> Floats:
    return np.log(1 + (total - holding + 0.5) / (holding + 0.5))


def saturation(frequency: Floats, relative_length: Floats) -> Floats:
    """1 for a single use in a passage of average length."""
    length = 1 - BM25_B + BM25_B * relative_length
    return frequency * (BM25_K1 + 1) / (frequency + BM25_K1 * length)


@dataclass(frozen=True)
class Keywords:
    """A query's terms. Their weights are their shares of its total IDF, so they sum to 1."""

    terms: Seqs
    weights: Floats
    postings: list[Seqs]
    average_length: float

    @classmethod
    def look_up(cls, tables: Tables, query: Query) -> "Keywords":
        scope = tables.scope
        digests = [digest(term) for term in query.all_terms]
        postings = tables.passages.postings(digests, _MOST_POSTINGS)
        holding = np.array([len(found) for found in postings], float)
        # A term that nothing holds is taken as rare, not as rarer than any other.
        weights = idf(holding.clip(min=1), max(scope.passages, 1))
        asked, background = np.split(weights, [len(query.terms)])
        if len(asked) and len(background):
            share = query.background_share
            weights = np.append(
                (1 - share) * asked / asked.sum(), share * background / background.sum()
            )
        average_length = max(1.0, scope.terms / max(scope.passages, 1))
        return cls(np.array(digests, np.int64), weights / weights.sum(), postings, average_length)

    def best(self, count: int, among: list[int] | None) -> list[int]:
        """The passages that hold the most weight, the newest first among equals."""
        if not self.postings:
            return []
        seqs, indexes = np.unique(np.concatenate(self.postings), return_inverse=True)
        weights = np.repeat(self.weights, [len(found) for found in self.postings])
        scores = np.bincount(indexes, weights, len(seqs))
        if among is not None:
            allowed = np.isin(seqs, among)
            seqs, scores = seqs[allowed], scores[allowed]
        found: list[int] = seqs[np.argsort(scores, kind="stable")[::-1][:count]].tolist()
        return found

    def scores(self, batch: PassageBatch) -> Floats:
        """Each term's BM25 factor in each passage, as passages by terms."""
        return saturation(
            frequencies(batch, self.terms), batch.lengths[:, None] / self.average_length
        )


def frequencies(batch: PassageBatch, terms: Seqs) -> Floats:
    counts = np.zeros((len(batch.lengths), len(terms)))
    indexes, columns = np.nonzero(batch.terms[:, None] == terms)
    np.add.at(counts, (np.searchsorted(batch.lengths.cumsum(), indexes, "right"), columns), 1)
    return counts
