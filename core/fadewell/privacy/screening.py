"""What never reaches the disk: a message that is off the record, and clauses on barred topics."""

from collections.abc import Sequence

from fadewell.calls.operation import Operation
from fadewell.config import Config
from fadewell.errors import ConfigError, InvalidInputError, ModelError
from fadewell.privacy.leaning import leaning_on
from fadewell.reading.labels import Act, Flag, Topic
from fadewell.reading.model.inputs import Lead
from fadewell.reading.reader import Claim
from fadewell.storage.row import Row
from fadewell.text.clauses import clauses_in, with_joints
from fadewell.text.spans import blank, close_gaps, has_words, joined, overlap

_MAY_BE_BARRED = [t for t in Topic if t not in (Topic.OTHER, Topic.INSTRUCTION, Topic.TODO)]
_ON_TOPIC = 0.2  # The chance from which a clause is dropped. A miss costs more than a loss.
_SURE_OF_PRIVATE = 0.7  # Under this, the message is stored and withheld, which can be undone.


def check_topics(config: Config) -> None:
    known = dict.fromkeys([*_MAY_BE_BARRED, *config.topics])
    if unknown := [name for name in config.privacy.never if name not in known]:
        raise ConfigError(f"privacy.never has no topic {unknown[0]!r}. Use {', '.join(known)}.")


def screened(op: Operation, row: Row, lead: Lead) -> Row | None:
    """A new turn, or a note from a tool or a file, as it may be stored."""
    if row.is_turn and row.speaker.is_user and not op.via and _is_off_the_record(op, row, lead):
        return None
    if not op.config.privacy.never or not (row.is_turn or op.via):
        return row
    text = _without_barred(op, row.text, lead if row.speaker.is_person else None)
    tags = kept_tags(op, row.tags) if op.via else row.tags
    return row._replace(text=text, tags=tags) if has_words(text) else None


def kept_text(op: Operation, text: str) -> str:
    """The same for a text that a model gives to a stored memory."""
    if op.config.privacy.never and not has_words(text := _without_barred(op, text, Lead())):
        raise InvalidInputError("Nothing was changed: this memory never stores that topic.")
    return text


def kept_tags(op: Operation, tags: Sequence[str]) -> tuple[str, ...]:
    return tuple(tag for tag in tags if not (op.config.privacy.never and _is_barred(op, tag)))


def _is_off_the_record(op: Operation, row: Row, lead: Lead) -> bool:
    """If not, or if it also asks to forget, the queue reads it and withholds what it must."""
    try:
        sense = op.parts.reader.sense(row.text, lead)
    except ModelError:
        return False
    claims = sense.claims if sense else ()
    is_sure = any(each.act is Act.PRIVATE and each.sureness >= _SURE_OF_PRIVATE for each in claims)
    return is_sure and not any(each.act is Act.FORGET for each in claims)


def _without_barred(op: Operation, text: str, lead: Lead | None) -> str:
    """A reply, which has no `lead`, loses whole sentences. What cannot be read is not kept."""
    reader = op.parts.reader
    if not reader.can_read(text):
        return ""
    sense = None if lead is None else reader.sense(text, lead)
    claims = sense.claims if sense else ()
    clauses = clauses_in(text, [claim.span for claim in claims])
    told = [claim.span for claim in claims if _tells_barred(op, text, claim)]
    going = [
        span
        for span, _ in clauses
        if any(overlap(span, each) for each in told) or _is_barred(op, text[slice(*span)])
    ]
    if lead and lead.question.endswith("?"):  # The reader may miss an answer on an own topic.
        first = (span for span, _ in clauses[:1])
        going += [e for e in first if _is_on_own_topic(op, f"{lead.question} {text[slice(*e)]}")]
    if lead is None:
        going = [each.sentence for each in clauses if each.span in going]
    else:
        going += leaning_on(reader, text, clauses, going)
    staying = [span for span, _ in clauses if not any(overlap(span, each) for each in going)]
    if not (going and staying):
        return "" if going else text
    return close_gaps(blank(text, with_joints(text, joined(going, staying)))).strip(" ,;")


def _tells_barred(op: Operation, text: str, claim: Claim) -> bool:
    """An allergy may be filed under diet."""
    never = _built_in(op)
    if claim.topic in never or (Flag.SERIOUS in claim.flags and Topic.HEALTH in never):
        return True
    telling = f"{claim.question or ''} {text[slice(*claim.span)]}".lstrip()
    return _is_on_own_topic(op, telling, is_news=Flag.NEWS in claim.flags)


def _is_barred(op: Operation, clause: str) -> bool:
    chances = op.parts.reader.topics(clause)
    is_built_in = sum(chances[topic] for topic in _built_in(op)) >= _ON_TOPIC
    return is_built_in or _is_on_own_topic(op, clause)


def _built_in(op: Operation) -> list[Topic]:
    """The barred topics, but for those whose name a product has taken for its own."""
    return [Topic(name) for name in op.config.privacy.never if name not in op.config.topics]


def _is_on_own_topic(op: Operation, words: str, *, is_news: bool = False) -> bool:
    barred = op.config.topics.keys() & op.config.privacy.never
    return bool(barred and barred & op.parts.reader.own_topics_touched(words, is_news=is_news))
