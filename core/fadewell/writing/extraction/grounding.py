"""Checking that a proposed item rests on the user's words. The checks compare words, not sense."""

import logging
import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import timedelta
from typing import NamedTuple

from fadewell.fading.condense.faithfulness import find_addition
from fadewell.fading.condense.negation import negates
from fadewell.reading.authorship import own_text
from fadewell.reading.labels import BORROWED, Act
from fadewell.reading.reader import LEAST_TELLING_ANSWER
from fadewell.text.dates import Period, find_periods
from fadewell.text.envelope import strip_blocks
from fadewell.text.sentences import question_share, speaks_of_self
from fadewell.text.spans import Span, overlap
from fadewell.text.terms import terms
from fadewell.writing.extraction.batch import Batch, Source, lead_up
from fadewell.writing.extraction.prompt import Proposal

_LONGEST = 300  # Of a fact, and of a claim in the user's own words.
_MOST_ITEMS = 12  # Of one turn.
# A fact for any other act would outlive an order or an open item, or tell what is not to be kept.
_TELLING = (None, Act.TELL, Act.ANSWER, Act.REMEMBER, Act.CORRECT, Act.DECIDE)
_NEAR = timedelta(days=31)
_CLAUSE_END = re.compile(
    r"[.,;:!?()\n，。；！？]|\b(?:and|but|so|because)\b|\b(?=(?:i|we|my)\b)", re.I
)

_log = logging.getLogger("fadewell")


class Grounded(NamedTuple):
    source: Source
    span: Span  # Of the quote, in the turn.
    said: Proposal  # Without the fact or the act, if that failed its checks.

    @property
    def quote(self) -> str:
        return self.source.turn.text[slice(*self.span)]


def grounded(answered: Mapping[str, Sequence[Proposal]], batch: Batch) -> list[Grounded]:
    """The proposals that pass, in the order of their turns. A quote tells which turn that is."""
    kept: dict[str, list[Grounded]] = {source.turn.id: [] for source in batch.sources}
    for turn_id, proposals in answered.items():
        sources = sorted(batch.sources, key=lambda source: source.turn.id != turn_id)
        for proposal in proposals:
            if not (candidates := list(_quoted(proposal, sources))):
                _log.info("An extracted item was dropped: it quotes words that are in no turn.")
            if found := next(filter(None, (_checked(each, batch) for each in candidates)), None):
                kept[found.source.turn.id].append(found)
    return [found for of_turn in kept.values() for found in of_turn[:_MOST_ITEMS]]


def _quoted(proposal: Proposal, sources: Sequence[Source]) -> Iterator[Grounded]:
    """The proposal in each turn that holds its quote, in any case, spacing and apostrophe."""
    words = proposal.quote.strip(' "“”.,!?…').split()
    pattern = re.sub("['’]", "['’]", r"\s+".join(map(re.escape, words)))
    for source in sources if words else ():
        own = own_text(source.turn.text, source.turn.findings.borrowed)
        found = re.search(rf"(?<![a-z0-9]){pattern}(?![a-z0-9])", own, re.IGNORECASE)
        if found and _is_unbroken(found.span(), source):
            yield Grounded(source, found.span(), proposal)


def _is_unbroken(span: Span, source: Source) -> bool:
    """The model saw a gap where words are borrowed or withheld."""
    has_borrowed = any(overlap(span, each[:2]) for each in source.turn.findings.borrowed)
    return not (has_borrowed or source.turn.standing.withholds(span))


def _checked(found: Grounded, batch: Batch) -> Grounded | None:
    """A claim is in the user's own words, so it may stand though its fact does not."""
    act, fact = found.said.act, " ".join((found.said.fact or "").split())
    if act not in _TELLING:
        fact = ""
    if fact and (fault := _fault_of_fact(fact, found, batch)):
        _log.info("An extracted fact was dropped: it %s.", fault)
        fact = ""
    if act and (fault := _fault_of_claim(act, found)):
        _log.info("An extracted claim was dropped: it %s.", fault)
        act = None
    said = found.said._replace(act=act, fact=fact or None)
    return found._replace(said=said) if act or fact else None


def _fault_of_claim(act: Act, found: Grounded) -> str | None:
    source, quote = found.source, found.quote
    if act in BORROWED or act is Act.PRIVATE:
        return None
    if len(quote) > _LONGEST:
        return "is too long"
    if act is Act.TELL and question_share(quote) == 1:
        return "only asks"
    if act is Act.ANSWER and not source.question and len(quote.split()) < LEAST_TELLING_ANSWER:
        return "answers no question"
    if _flips_negation(quote, source.words, ends_a_fact=False):
        return "loses a negation"
    return None


def _fault_of_fact(fact: str, found: Grounded, batch: Batch) -> str | None:
    source, quote = found.source, found.quote
    if len(fact) > _LONGEST or not fact.isprintable() or strip_blocks(fact) != fact:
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
    if _flips_negation(fact, source.words, ends_a_fact=bool(found.said.replaces)):
        return "loses or adds a negation"
    # A pronoun may stand for a name from anywhere in the request.
    around = [
        *(each.words for each in batch.sources),
        *map(lead_up, source.before),
        *(each.words for each in batch.known),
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
