"""The sentences of a hit that bear most on the query."""

from collections.abc import Callable, Sequence

from fadewell.fading.condense.amounts import amount_in
from fadewell.fading.condense.extractive import SUMMARY_CHARS, clip_around, in_order
from fadewell.fading.condense.sentence_groups import sentence_groups
from fadewell.recall import tuning
from fadewell.recall.context.listings import lines_in, listings_in
from fadewell.recall.search.ranked import Ranked
from fadewell.text.spans import blank
from fadewell.text.speakers import ASSISTANT
from fadewell.text.terms import terms

_READ_WHOLE_CHARS = 3_000
_LOOK_AHEAD_CHARS = 300  # A claim may be taken back just after the chunk ends.
_HEADING_CHARS = 60
_MOST_ELSEWHERE = 12


class Excerpts:
    """Sentences that must stay together, such as a claim and its retraction, count as one."""

    def __init__(self, hit: Ranked, query_terms: Sequence[str]) -> None:
        self._wanted = frozenset(query_terms)
        self._is_reply = hit.row.speaker.id == ASSISTANT
        self._sentences = _sentences_of(hit, self._wanted)
        self._merits = dict(sorted(self._rate(hit).items(), key=lambda pair: -pair[1]))

    def best(self, limit: int, is_needless: Callable[[str], bool]) -> str:
        """The best sentence, cut to `limit` characters. A reply's heading brings what it heads."""
        index = next((i for i in self._merits if not is_needless(self._sentences[i])), None)
        if index is None:
            return ""
        text = self._sentences[index]
        for following in self._sentences[index + 1 :] if self._is_reply else ():
            if len(text) > _HEADING_CHARS or is_needless(following):
                break
            text += f" {following}"
        return clip_around(text, limit, self._wanted)

    def amount(self, limit: int, is_needless: Callable[[str], bool]) -> str:
        return amount_in(self.best(limit, is_needless), self._wanted)

    def several(self, is_needless: Callable[[str], bool]) -> str:
        """The best few, in their order. Of a reply, that is the chunk that matched."""
        least = 0 if self._is_reply else tuning.RUNNER_UP * max(self._merits.values(), default=0)
        kept: dict[int, str] = {}
        room = SUMMARY_CHARS
        for index, merit in self._merits.items():
            sentence = self._sentences[index]
            if merit < least or is_needless(sentence) or sentence in kept.values():
                continue
            if not kept or len(sentence) <= room:
                kept[index] = clip_around(sentence, room, self._wanted)
                room -= len(kept[index])
        return in_order(kept) if kept else ""

    def _rate(self, hit: Ranked) -> dict[int, float]:
        """A sentence with a vector has its own merit. Any other goes by its chunk and its words."""
        if len(self._sentences) == 1:
            return {0: 1.0}
        pieces = [(" ".join(hit.row.text[p.start : p.stop].split()), p) for p in hit.pieces]
        merits = {}
        for index, sentence in enumerate(self._sentences):
            own = [p.merit for text, p in pieces if p.is_sentence and text in sentence]
            if own:
                merits[index] = max(own)
                continue
            chunks = [p.merit for text, p in pieces if not p.is_sentence and sentence[:30] in text]
            held = len(self._wanted.intersection(said := terms(sentence)))
            length, keywords = min(len(said), 8) / 8, held / (held + 1)
            share = tuning.LENGTH_MERIT * length + tuning.KEYWORD_MERIT * keywords
            merits[index] = max(chunks, default=0) * share
        return merits


def _sentences_of(hit: Ranked, wanted: frozenset[str]) -> list[str]:
    """Of its code, only a line that has more of the query's words than any of its prose."""
    if not (listings := listings_in(hit.row)):
        return _near_match(hit, hit.row.text)
    prose = blank(hit.row.text, listings, "\n")
    sentences = _near_match(hit, prose) or _groups_in(prose)[:_MOST_ELSEWHERE]

    def held(text: str) -> int:
        return len(wanted.intersection(terms(text)))

    line = max(lines_in(hit.row.text, listings, hit.span), key=held, default="")
    is_sought = held(line) > max(map(held, sentences), default=-1)
    return [*sentences, line] if line and is_sought else sentences


def _groups_in(text: str) -> list[str]:
    return [" ".join(group) for group in sentence_groups(text)]


def _near_match(hit: Ranked, text: str) -> list[str]:
    if len(text) - text.count("\n") <= _READ_WHOLE_CHARS and hit.row.speaker.id != ASSISTANT:
        return _groups_in(text)
    best = max(hit.pieces, key=lambda piece: piece.merit)
    start, stop = hit.span if hit.span[0] <= best.start < hit.span[1] else (best.start, best.stop)
    groups = sentence_groups(text[start : stop + _LOOK_AHEAD_CHARS])
    length = len("".join(text[start:stop].split()))
    found = []
    for group in groups:
        if length <= 0:
            break
        found.append(" ".join(group))
        length -= len("".join(found[-1].split()))
    return found
