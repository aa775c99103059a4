"""How a text is put before the model, and how its scores are laid out. Training uses the same."""

from itertools import accumulate
from typing import NamedTuple

from fadewell.reading.labels import FAMILIES, Act, Flag, Intent, Lasts, Topic
from fadewell.runtime.downloads import model_file
from fadewell.text.questions import last_question
from fadewell.text.spans import Span

OUTSIDE, BEGINS, GOES_ON = range(3)  # Where a token stands to a span.

_HEADS = {
    "edge": 3,
    "act": len(Act),
    "topic": len(Topic),
    "lasts": len(Lasts),
    "flags": len(Flag),
    "intent": len(Intent),
    "needs": len(Topic),
    "families": len(FAMILIES),  # Whether the text has any span of each.
    "shared": 3 + len(Act),  # The whole text's part in each token's `edge` and `act`.
}
SCORES = sum(_HEADS.values())
# Each head's part of a token's scores.
HEADS = {
    name: slice(end - size, end)
    for (name, size), end in zip(_HEADS.items(), accumulate(_HEADS.values()), strict=True)
}

SHARED = slice(0, _HEADS["shared"])  # Where those two heads lie.

_MOST_TOKENS = 256
_REPLY_CHARS, _SAID_CHARS = 150, 100


class Lead(NamedTuple):
    """The turns that lead up to a message."""

    reply: str = ""
    said: str = ""  # The same speaker's last message.
    is_playing: bool = False  # That was part of a role play.

    @property
    def question(self) -> str:
        """What a short answer answers."""
        return last_question(self.reply)

    @property
    def text(self) -> str:
        """A reply counts up to its last question, since the message may answer that.

        A message that nobody answered sets nothing up, unless it was part of a game.
        """
        if not (self.reply or self.is_playing):
            return ""
        asked = max(self.reply.rfind("?"), self.reply.rfind("？")) + 1
        parts = {
            "assistant": self.reply[: asked or None][-_REPLY_CHARS:],
            "playing" if self.is_playing else "user": self.said[:_SAID_CHARS],
        }
        return " ".join(f"{speaker}: {words}" for speaker, words in parts.items() if words)


class Tokens(NamedTuple):
    ids: list[int]
    types: list[int]  # 1 for what only stands beside the text.
    spans: list[Span]  # Of the text's own tokens, which follow the opening one.


class Tokenizer:
    def __init__(self, place: str) -> None:
        import tokenizers

        self._tokenizer = tokenizers.Tokenizer.from_file(str(model_file(place, "tokenizer.json")))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_MOST_TOKENS)

    def __call__(self, text: str, beside: str = "") -> Tokens:
        """A line break would be dropped, and it tells much, so a sign takes its place."""
        own = self._tokenizer.encode(text.replace("\n", "¶"))
        rest = self._tokenizer.encode(beside).ids[1:] if beside else []
        return Tokens(own.ids + rest, [0] * len(own.ids) + [1] * len(rest), own.offsets[1:-1])
