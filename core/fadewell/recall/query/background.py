"""Telling what a message asks from its background: a pasted text, or the turns before it."""

from collections.abc import Sequence

from fadewell.reading.authorship import marked_spans, own_text
from fadewell.reading.reader import is_reply
from fadewell.recall import tuning
from fadewell.recall.plan import Plan
from fadewell.records import Turn
from fadewell.text.sentences import question_share, split_sentences

_READ_CHARS = 1_000  # About as much as an embedding model takes in.
_EDGE_SENTENCES = 3
_EARLIER_TURNS = 3
_EARLIER_CHARS = 300
_REPLY_CHARS = 120


def asked_part(message: str, own: str) -> tuple[str, float]:
    """What a long message asks, and how much of the search goes by all of it, from 0 to 1.

    `own` is the message with line breaks in place of what is borrowed.
    """
    if len(message) <= tuning.LONG_CHARS:
        return message, 0.0
    sentences = split_sentences(own) or split_sentences(message)
    ends = list(dict.fromkeys(sentences[:1] + sentences[-_EDGE_SENTENCES:]))
    asked = [each for each in ends if question_share(each)] or ends[:1] + ends[1:][-1:]
    pasted_chars = own.count("\n") - message.count("\n")
    is_pasted = len(message) > tuning.PASTED_CHARS or 2 * pasted_chars > len(message)
    text = " ".join(asked)
    if len(text) > _READ_CHARS:
        text = f"{text[: _READ_CHARS // 2]} {text[-_READ_CHARS // 2 :]}"
    return text, tuning.PASTED_SHARE if is_pasted else tuning.TYPED_SHARE


def topic_of(recent: Sequence[Turn]) -> str:
    """What the conversation is about: people's last turns, and how the last reply opened and ended.

    More of the reply would drown them.
    """
    said = [turn.text for turn in recent if not is_reply(turn)][-_EARLIER_TURNS:]
    asked = (asked_part(text, own_text(text, marked_spans(text)))[0] for text in said)
    pieces = [each[-_EARLIER_CHARS:] for each in asked]
    if recent and is_reply(recent[-1]):
        first, *rest = split_sentences(recent[-1].text)
        pieces += [sentence[:_REPLY_CHARS] for sentence in (first, *rest[-1:])]
    return " ".join(pieces)


def recent_share(plan: Plan, term_count: int) -> float:
    """The less a message says for itself, the more the search goes by the turns before it."""
    if plan.recent in ("never", "instead"):
        return float(plan.recent == "instead")
    is_brief = plan.recent == "if_brief" and term_count <= tuning.BRIEF_TERMS
    share = min(tuning.MOST_SHARE, plan.wants.recent_topic + tuning.BRIEF_SHARE * is_brief)
    return share if share >= tuning.LEAST_RECENT_SHARE else 0.0
