"""What a line tells of a memory besides its words: whether it still holds, and whose they are."""

from collections.abc import Sequence

from fadewell.history.links import DONE, TAKEN_BACK, WITHDRAWN
from fadewell.reading.authorship import Origin, lead_in
from fadewell.reading.labels import CONVENTION, Act
from fadewell.runtime.clock import DAY
from fadewell.storage.row import Row
from fadewell.storage.tables.links import Effect
from fadewell.text.envelope import escape
from fadewell.text.questions import with_question
from fadewell.text.terms import terms

INSTRUCTION = "!"

_ENDINGS = {WITHDRAWN: "withdrawn", TAKEN_BACK: "withdrawn", DONE: "done"}  # By a link's reason.
_OUTCOMES: dict[str | None, str] = {Effect.WORKED: "(worked)", Effect.FAILED: "(did not work)"}


def bullet(row: Row, now: float) -> str:
    """How a memory's line opens. Stored text cannot reach that place."""
    is_order = row.is_instruction and not row.has_expired(now)
    return "-" if row.is_turn else INSTRUCTION if is_order else "*"


def validity(row: Row, shown: str, now: float) -> str:
    """Nothing, if all that is `shown` of a memory still holds, and nobody has tried it."""
    return " ".join(filter(None, [outcome(row), _ending(row, shown, now)]))


def outcome(row: Row) -> str:
    return _OUTCOMES.get(row.standing.outcome, "")


def _ending(row: Row, shown: str, now: float) -> str:
    word = _ENDINGS.get(row.standing.reason or "", "outdated")
    if row.standing.valid_to is not None and not row.standing.holds:
        return f"({word})"
    if row.has_expired(now):
        return "(expired)"
    marks = _in_part(word, row.outdated, shown), _in_part("expired", row.lapsed(now), shown)
    return " ".join(filter(None, marks))


def has_part_of(text: str, words: str) -> bool:
    """Whether a text, such as an excerpt, has at least half of these words."""
    if words in text or (text and text in words):
        return True
    wanted = set(terms(words))
    return 2 * len(wanted & set(terms(text))) >= len(wanted) > 0


def purpose(row: Row) -> str:
    """What the words were said for, where they do not tell that themselves."""
    if row.findings.question:
        return escape(with_question("", row.findings.question).rstrip(), " ")
    if row.findings.topic == CONVENTION:
        return "(convention)"
    is_open = row.findings.act == Act.OPEN and row.standing.holds
    return "(to do)" if is_open else "(to remember)" if row.findings.act == Act.REMEMBER else ""


def wrong_date(row: Row, now: float) -> str:
    """Marks a turn that is dated in the future, which would else read as the latest word."""
    return "(misdated)" if row.speaker.name and row.at > now + DAY else ""


def authorship(row: Row, shown: str) -> str:
    """What goes before `shown`, all or part of a memory, if its words are not the speaker's own."""
    if not row.findings.borrowed:
        return ""
    if shown == row.readable(row.text):
        # It shows its own lead-in, unless that was in an earlier message.
        start, stop, origin = row.findings.borrowed[0]
        unexplained = start == 0 and (stop == len(row.text) or origin == Origin.PLAYED)
        return lead_in(row.text, row.findings.borrowed, 0) if unexplained else ""
    words = shown.split()
    for start, stop, _ in row.findings.borrowed:
        inside, outside = row.text[start:stop], row.text[:start] + row.text[stop:]
        if any(word in inside and word not in outside for word in words):
            return escape(lead_in(row.text, row.findings.borrowed, start), " ")
    return ""


def _in_part(word: str, parts: Sequence[str], shown: str) -> str:
    if not (parts := [each for each in parts if has_part_of(shown, each)]):
        return ""
    if set(terms(shown)) <= set(terms(" ".join(parts))):
        return f"({word})"
    return f"({word} in part: {escape('; '.join(parts), ' ')})"
