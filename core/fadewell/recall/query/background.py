"""Telling what a message asks from its background: a pasted text, or the turns before it."""

from collections.abc import Sequence
from typing import NamedTuple

from fadewell.reading.authorship import borrowed_spans, own_text
from fadewell.records import Turn
from fadewell.text.sentences import question_share, split_sentences
from fadewell.text.speakers import ASSISTANT, speaker_id_of

_LONG_CHARS = 400
_PASTED_CHARS = 1_200  # Nobody types more than this, so the rest was pasted.
_READ_CHARS = 1_000  # About as much as an embedding model takes in.
_EDGE_SENTENCES = 3
_EARLIER_TURNS = 3
_EARLIER_CHARS = 300
_REPLY_CHARS = 120


class Ask(NamedTuple):
    """`share` is how much of the search goes by the background, from 0 to 1."""

    text: str
    background: str = ""
    share: float = 0.0


def ask_of(message: str) -> Ask:
    """A long message is searched by what it asks, with all of it as the background."""
    if len(message) <= _LONG_CHARS:
        return Ask(message)
    borrowed = borrowed_spans(message)
    sentences = split_sentences(own_text(message, borrowed)) or split_sentences(message)
    ends = list(dict.fromkeys(sentences[:1] + sentences[-_EDGE_SENTENCES:]))
    asked = [each for each in ends if question_share(each)] or ends[:1] + ends[1:][-1:]
    pasted_chars = sum(stop - start for start, stop, _ in borrowed)
    is_pasted = len(message) > _PASTED_CHARS or 2 * pasted_chars > len(message)
    text = " ".join(asked)
    if len(text) > _READ_CHARS:
        text = f"{text[: _READ_CHARS // 2]} {text[-_READ_CHARS // 2 :]}"
    return Ask(text, message, 0.25 if is_pasted else 0.7)


def topic_of(recent: Sequence[Turn]) -> str:
    """What the conversation is about: people's last turns, and how the last reply opened and ended.

    More of the reply would drown them.
    """
    by_assistant = [speaker_id_of(turn.speaker, turn.role, "") == ASSISTANT for turn in recent]
    said = [turn.text for turn, is_reply in zip(recent, by_assistant, strict=True) if not is_reply]
    pieces = [ask_of(text).text[-_EARLIER_CHARS:] for text in said[-_EARLIER_TURNS:]]
    if recent and by_assistant[-1]:
        first, *rest = split_sentences(recent[-1].text)
        pieces += [sentence[:_REPLY_CHARS] for sentence in (first, *rest[-1:])]
    return " ".join(pieces)
