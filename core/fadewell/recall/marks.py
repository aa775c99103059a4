"""What a line tells of a memory besides its words: whether it still holds, and whose they are."""

from fadewell.reading.authorship import Origin, lead_in
from fadewell.runtime.clock import DAY
from fadewell.storage.row import Row
from fadewell.text.envelope import escape

INSTRUCTION = "!"


def bullet(row: Row) -> str:
    """How a memory's line opens. Stored text cannot reach that place."""
    return "-" if row.is_turn else INSTRUCTION if row.is_instruction else "*"


def validity(row: Row, now: float) -> str:
    """Nothing, for a memory that still holds."""
    if row.standing.valid_to is not None and not row.standing.holds:
        return "(outdated)"
    if row.has_expired(now):
        return "(expired)"
    if not row.standing.holds:
        return f"(outdated in part: {escape('; '.join(row.outdated), ' ')})"
    return ""


def wrong_date(row: Row, now: float) -> str:
    """What was said cannot lie ahead. Unmarked, it would read as the latest word."""
    return "(misdated)" if row.speaker.name and row.at > now + DAY else ""


def authorship(row: Row, shown: str) -> str:
    """What goes before `shown`, all or part of a memory, if its words are not the speaker's own."""
    if not row.findings.borrowed:
        return ""
    if shown == row.readable(
        row.text
    ):  # It shows its own lead-in, unless that was in an earlier message.
        start, stop, origin = row.findings.borrowed[0]
        unexplained = start == 0 and (stop == len(row.text) or origin == Origin.PLAYED)
        return lead_in(row.text, row.findings.borrowed, 0) if unexplained else ""
    words = shown.split()
    for start, stop, _ in row.findings.borrowed:
        inside, outside = row.text[start:stop], row.text[:start] + row.text[stop:]
        if any(word in inside and word not in outside for word in words):
            return escape(lead_in(row.text, row.findings.borrowed, start), " ")
    return ""
