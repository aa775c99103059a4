"""Each epoch sees every example typed a little differently, and more that are composed of two."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from random import Random
from typing import NamedTuple

from fadewell.reading.labels import BORROWED, KEEPING_OUT, Act, Flag, Intent, Topic
from fadewell.reading.model.inputs import Lead
from fadewell.text.questions import with_question
from fadewell.text.sentences import speaks_of_self
from training.examples import Example, Mark

_JOINTS = (" ", ", ", ". ", ". ", "\n", " - ", "... ", " btw ", ". also ", " oh and ", " anyway ")
_ASIDES = (
    *("", "By the way, ", "That reminds me, ", "Actually, ", "On another note, ", "Incidentally, "),
    *("Speaking of {}, ", "Talking of {}, ", "On the subject of {}, "),
)
_STANDS_ALONE = 4  # Words. A shorter message would mean something else after another turn.
_ONE_IN_MID_CHAT = 7
_LEAST_FRAME = 9  # Characters.
_RARE = set(Act) - {Act.TELL, Act.ANSWER, *BORROWED}
_NOT_COMPOSED = {*BORROWED, Act.PRIVATE, Act.ANSWER, Act.WORKED, Act.FAILED}
_MATTERS = {Act.STOP: Act.INSTRUCT, Act.WITHDRAW: Act.INSTRUCT, Act.CLOSE: Act.OPEN}


class Case(NamedTuple):
    """A later claim, and its bearing on each of a few earlier ones."""

    later: str
    matter: str  # Its topic, or else its act.
    earlier: list[tuple[str, str]]


def messages(examples: Sequence[Example], random: Random) -> Iterator[Example]:
    parts = [each for each in examples if _may_be_part(each)]
    tellings = [each for each in parts if each.intent == Intent.STATEMENT and each.marks]
    leads = [each.lead for each in examples if each.lead.reply and not each.lead.is_playing]
    yield from _in_conversation(examples, random)
    for example in examples:
        varied = _with_other_lead(_with_other_part(example, parts, tellings, random), leads, random)
        yield _retyped(varied, random)
        if _is_bare_answer(example) and random.random() < 0.15:
            yield Example(example.text, [])  # Without its question, it tells nothing.
        for mark in example.marks:  # Nor does a fact about things, if nobody asks to remember it.
            words = example.text[mark.start : mark.stop]
            is_plain = mark.act == Act.REMEMBER and mark.topic in (None, Topic.OTHER)
            if is_plain and not speaks_of_self(words):
                yield _retyped(Example(words, [], Intent.STATEMENT), random)
        if _is_framed(example) and random.random() < 0.7:
            yield _retyped(_with_other_paste(example, tellings, random), random)
        if _is_rare(example) and random.random() < 0.5:
            yield _retyped(example, random)


def in_mid_chat(examples: Sequence[Example], random: Random) -> Iterator[Example]:
    """Most examples open a chat, and real messages seldom do. So these follow a fact.

    Otherwise any request to forget that follows one is taken to mean that fact.
    """
    tellings = [e for e in examples if _may_be_part(e) and [m.act for m in e.marks] == [Act.TELL]]
    replies = [e.lead.reply for e in examples if e.lead.said and "?" not in e.lead.reply]
    orders = [e for e in examples if _may_be_part(e) and [m.act for m in e.marks] == [Act.INSTRUCT]]
    asking = [e for e in examples if any(mark.act in KEEPING_OUT for mark in e.marks)]
    some = random.sample(examples, len(examples) // _ONE_IN_MID_CHAT)
    secrets = [_retyped(_with_other_secret(each, tellings, random), random) for each in asking]
    # An order beside a fact would otherwise read as the frame of a pasted text.
    mixed = [_joined(random.choice(tellings), each, random, ". ") for each in orders if tellings]
    for varied in [*secrets, *(_retyped(e, random) for e in mixed), *messages(some, random)]:
        is_free = not varied.about and varied.lead == Lead() and _stands_alone(varied)
        if is_free and replies and tellings and random.random() < 0.4:
            yield replace(varied, lead=Lead(random.choice(replies), random.choice(tellings).text))
        else:
            yield varied


def _in_conversation(examples: Sequence[Example], random: Random) -> Iterator[Example]:
    """Each remark about the world once more: after another reply, and with an aside behind it."""
    remarks = [e for e in examples if e.intent == Intent.CHAT and e.lead.reply and _is_prose(e)]
    asides = [e for e in examples if _may_be_part(e) and e.intent == Intent.STATEMENT and e.marks]
    for remark in remarks if asides else ():
        other, aside = random.choice(remarks), random.choice(asides)
        yield replace(remark, lead=Lead(remark.lead.reply, other.text))
        yield replace(other, text=f"{other.text} {remark.text}")
        subject = random.choice(re.findall(r"[a-z]{5,}", remark.lead.reply) or ["which"])
        opening = random.choice([f"{remark.text} ", ""]) + random.choice(_ASIDES).format(subject)
        marks = [_moved(mark, len(opening), len(opening)) for mark in aside.marks]
        text = opening + re.sub(r"\bi\b", "I", aside.text) + "." * aside.text[-1].isalnum()
        yield Example(text, marks, aside.intent, aside.needs, Lead(remark.lead.reply, other.text))


def cases(examples: Sequence[Example]) -> Iterator[Case]:
    for example in filter(lambda each: each.relations, examples):
        mark = example.marks[-1]
        question = example.lead.question if mark.act == Act.ANSWER else None
        later = with_question(example.text[mark.start : mark.stop], question)
        yield Case(later, mark.topic or _MATTERS.get(mark.act, mark.act), example.relations)


def _with_other_part(
    example: Example, parts: Sequence[Example], tellings: Sequence[Example], random: Random
) -> Example:
    if not _may_be_part(example):
        return example
    if example.intent == Intent.STATEMENT and random.random() < 0.2:
        return _joined(example, random.choice(parts), random)
    if example.intent == Intent.TASK and random.random() < 0.1:
        return _joined(random.choice(tellings), example, random)
    return example


def _with_other_lead(example: Example, leads: Sequence[Lead], random: Random) -> Example:
    if example.about:
        return example
    if leads and example.lead == Lead() and _stands_alone(example) and random.random() < 0.12:
        return replace(example, lead=random.choice(leads))
    if example.lead.is_playing and random.random() < 0.3:  # The opening may have been missed.
        return replace(example, lead=example.lead._replace(is_playing=False))
    if example.lead.reply and not example.lead.said and random.random() < 0.2:
        return replace(example, lead=example.lead._replace(said=random.choice(leads).said))
    return example


def _with_other_paste(example: Example, tellings: Sequence[Example], random: Random) -> Example:
    """The same words are the user's in one example and pasted in this, so the frame must decide."""
    [mark] = example.marks
    chosen = random.sample(tellings, random.choice([1, 1, 2]))
    words = ". ".join(each.text.rstrip(".") for each in chosen)
    text = example.text[: mark.start] + words + example.text[mark.stop :]
    return replace(example, text=text, marks=[replace(mark, stop=mark.start + len(words))])


def _with_other_secret(example: Example, tellings: Sequence[Example], random: Random) -> Example:
    """What is off the record may be anything, and is no entry."""
    if [mark.act for mark in example.marks] != [Act.PRIVATE] or random.random() < 0.4:
        return example
    [mark] = example.marks
    plea = example.text[mark.start : mark.stop]
    text = plea + random.choice([", ", ": ", ". ", " but "]) + random.choice(tellings).text
    return Example(text, [replace(mark, start=0, stop=len(plea))]) if mark.start < 10 else example


def _is_framed(example: Example) -> bool:
    """Whether it has one pasted text, and words of the user's that present it."""
    if [mark.act for mark in example.marks] != [Act.PASTED]:
        return False
    [mark] = example.marks
    return len(example.text) - (mark.stop - mark.start) >= _LEAST_FRAME


def _is_prose(example: Example) -> bool:
    return not example.marks and example.text[0].isupper() and _stands_alone(example)


def _is_rare(example: Example) -> bool:
    return len(example.text) < 80 and any(mark.act in _RARE for mark in example.marks)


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


def _joined(telling: Example, other: Example, random: Random, joint: str = "") -> Example:
    """The other's intent stands for both, unless it is small talk."""
    first, second = random.sample([telling, other], 2)
    is_closed = not first.text[-1].isalnum()
    opening = first.text + (" " if is_closed else joint or random.choice(_JOINTS))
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
