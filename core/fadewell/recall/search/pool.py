"""The candidates of one search, and how each of their passages matches: what a ranker is given."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fadewell.models.embedding.base import Vectors
from fadewell.recall import tuning
from fadewell.recall.query.understanding import Query
from fadewell.recall.search.keywords import Floats
from fadewell.storage.filters import TURNS_PER_THREAD
from fadewell.text.speakers import ASSISTANT

Indexes = NDArray[np.intp]
Flags = NDArray[np.bool_]


def mix(weights: tuple[float, ...], *parts: NDArray[Any]) -> Floats:
    return np.asarray(sum(weight * part for weight, part in zip(weights, parts, strict=True)))


@dataclass(frozen=True)
class Pool:
    """The fields have a row for each passage, and a memory's passages stand together.

    Unless its name starts with `passage`, a property has a row for each memory.
    """

    query: Query
    passages: NDArray[Any]  # With the columns of `PassageBatch.features`.
    passage_vectors: Vectors
    passage_meaning: Floats  # Similarity to the query, from 0 to 1.
    passage_terms: Floats  # BM25's factor, with a column for each of the query's terms.
    passage_names_speaker: Flags  # It holds the name that the query asks about.
    passage_spells_date: Flags  # It holds all of the query's date words.
    passage_flow: Floats  # How much of a better match the graph leads to its memory.
    term_weights: Floats  # They sum to 1.
    excluded: frozenset[int] = frozenset()  # Memories that help to rank others, but are no hits.

    def __len__(self) -> int:
        return len(self.starts)

    def highest(self, values: NDArray[Any]) -> Floats:
        """For each memory, the highest of its passages' values."""
        return np.maximum.reduceat(values, self.starts) if len(values) else values

    @cached_property
    def starts(self) -> Indexes:
        """Where each memory's passages start."""
        return np.flatnonzero(np.diff(self.passages["memory"], prepend=-1))

    @cached_property
    def passage_coverage(self) -> Floats:
        """The share of the query's keyword weight that a passage holds."""
        return (self.passage_terms > 0) @ self.term_weights

    @cached_property
    def passage_match(self) -> Floats:
        return mix(tuning.MATCH_MIX, self.passage_meaning, self.passage_coverage)

    @cached_property
    def best_chunk(self) -> Indexes:
        return self._best(self.passage_match - self.passages["is_sentence"])

    @cached_property
    def best_sentence(self) -> Indexes:
        """The best chunk, for a memory whose sentences have no passages."""
        return self._best(self.passage_match + self.passages["is_sentence"])

    @cached_property
    def features(self) -> NDArray[Any]:
        """The passage features of each memory's best chunk."""
        return self.passages[self.best_chunk]

    @cached_property
    def meaning(self) -> Floats:
        return self.highest(self.passage_meaning)

    @cached_property
    def held_terms(self) -> Flags:
        """Which of the query's terms the best chunk holds."""
        return self.passage_terms[self.best_chunk] > 0

    @cached_property
    def match(self) -> Floats:
        """How directly the query cues each memory, apart from its neighbours, from 0 to 1."""
        return np.maximum(self.meaning, self.highest(self.passage_match))

    @cached_property
    def is_turn(self) -> Flags:
        return np.asarray(self.features["turn_number"] >= 0)

    @cached_property
    def is_assistant(self) -> Flags:
        return np.asarray(self.features["speaker_id"] == ASSISTANT)

    @cached_property
    def is_users_turn(self) -> Flags:
        return np.asarray(self.features["is_user"] & self.is_turn)

    @cached_property
    def small_talk(self) -> Floats:
        """How far a user's turn is small talk or a general question, that tells nothing."""
        passages = self.passages
        detail = np.maximum(passages["has_number"], passages["has_names"]) * (1 - passages["asks"])
        told = np.maximum(passages["tells"], detail * passages["is_personal"])
        return np.asarray(self.features["is_idle"] * self.is_users_turn * (1 - self.highest(told)))

    @cached_property
    def naming(self) -> Floats:
        """How surely a user's turn names the same thing as the query, such as a draft's title."""
        coverage = np.interp(self.held_terms @ self.term_weights, tuning.NAMING_RANGE, (0, 1))
        has_enough = self.held_terms.sum(axis=1) >= tuning.NAMING_TERMS
        return np.asarray(coverage * has_enough * self.is_users_turn)

    @cached_property
    def aims(self) -> tuple[float, ...]:
        """The plan's aims, but a task on what the user has named before is shared work."""
        wants = self.query.plan.wants
        named = wants.task * float(self.naming.max(initial=0))
        return wants._replace(task=wants.task - named, work=wants.work + named).aims

    @cached_property
    def position(self) -> NDArray[np.int64]:
        """A turn's number. Each note counts as a thread of its own."""
        alone = -self.features["memory"] * TURNS_PER_THREAD
        return np.where(self.is_turn, self.features["turn_number"], alone)

    @cached_property
    def distance(self) -> NDArray[np.int64]:
        """How many turns apart each two memories are."""
        return np.asarray(np.abs(self.position[:, None] - self.position))

    @cached_property
    def earlier(self) -> Indexes:
        """Two rows: the index of the turn before each memory, and of the one before that. Or -1."""
        order, wanted = np.argsort(self.position), self.position - [[1], [2]]
        found = order[np.searchsorted(self.position[order], wanted).clip(max=len(self) - 1)]
        return np.where(self.position[found] == wanted, found, -1)

    def _best(self, merit: Floats) -> Indexes:
        return np.lexsort((-merit, self.passages["memory"]))[self.starts]
