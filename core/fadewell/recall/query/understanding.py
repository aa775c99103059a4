"""Reading a message: its topic, whom it is about, which time it names and what it wants."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fadewell.calls.operation import Operation
from fadewell.fading.condense.extractive import telling_terms
from fadewell.models.embedding.base import Vectors
from fadewell.recall.query.background import Ask, ask_of, topic_of
from fadewell.recall.query.inflections import QueryTerms, wording
from fadewell.recall.query.intent import TOPICLESS, Chances, Intent, chances_of, decide
from fadewell.records import Turn
from fadewell.runtime.forking import no_fork
from fadewell.storage.ledger import Tables
from fadewell.text.dates import Mention, find_periods
from fadewell.text.digest import digest
from fadewell.text.terms import fold, terms, words

_WORD = re.compile(r"([^\W_]+)(?:['’]s\b)?")
_FIRST_PERSON = re.compile(r"\b(?:i|me|my|mine)\b", re.IGNORECASE)
_ASKS_TIME = re.compile(
    r"(?:^|[.,?!] )when\b|\b(?:how long|since when|(?:what|which) (?:year|month|day|date|time))\b",
    re.IGNORECASE,
)
_ASKS_NAME = re.compile(r"\b(?:where|which|who|names?|called)\b", re.IGNORECASE)
_OPEN_QUESTION = re.compile(r"\W*(?:\w+ )?(?:wh\w+|how|did|has|was|were)\b", re.IGNORECASE)
_MOST_TERMS = 32
_MOST_PERIODS = 4
_LEANS_ON_RECENT = 0.2
_FEW_TERMS = 2


@dataclass(frozen=True)
class Query:
    text: str
    vectors: Vectors  # Of what it asks, of its background, or of both.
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
    intent: Intent
    chances: Chances
    recent: Sequence[Turn]

    @property
    def vector(self) -> Vectors:
        vector: Vectors = self.vectors[0]
        return vector

    @property
    def all_terms(self) -> list[str]:
        return self.terms + self.background_terms

    @property
    def task_chance(self) -> float:
        """The chance that it wants something done, and asks nothing about the past."""
        return sum(self.chances[each] for each in (Intent.TASK, Intent.FOLLOW_UP, Intent.GO_ON))


@no_fork()  # It may import a module or hold a lock, which a child would wait on for ever.
def understand(op: Operation, text: str, recent: Sequence[Turn] = ()) -> Query | None:
    """None if the scope is empty, so that no model is loaded for nothing."""
    with op.read() as tables:
        if not tables.scope.passages:
            return None
        op.parts.check_embedder(tables.scope.store)
        named = _named_speakers(tables, text)
        topic = _without_names(text, set(named))
        mentions = find_periods(topic, op.moment)
        ask, earlier = ask_of(topic), topic_of(recent)
        wordings = {"": QueryTerms([], True)} | {
            part: wording(tables, _undated(part, mentions))
            for part in {topic, ask.text, earlier} - {""}
        }
    keywords = {part: _first_and_last(found.terms) for part, found in wordings.items()}
    encoder, asked = op.parts.encoder, keywords[ask.text]
    is_foreign = encoder.is_english_only and not wordings[topic].is_english
    vector = encoder.query(ask.text)
    chances = chances_of(op.parts.classifiers["intent"], ask.text, vector)
    intent = decide(chances, _undated(topic, mentions))
    if named:
        intent, chances = _about_a_speaker(text, chances)
    if is_foreign and intent not in TOPICLESS:  # Its vector says nothing of what it wants.
        intent, chances = Intent.FACT, {each: float(each is Intent.FACT) for each in Intent}
    background = keywords[topic] if ask.background else keywords[earlier]
    ask = _in_context(ask, len(asked), intent, chances, earlier)
    if ask.share == 1:  # "go on" must not find other turns that say "go on".
        asked = []
    weighted = [(vector, min(1, 2 * (1 - ask.share)))]
    if ask.share:
        weighted.append((encoder.query(ask.background), min(1, 0.6 + 0.6 * ask.share)))
    weighted = sorted((pair for pair in weighted if pair[1]), key=lambda pair: -pair[1])
    return Query(
        text=text,
        vectors=np.array([vector for vector, _ in weighted]),
        vector_weights=[weight for _, weight in weighted],
        is_foreign=is_foreign,
        terms=asked,
        background_terms=[term for term in background if ask.share and term not in asked],
        background_share=ask.share,
        names=terms(" ".join(named)),
        speaker_ids=list(dict.fromkeys(named.values())),
        is_personal=bool(_FIRST_PERSON.search(text)),
        periods=[
            (mention.period.start.timestamp(), mention.period.end.timestamp())
            for mention in mentions[:_MOST_PERIODS]
        ],
        date_terms=terms(" ".join(mention.phrase for mention in mentions)),
        asks_time=bool(_ASKS_TIME.search(ask.text)),
        asks_name=bool(_ASKS_NAME.search(ask.text)),
        intent=Intent.TASK if intent is Intent.GO_ON and ask.share else intent,
        chances=chances,
        recent=recent,
    )


def _named_speakers(tables: Tables, text: str) -> dict[str, int]:
    """The words of a text that name a speaker, each with that speaker's id."""
    spellings = {word: (digest(word), digest(fold(word))) for word in _WORD.findall(text)}
    known = tables.threads.speakers(d for pair in spellings.values() for d in pair)
    return {w: known[d] for w, pair in spellings.items() for d in pair if d in known and words(w)}


def _about_a_speaker(text: str, chances: Chances) -> tuple[Intent, Chances]:
    """Naming a speaker gives a message a topic. "Where does Ben work?" asks for a fact."""
    if _FIRST_PERSON.search(text) or not _OPEN_QUESTION.match(text):
        return Intent.TASK, chances
    tally = chances[Intent.TALLY]
    return Intent.FACT, dict.fromkeys(Intent, 0.0) | {Intent.TALLY: tally, Intent.FACT: 1 - tally}


def _undated(text: str, mentions: Sequence[Mention]) -> str:
    for mention in mentions:
        text = text.replace(mention.phrase, " ")
    return text


def _without_names(text: str, names: set[str]) -> str:
    """A speaker's name says whose turn to look for. In the topic it would favour greetings."""
    topic = _WORD.sub(lambda match: "" if match[1] in names else match[0], text) if names else text
    return topic if words(topic) else text


def _in_context(ask: Ask, term_count: int, intent: Intent, chances: Chances, topic: str) -> Ask:
    """The less a message says for itself, the more it goes by the turns before it."""
    leans = chances[Intent.GO_ON] + 0.7 * chances[Intent.FOLLOW_UP]
    if ask.background:
        return ask._replace(share=max(ask.share, 0.9 * leans))
    if intent in (Intent.CHAT, Intent.RECAP, Intent.ABOUT_ME) or not telling_terms(topic):
        return ask
    is_brief_task = intent in (Intent.TASK, Intent.SHARED_WORK) and term_count <= _FEW_TERMS
    share = 1.0 if intent is Intent.GO_ON else min(0.9, leans + 0.3 * is_brief_task)
    return Ask(ask.text, f"{topic} {ask.text}", share) if share >= _LEANS_ON_RECENT else ask


def _first_and_last(found: list[str]) -> list[str]:
    """In a long message, the question stands at the start or the end."""
    found, half = list(dict.fromkeys(found)), _MOST_TERMS // 2
    return found if len(found) <= _MOST_TERMS else found[:half] + found[-half:]
