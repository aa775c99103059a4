"""Borrowed words whose lead-in no rule of `text/authorship.py` knew, found by the classifier."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from fadewell.profile.clauses import names_speaker, stands_alone
from fadewell.profile.judging import LIKELY, POSSIBLE, SURE, Clause, Sentence
from fadewell.text.authorship import Borrowed, Origin, pasted_after
from fadewell.text.authorship_cues import ABOUT_ONESELF, TEXT_NOUN

_BEFORE_TEXT = re.compile(
    r"(?: (?P<colon>\ ?[:：]) | (?P<comma>,)"
    r" | (?P<line>[ ?？.]*\n | \ [-–—]+\ ) | [.?!。？]*\s | (?<=[?？]) )"
    r"(?=\s*\w)",
    re.VERBOSE,
)
_POINTS_AT_TEXT = re.compile(r"\b(?:this|that|these|he|she|they|him|her|them)\b", re.IGNORECASE)


def framed_spans(
    text: str, known: Sequence[Borrowed], sentences: list[Sentence]
) -> Iterator[Borrowed]:
    for whole, clauses in sentences:
        for clause in () if ABOUT_ONESELF.search(whole.text) else (*clauses, whole):
            if clause.chances["play"] >= LIKELY and clause.frame >= SURE:
                yield whole.start, len(text), Origin.PLAYED
            elif clause.chances["wish"] >= LIKELY and clause.frame >= SURE:
                sets_scene = clause is sentences[0].clauses[0] and not names_speaker(clause.text)
                yield clause.start, len(text) if sets_scene else whole.stop, Origin.SUPPOSED
    if not known and sentences:
        yield from islice(_after_lead_in(text, sentences), 1)
        yield from _before_request(text, sentences)


def only_leads_in(sentence: Clause) -> bool:
    """Beside borrowed words, "the plumber left this" tells of them and not of the speaker."""
    return sentence.chances["handover"] >= POSSIBLE and not names_speaker(sentence.text)


def _after_lead_in(text: str, sentences: list[Sentence]) -> Iterator[Borrowed]:
    for whole, clauses in sentences:
        for clause in (*clauses, whole):
            if ABOUT_ONESELF.search(text[whole.start : clause.stop]):
                return
            mark = _BEFORE_TEXT.match(text, clause.stop)
            if mark and _leads_in(clause, mark, text[mark.end() :].lstrip()):
                yield pasted_after(text, mark.end())


def _leads_in(clause: Clause, mark: re.Match[str], following: str) -> bool:
    """The stronger the break after a clause, the less the clause has to say."""
    is_statement = clause.told >= POSSIBLE or clause.chances["chatter"] >= LIKELY
    if mark["colon"] and not is_statement and stands_alone(following):
        return True
    if mark["comma"]:
        return clause.chances["handover"] >= SURE and bool(TEXT_NOUN.search(clause.text))
    if mark["colon"] or mark["line"]:
        return clause.frame >= POSSIBLE or (not is_statement and _asks_about_text(clause))
    least = LIKELY if " " in clause.text else SURE  # One rare word may sound like anything.
    return clause.frame >= least and not stands_alone(clause.text)  # Not "I loved this article."


def _before_request(text: str, sentences: list[Sentence]) -> Iterator[Borrowed]:
    """A text, and then a last line or sentence about it."""
    line_start = text.rstrip().rfind("\n") + 1
    last = [s for s in sentences if s.whole.start >= line_start] if line_start else sentences[-1:]
    clauses = [clause for whole, own in last for clause in (whole, *own)]
    is_prose = text[0].isupper()
    if line_start and any(c.frame >= LIKELY or (is_prose and _asks_about_text(c)) for c in clauses):
        yield 0, len(text[:line_start].rstrip()), Origin.PASTED
    elif last and len(sentences) > 2 and any(c.chances["handover"] >= LIKELY for c in clauses):
        yield 0, len(text[: last[0].whole.start].rstrip()), Origin.PASTED


def _asks_about_text(clause: Clause) -> bool:
    asks = clause.chances["question"] + clause.chances["task"] + clause.frame >= LIKELY
    return asks and bool(_POINTS_AT_TEXT.search(clause.text))
