"""Reading a question: its topic, whom it is about, which time it names and what it asks for."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from fadewell.embedding.base import Vectors
from fadewell.operation import Operation
from fadewell.records import Turn
from fadewell.text.dates import find_periods
from fadewell.text.digest import digest
from fadewell.text.speakers import ASSISTANT, USER
from fadewell.text.terms import fold, terms, words

_WORD = re.compile(r"([^\W_]+)(?:['’]s\b)?")
_FIRST_PERSON = re.compile(r"\b(?:i|me|my|mine)\b", re.IGNORECASE)
_YOUR_WORDS = re.compile(
    r"\b(?:did you|you (?:\w+ed|said|told|gave|wrote|made|sent))\b", re.IGNORECASE
)
_ASKS_TIME = re.compile(
    r"(?:^|[.,?!] )when\b|\b(?:how long|since when|(?:what|which) (?:year|month|day|date|time))\b",
    re.IGNORECASE,
)
_ASKS_NAME = re.compile(r"\b(?:where|which|who|names?|called)\b", re.IGNORECASE)
_MOST_TERMS = 32
_FEWEST_TOPIC_WORDS = 3


@dataclass(frozen=True)
class Query:
    text: str
    vector: Vectors
    is_foreign: bool  # To the embedding model.
    terms: list[str]  # Of the topic, so without speakers' names and dates.
    names: list[str]  # The terms of the speakers that it names.
    speaker_ids: list[int]  # Whose words it asks about.
    periods: list[tuple[float, float]]
    asks_time: bool
    asks_name: bool
    date_terms: list[str]


def understand(op: Operation, text: str, recent: Sequence[Turn] = ()) -> Query | None:
    """None if the scope is empty, so that no model is loaded for nothing."""
    with op.read() as tables:
        if not tables.scope.passages:
            return None
        op.parts.check_embedder(tables.scope.store)
        spellings = {word: (digest(word), digest(fold(word))) for word in _WORD.findall(text)}
        known = tables.threads.speakers(d for pair in spellings.values() for d in pair)
    named = {w: known[d] for w, pair in spellings.items() for d in pair if d in known and words(w)}
    # A speaker's name says whose turn to look for. In the topic it would favour greetings.
    topic = _WORD.sub(lambda match: "" if match[1] in named else match[0], text) if named else text
    topic = topic if words(topic) else text
    mentions = [] if "dates" in op.config.search.without else find_periods(topic, op.moment)
    undated = topic
    for mention in mentions:
        undated = undated.replace(mention.phrase, " ")
    if len(words(topic)) < _FEWEST_TOPIC_WORDS:
        topic = " ".join([*(turn.text for turn in recent if turn.speaker == "user"), topic])
    return Query(
        text=text,
        vector=op.parts.encoder.query(topic),
        is_foreign=not op.parts.encoder.can_read(topic),
        terms=_first_and_last(list(dict.fromkeys(terms(undated)))),
        names=terms(" ".join(named)),
        speaker_ids=list(dict.fromkeys(named.values())) or _implied_speakers(text),
        periods=[(m.period.start.timestamp(), m.period.end.timestamp()) for m in mentions[:4]],
        asks_time=bool(_ASKS_TIME.search(text)),
        asks_name=bool(_ASKS_NAME.search(text)),
        date_terms=terms(" ".join(mention.phrase for mention in mentions)),
    )


def _implied_speakers(text: str) -> list[int]:
    if _YOUR_WORDS.search(text):
        return [ASSISTANT]
    return [USER] if _FIRST_PERSON.search(text) else []


def _first_and_last(found: list[str]) -> list[str]:
    """In a long message, the question stands at the start or the end."""
    half = _MOST_TERMS // 2
    return found if len(found) <= _MOST_TERMS else found[:half] + found[-half:]
