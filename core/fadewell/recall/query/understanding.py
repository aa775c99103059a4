"""Reading a message: its topic, whom it is about, which time it names and what it wants."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from fadewell.calls.operation import Operation
from fadewell.fading.condense.extractive import telling_terms
from fadewell.models.embedding.base import Vectors
from fadewell.models.embedding.encoder import similarity
from fadewell.models.embedding.products import dots
from fadewell.reading.authorship import own_text
from fadewell.reading.reader import lead_of
from fadewell.recall import tuning
from fadewell.recall.plan import Message, Plan, make_plan, with_own_topics
from fadewell.recall.query.background import asked_part, recent_share, topic_of
from fadewell.recall.query.inflections import QueryTerms, query_terms
from fadewell.records import Turn
from fadewell.runtime.forking import no_fork
from fadewell.storage.ledger import Tables
from fadewell.text.dates import Mention, find_periods
from fadewell.text.digest import digest
from fadewell.text.folding import fold
from fadewell.text.sentences import says_i_or_my
from fadewell.text.terms import terms, words

_WORD = re.compile(r"([^\W_]+)(?:['’]s\b)?")
_ASKS_TIME = re.compile(
    r"(?:^|[.,?!] )when\b|\b(?:how long|since when|(?:what|which) (?:year|month|day|date|time))\b",
    re.IGNORECASE,
)
_ASKS_NAME = re.compile(r"\b(?:where|which|who|names?|called)\b", re.IGNORECASE)
_MOST_TERMS = 32
_MOST_PERIODS = 4


@dataclass(frozen=True)
class Query:
    text: str
    vectors: Vectors  # Of what it asks, of its background, or of both. The weightier is first.
    vector_weights: list[float]  # How far a match with each vector counts.
    is_foreign: bool  # To the embedding model.
    terms: list[str]  # Of the topic, so without speakers' names and dates.
    background_terms: list[str]
    background_share: float  # Of the keywords' weight.
    names: list[str]  # The terms of the speakers that it names.
    speaker_ids: list[int]  # Of those speakers.
    is_personal: bool  # It says "I" or "my".
    periods: list[tuple[float, float]]
    date_terms: list[str]
    asks_time: bool
    asks_name: bool
    plan: Plan
    recent: Sequence[Turn]

    @property
    def all_terms(self) -> list[str]:
        return self.terms + self.background_terms

    def similarity_to(self, vectors: Vectors, baseline: float) -> NDArray[np.float64]:
        """For each of the vectors, its best weighted match with one of the query's."""
        alike = similarity(dots(self.vectors, vectors).T, baseline)
        return np.asarray((alike * self.vector_weights).max(axis=1))


@no_fork()  # It may import a module or hold a lock, which a child would wait on for ever.
def understand(op: Operation, text: str, recent: Sequence[Turn] = ()) -> Query | None:
    """None if the scope is empty, so that no model is loaded for nothing."""
    with op.read() as tables:
        if not tables.scope.passages:
            return None
        sense = op.parts.reader.sense(text, lead_of(None, recent))
        op.parts.embedder.check(tables.scope.store)
        named = _named_speakers(tables, text)
        topic = _without_names(text, set(named))
        mentions = find_periods(topic, op.moment)
        own = _without_names(own_text(text, sense.borrowed if sense else ()), set(named))
        (asked, share), earlier = asked_part(topic, own), topic_of(recent)
        found = {"": QueryTerms([], is_english=True)} | {
            part: query_terms(tables, _undated(part, mentions))
            for part in {topic, asked, earlier} - {""}
        }
    keywords = {part: _first_and_last(each.terms) for part, each in found.items()}
    encoder = op.parts.encoder
    is_foreign = encoder.is_english_only and not found[topic].is_english
    has_background = bool(share or telling_terms(earlier))
    sense = None if is_foreign else sense
    plan = make_plan(Message(text, sense, bool(named), bool(mentions), has_background))
    if op.config.topics:
        about = op.parts.reader.own_topics(asked) if sense else None
        plan = with_own_topics(plan, op.config.topics, about)
    if share:
        background, background_terms = topic, keywords[topic]
        share = max(share, tuning.MOST_SHARE * plan.wants.recent_topic)
    else:
        background, background_terms = f"{earlier} {asked}", keywords[earlier]
        share = recent_share(plan, len(keywords[asked])) * has_background
    asked_terms = keywords[asked] if share < 1 else []  # "go on" must not find an older "go on".
    weighted = [(encoder.query(asked), min(1, 2 * (1 - share)))]
    if share:
        weighted.append((encoder.query(background), min(1, tuning.BACKGROUND_VECTOR * (1 + share))))
    weighted = sorted((pair for pair in weighted if pair[1]), key=lambda pair: -pair[1])
    return Query(
        text=text,
        vectors=np.array([vector for vector, _ in weighted]),
        vector_weights=[weight for _, weight in weighted],
        is_foreign=is_foreign,
        terms=asked_terms,
        background_terms=[term for term in background_terms if share and term not in asked_terms],
        background_share=share,
        names=terms(" ".join(named)),
        speaker_ids=list(dict.fromkeys(named.values())),
        is_personal=says_i_or_my(text),
        periods=[
            (mention.period.start.timestamp(), mention.period.end.timestamp())
            for mention in mentions[:_MOST_PERIODS]
        ],
        date_terms=terms(" ".join(mention.phrase for mention in mentions)),
        asks_time=bool(_ASKS_TIME.search(asked)),
        asks_name=bool(_ASKS_NAME.search(asked)),
        plan=plan,
        recent=recent,
    )


def _named_speakers(tables: Tables, text: str) -> dict[str, int]:
    """The words of a text that name a speaker, each with that speaker's id."""
    spellings = {word: (digest(word), digest(fold(word))) for word in _WORD.findall(text)}
    known = tables.threads.speakers(d for pair in spellings.values() for d in pair)
    return {w: known[d] for w, pair in spellings.items() for d in pair if d in known and words(w)}


def _undated(text: str, mentions: Sequence[Mention]) -> str:
    for mention in mentions:
        text = text.replace(mention.phrase, " ")
    return text


def _without_names(text: str, names: set[str]) -> str:
    """A speaker's name says whose turn to look for. In the topic it would favour greetings."""
    topic = _WORD.sub(lambda match: "" if match[1] in names else match[0], text) if names else text
    return topic if words(topic) else text


def _first_and_last(found: list[str]) -> list[str]:
    """In a long message, the question stands at the start or the end."""
    found, half = list(dict.fromkeys(found)), _MOST_TERMS // 2
    return found if len(found) <= _MOST_TERMS else found[:half] + found[-half:]
