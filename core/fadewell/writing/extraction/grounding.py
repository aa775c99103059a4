"""Checking that a proposed fact rests on the user's words. The checks compare words, not sense."""

import logging
import re
from collections.abc import Iterator, Sequence
from datetime import timedelta
from typing import NamedTuple

from fadewell.fading.condense.faithfulness import find_addition
from fadewell.fading.condense.negation import negates
from fadewell.text.dates import Period, find_periods
from fadewell.text.envelope import strip_blocks
from fadewell.text.sentences import question_share, speaks_of_self
from fadewell.text.terms import terms
from fadewell.writing.extraction.batch import Batch, Source, lead_up
from fadewell.writing.extraction.prompt import Proposal

_LONGEST_FACT = 300
_MOST_FACTS = 8  # Of one turn.
_NEAR = timedelta(days=31)
_CLAUSE_END = re.compile(
    r"[.,;:!?()\n，。；！？]|\b(?:and|but|so|because)\b|\b(?=(?:i|we|my)\b)", re.I
)

_log = logging.getLogger("fadewell")


class Grounded(NamedTuple):
    source: Source
    quote: str  # As it stands in the turn.
    fact: str
    replaces: str | None


def grounded(proposals: Sequence[Proposal], batch: Batch) -> list[Grounded]:
    """The proposals that pass, in the order of their turns. A fact's quote tells which that is."""
    kept: dict[str, list[Grounded]] = {source.turn.id: [] for source in batch.sources}
    for proposal in proposals:
        fault: str | None = "quotes words that are in no turn"
        for candidate in _quoted(proposal, batch):
            if not (fault := _fault(candidate, batch)):
                kept[candidate.source.turn.id].append(candidate)
                break
        if fault:
            _log.info("An extracted fact was dropped: it %s.", fault)
    return [fact for facts in kept.values() for fact in facts[:_MOST_FACTS]]


def _quoted(proposal: Proposal, batch: Batch) -> Iterator[Grounded]:
    """The proposal in each turn that holds its quote, in any case, spacing and apostrophe."""
    words = proposal.quote.strip(' "“”.,!?…').split()
    pattern = re.sub("['’]", "['’]", r"\s+".join(map(re.escape, words)))
    for source in batch.sources:
        if words and (found := re.search(pattern, source.words, re.IGNORECASE)):
            yield Grounded(source, found[0], " ".join(proposal.fact.split()), proposal.replaces)


def _fault(candidate: Grounded, batch: Batch) -> str | None:
    source, quote, fact, replaces = candidate
    if len(fact) > _LONGEST_FACT or not fact.isprintable() or strip_blocks(fact) != fact:
        return "is not one short line of plain text"
    if not set(terms(fact)) & set(terms(quote)):
        return "has no word in common with its quote"
    if question_share(quote) == 1 and not speaks_of_self(fact):
        return "answers a question"
    undated = fact
    for mention in find_periods(fact, source.turn.moment):
        if not _is_told(mention.period, source):
            return "has a date that its turn does not give"
        undated = undated.replace(mention.phrase, " ")
    if _flips_negation(fact, source.words, ends_a_fact=replaces is not None):
        return "loses or adds a negation"
    # A pronoun may stand for a name from anywhere in the request.
    around = [
        *(each.words for each in batch.sources),
        *map(lead_up, source.before),
        *(row.text for row in batch.known),
    ]
    return find_addition(undated, "\n".join(around))


def _is_told(period: Period, source: Source) -> bool:
    """A time in words that the rules cannot read, like "tmrw", is believed if it is near."""
    said_at = source.turn.moment
    told = [mention.period for mention in find_periods(source.words, said_at)]
    margin = timedelta(0) if told else _NEAR
    told.append(Period(said_at - margin, said_at + margin))
    return any(period.start <= other.end and other.start < period.end for other in told)


def _flips_negation(fact: str, words: str, *, ends_a_fact: bool) -> bool:
    """A fact must be as negative as the clause that it is closest to.

    One that ends another may add a negation: "sold the car" gives "I no longer have a car."
    """
    own = set(terms(fact))
    clauses = [(len(own & set(terms(c))), negates(c)) for c in _CLAUSE_END.split(words)]
    closest = [denies for overlap, denies in clauses if overlap == max(clauses)[0]]
    if negates(fact):
        return not (ends_a_fact or negates(words))
    return all(closest)
