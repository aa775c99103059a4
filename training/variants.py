"""Each epoch sees every example typed a little differently, and more that are composed of two."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from random import Random
from typing import NamedTuple

from fadewell.reading.labels import BORROWED, Act, Flag, Intent
from fadewell.reading.model.inputs import Lead
from fadewell.text.questions import with_question
from training.examples import Example, Mark

_JOINTS = (" ", ", ", ". ", ". ", "\n", " - ", "... ", " btw ", ". also ", " oh and ", " anyway ")
_STANDS_ALONE = 4  # Words. A shorter message would mean something else after another turn.
_NOT_COMPOSED = {*BORROWED, Act.PRIVATE, Act.ANSWER, Act.WORKED, Act.FAILED}
_MATTERS = {Act.STOP: Act.INSTRUCT, Act.WITHDRAW: Act.INSTRUCT, Act.CLOSE: Act.OPEN}


class Case(NamedTuple):
    """A later claim, and its bearing on each of a few earlier ones."""

    later: str
    matter: str  # Its topic, or else its act.
    earlier: list[tuple[str, str]]


def messages(examples: Sequence[Example], random: Random) -> Iterator[Example]:
    leads = [each.lead for each in examples if each.lead.reply and not each.lead.is_playing]
    parts = [each for each in examples if _may_be_part(each)]
    tellings = [each for each in parts if each.intent == Intent.STATEMENT and each.marks]
    for example in examples:
        if example.intent == Intent.STATEMENT and _may_be_part(example) and random.random() < 0.3:
            example = _joined(example, random.choice(parts), random)
        elif example.intent == Intent.TASK and _may_be_part(example) and random.random() < 0.15:
            example = _joined(random.choice(tellings), example, random)
        if example.lead == Lead() and _stands_alone(example) and random.random() < 0.15:
            example = replace(example, lead=random.choice(leads))
        elif example.lead.reply and not example.lead.said and random.random() < 0.25:
            lead = example.lead._replace(said=random.choice(parts).text)
            example = replace(example, lead=lead)
        elif example.lead.is_playing and random.random() < 0.3:  # The opening may have been missed.
            example = replace(example, lead=example.lead._replace(is_playing=False))
        yield _retyped(example, random)
        if _is_bare_answer(example) and random.random() < 0.15:
            yield Example(example.text, [])  # Without its question, it tells nothing.


def cases(examples: Sequence[Example]) -> Iterator[Case]:
    for example in filter(lambda each: each.relations, examples):
        mark = example.marks[-1]
        question = example.lead.question if mark.act == Act.ANSWER else None
        later = with_question(example.text[mark.start : mark.stop], question)
        yield Case(later, mark.topic or _MATTERS.get(mark.act, mark.act), example.relations)


def _stands_alone(example: Example) -> bool:
    points_back = any(Flag.BACK in mark.flags for mark in example.marks)
    return len(example.text.split()) >= _STANDS_ALONE and not points_back


def _may_be_part(example: Example) -> bool:
    is_plain = _NOT_COMPOSED.isdisjoint(mark.act for mark in example.marks)
    is_whole = example.lead == Lead() and example.intent is not None and example.text.isascii()
    points_back = any(Flag.BACK in mark.flags for mark in example.marks)
    return is_plain and is_whole and not points_back and len(example.text) < 120


def _is_bare_answer(example: Example) -> bool:
    acts = [mark.act for mark in example.marks]
    return acts == [Act.ANSWER] and len(example.text.split()) <= 2


def _joined(telling: Example, other: Example, random: Random) -> Example:
    """The other's intent stands for both, unless it is small talk."""
    first, second = random.sample([telling, other], 2)
    is_closed = not first.text[-1].isalnum()
    opening = first.text + (" " if is_closed else random.choice(_JOINTS))
    moved = [_moved(mark, len(opening), len(opening)) for mark in second.marks]
    intent = telling.intent if other.intent == Intent.CHAT else other.intent
    return Example(opening + second.text, first.marks + moved, intent, first.needs | second.needs)


def _retyped(example: Example, random: Random) -> Example:
    text, chance = example.text, random.random()
    if chance < 0.15:
        example = _without(example, [m.start() for m in re.finditer(r"[,.?!](?= |$)|['’]", text)])
    elif chance < 0.25 and (inner := [m.start() for m in re.finditer(r"(?<=\w\w)\w(?=\w)", text)]):
        example = _without(example, [random.choice(inner)])
    elif chance < 0.4 and text[-1].isalnum() and example.intent == Intent.STATEMENT:
        example = replace(example, text=text + ".")
    recased = random.choice([example.text, example.text.lower(), _as_sentence(example.text)])
    return replace(example, text=recased) if len(recased) == len(example.text) else example


def _as_sentence(text: str) -> str:
    return re.sub(r"^\w|\bi\b", lambda match: match[0].upper(), text)


def _without(example: Example, places: list[int]) -> Example:
    def shift(position: int) -> int:
        return -sum(place < position for place in places)

    text = "".join(char for place, char in enumerate(example.text) if place not in places)
    marks = [_moved(mark, shift(mark.start), shift(mark.stop)) for mark in example.marks]
    return replace(example, text=text, marks=marks) if text.strip() else example


def _moved(mark: Mark, start_by: int, stop_by: int) -> Mark:
    return replace(mark, start=mark.start + start_by, stop=mark.stop + stop_by)
