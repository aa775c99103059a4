"""The order of a block's lines: who the user is, their wishes, and what bears on the message."""

from collections.abc import Sequence
from enum import IntEnum, auto

from fadewell.history.attempts import is_problem, promise
from fadewell.reading.labels import CONVENTION, Topic
from fadewell.recall.context.block import Form
from fadewell.recall.context.forms import PINNED, Candidate
from fadewell.recall.context.lines import day_of
from fadewell.records import Level
from fadewell.storage.row import Row
from fadewell.text.speakers import ASSISTANT

Shown = dict[Candidate, Form]

_TOPIC_ORDER: dict[str | None, int] = {topic: place for place, topic in enumerate(Topic)}


class Part(IntEnum):
    PINS = auto()
    WHO = auto()
    WISHES = auto()
    CONVENTIONS = auto()
    TO_DO = auto()
    NOTES = auto()
    TRIED = auto()  # Each problem, then what worked for it, and then what did not.
    CHANGES = auto()  # Turns that stand with what has changed them.
    TURNS = auto()
    GHOSTS = auto()


def in_reading_order(forms: Shown, by_importance: Sequence[Candidate]) -> Shown:
    """A statement and its newer ones stand together, oldest first, at the first place of any."""
    shown = [each for each in dict.fromkeys([*by_importance, *forms]) if each in forms]
    serious = {each.row.findings.topic for each in shown if each.row.findings.is_serious}

    def place(candidate: Candidate) -> tuple[Part, float, float, int]:
        row, part = candidate.row, _part_of(candidate, forms[candidate].level)
        if part in (Part.PINS, Part.NOTES, Part.GHOSTS):
            return part, 0, 0, 0  # These keep their order of importance.
        if part is Part.TRIED:
            return part, *_place_of_try(row, [each.row for each in shown]), row.seq
        topic = row.findings.topic
        order = _TOPIC_ORDER.get(topic, len(Topic)) - len(Topic) * (topic in serious)
        return part, order if part is Part.WHO else 0, row.at, row.turn_number or row.seq

    groups = sorted(_tied_together(shown, forms), key=lambda group: min(map(place, group)))
    return {
        each: forms[each]
        for group in groups
        for each in sorted(group, key=lambda each: (each.row.at, not each.newer, each.row.seq))
    }


def lines_of(shown: Shown) -> list[str]:
    lines, day = [], None
    for candidate, form in shown.items():
        if candidate.stands_under_day(form.level) and day != day_of(candidate.row):
            lines.append(day := day_of(candidate.row))
        lines.append(form.line)
    return lines


def _part_of(candidate: Candidate, level: Level) -> Part:
    row = candidate.row
    if level is Level.GHOST:
        return Part.GHOSTS
    if row.standing.outcome or (
        row.speaker.id == ASSISTANT and row.standing.holds and candidate.newer
    ):
        return Part.TRIED
    if row.is_turn:
        return Part.TURNS if candidate.stands_under_day(level) else Part.CHANGES
    if row.is_instruction:
        return Part.WISHES
    if candidate.section == PINNED:
        return Part.PINS
    if row.findings.topic == CONVENTION:
        return Part.CONVENTIONS
    if row.findings.topic in (None, Topic.OTHER):
        return Part.NOTES
    return Part.TO_DO if row.findings.topic == Topic.TODO else Part.WHO


def _place_of_try(row: Row, shown: list[Row]) -> tuple[int, int]:
    """The number of the turn that told its problem, and its place after that."""
    number = row.turn_number or 0
    told = [
        each.turn_number or 0
        for each in shown
        if is_problem(each) and not each.findings.act and each.thread == row.thread
    ]
    first = max((each for each in told if each <= number), default=0)
    return first, -1 if first == number else promise(row)


def _tied_together(shown: list[Candidate], forms: Shown) -> list[list[Candidate]]:
    """A newer entry may show as its source, and then that stands in its place."""
    group_of = {each: [each] for each in shown}
    tied = [each for each in shown if each.is_tied and forms[each].level is not Level.GHOST]
    by_id = {each.row.id: each for each in tied}
    for older in tied:
        for newer in older.needs(forms[older].text):
            other = by_id.get(newer.row.id) or by_id.get(newer.row.memory_id)
            if other and group_of[other] is not group_of[older]:
                joined = group_of[older] + group_of[other]
                group_of |= dict.fromkeys(joined, joined)
    return list({id(group): group for group in group_of.values()}.values())
