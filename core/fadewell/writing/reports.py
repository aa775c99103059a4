"""Reading an error, and a report on the advice for it: "that did it", "nope, same error"."""

import re
from collections.abc import Sequence

from fadewell.fading.condense.negation import negates
from fadewell.reading.labels import REPORTING, Act, Topic
from fadewell.reading.reader import Claim, Embed
from fadewell.text.clauses import clauses_in
from fadewell.text.spans import overlap

SURE_OF_SUCCESS = 0.75

_ERROR = re.compile(
    r"""(?: \b[Tt]he\ (?:\S+\ ){0,2} | ^\S+\ (?=\S+\ ) )?
    \b(?: \w*(?i:error|exception|warning)s? | E[A-Z]{4,} | [A-Z]+\d{3,} )\b""",
    re.VERBOSE,
)
_IN_GENERAL = "the problem"
_SAYINGS = {
    "that fixed the problem": Act.WORKED,
    "that solved the problem": Act.WORKED,
    "that got rid of the problem": Act.WORKED,
    "the problem is fixed": Act.WORKED,
    "the problem is gone": Act.WORKED,
    "the problem went away": Act.WORKED,
    "the problem is back": Act.FAILED,
    "that brought the problem back": Act.FAILED,
    "that caused the problem": None,
    "that changed the problem": None,
    "the problem is still there": None,
    "I get the problem": None,
}
_SAME_SAYING = 0.8  # A cosine.


def with_error_unnamed(text: str, claims: Sequence[Claim], embed: Embed) -> Sequence[Claim]:
    """The reader hears a failure in the very name of an error: "that fixed the import error".

    So a report of one clause is also compared, without that name, to the usual ways to put it.
    """
    if not names_error(text) or "?" in text or "\n" in text or negates(text):
        return claims
    if len(clauses := clauses_in(text)) != 1:
        return claims
    words = _ERROR.sub(_IN_GENERAL, text[slice(*(span := clauses[0].span))])
    alike = embed([*_SAYINGS]) @ embed([words])[0]
    saying, act = [*_SAYINGS.items()][alike.argmax()]
    may_hedge = len(words.split()) > len(saying.split())  # "that almost fixed the problem"
    if act is None or may_hedge or alike.max() < _SAME_SAYING:
        return claims
    return [*(e for e in claims if not overlap(e.span, span)), Claim(span, act, Topic.OTHER)]


def names_error(text: str) -> bool:
    return _ERROR.search(text) is not None


def is_error_line(text: str) -> bool:
    """Such as "ld: cannot find -lssl", or "TypeError: x is null"."""
    source, _, message = text.partition(": ")
    return bool(message) and (names_error(source) or negates(message))


def act_of(claims: Sequence[Claim]) -> str | None:
    """A message that tells of both, as "better, but still slow" does, reports a failure."""
    acts = {claim.act for claim in claims}
    return next((str(act) for act in (Act.FAILED, Act.WORKED) if act in acts), None)


def sureness_of(claims: Sequence[Claim]) -> float:
    """Of what they report."""
    act = act_of(claims)
    return max((each.sureness for each in claims if each.act == act), default=0)


def kept_act(claims: Sequence[Claim]) -> str | None:
    """A doubtful success is often a failure, so later reports take it for a mere remark."""
    return act_of([e for e in claims if e.act is Act.FAILED or e.sureness >= SURE_OF_SUCCESS])


def reports_in(claims: Sequence[Claim]) -> list[Claim]:
    return [each for each in claims if each.act in REPORTING]
