"""Cut a text into clauses, and tell those that assert something from those that do not.

The small model tags words well but often attaches them wrongly, so the cuts follow the tags and
the order of the words, and not the tree.
"""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

from fadewell.reading.grammar import grammar
from fadewell.reading.grammar.lexicon import COMMON_VERBS
from fadewell.reading.grammar.orders import order_start
from fadewell.reading.grammar.words import Word, idiom_length, norms, read_words
from fadewell.text.sentences import sentence_spans

if TYPE_CHECKING:
    from spacy.tokens import Doc

_QUOTED = re.compile(
    r"```.*?(?:```|\Z)|`[^`\n]*`|\"[^\"]{0,600}\"|“[^“”]{0,600}”|^>[^\n]*"
    r"|(?<!\w)['‘](?=\w)(?:[^'‘’\n]|(?<=\w)['’](?=\w)){0,600}['’](?!\w)",
    re.DOTALL | re.MULTILINE,
)
_STOPS = frozenset({";", "-", "--", "—", "–", "...", "…"})
_JOINTS = _STOPS | grammar.COORDINATORS | grammar.ASIDES | {","}
_OPENING = grammar.FILLERS | grammar.OPENERS
_PADDING = grammar.FILLERS | grammar.EMPHASIS | grammar.COORDINATORS
_RULE_WORDS = frozenset({"if", "unless", "when", "whenever", "before", "after"})
_POLITE = grammar.listed("please let 's us is can could you now")
_LONGEST_SENTENCE = 120


class Clause(NamedTuple):
    words: list[Word]
    asserted: bool
    joint: str  # The word that ties it to the clause before; "" at the start of a sentence.


def split_clauses(doc: Doc) -> Iterator[Clause]:
    text, words = doc.text, read_words(doc)
    starts = [word.start for word in words]
    quote_edges = [edge for quote in _QUOTED.finditer(text) for edge in quote.span()]
    sentences = [
        words[bisect_left(starts, start) : bisect_left(starts, end)]
        for start, end in sentence_spans(text)
    ]
    staged = False
    for sentence, following in pairwise([*sentences, []]):
        meant = not staged and not _retracts(following)
        for clause in _sentence_clauses(sentence):
            quoted = bisect_right(quote_edges, clause.words[0].start) % 2 == 1
            yield clause if meant and not quoted else clause._replace(asserted=False)
        staged = staged or _stages(sentence)


def _stages(sentence: list[Word]) -> bool:
    """Whether this sets a scene for what follows: "Let's pretend we are pirates"."""
    said = norms(sentence)
    opening = next((word for word in said if word not in _POLITE), "")
    return (opening in grammar.STAGING and "!" not in said) or _introduces_sample(said)


def _introduces_sample(said: list[str]) -> bool:
    """Whether what follows is pasted, so that its "I" may be anyone."""
    if said[-1:] == [":"]:
        return not (grammar.SAMPLES | grammar.REPORTING).isdisjoint(said)
    requests = grammar.SPEAKERS.isdisjoint(said)  # Unlike "I loved this article."
    return any(
        (requests and first in {"this", "following"} and second in grammar.SAMPLES)
        or (first, second) == ("say", "this")
        for first, second in pairwise(said)
    )


def _retracts(sentence: list[Word]) -> bool:
    said = norms(word for word in sentence if not word.is_mark)
    endings = {" ".join(said[-length:]) for length in (1, 2)}
    return len(said) <= 4 and not grammar.RETRACTIONS.isdisjoint(endings)


def _sentence_clauses(sentence: list[Word]) -> Iterator[Clause]:
    if len(sentence) > _LONGEST_SENTENCE:
        yield Clause(sentence, asserted=False, joint="")
        return
    said = norms(sentence)
    asks = any("?" in word for word in said[-3:])
    if not asks and _is_rule(whole := _trimmed(sentence)):
        yield Clause(whole, asserted=True, joint="")
        return
    parts = [
        (j, words) for j, part in _cut(_with_verbs_restored(sentence)) if (words := _trimmed(part))
    ]
    asserted = grammar.CONDITIONS.isdisjoint(said) and not (parts and _takes_back(parts[-1][1]))
    if asks and not any(_opens_question(words) for _, words in parts):
        asserted = False
    for joint, words in parts:
        # A hedge or a question reaches over the rest of its sentence.
        hedged = not grammar.HEDGES.isdisjoint(norms(words)) and order_start(words) is None
        asserted = asserted and not hedged and not _opens_question(words)
        yield Clause(words, asserted, joint)


def _cut(sentence: list[Word]) -> Iterator[tuple[str, list[Word]]]:
    """Cut at each joint that has a clause on both sides; other joints are inside a list."""
    joints = [i for i, word in enumerate(sentence) if i and word.norm in _JOINTS]
    start, joint = 0, ""
    for here, following in pairwise([*joints, len(sentence)]):
        before, after = sentence[start:here], sentence[here + 1 : following]
        if sentence[here].norm == "so" and not _opens_clause(after):
            continue
        closed = _has_verb(before) or _is_address(before) or sentence[here].norm in _STOPS
        if closed and _stands_alone(after, sentence[here].norm):
            yield joint, before
            joint = sentence[here].norm
            start = here if joint in grammar.ASIDES else here + 1
    yield joint, sentence[start:]


def _has_verb(words: list[Word]) -> bool:
    return any(word.is_finite for word in words) or (bool(words) and words[0].tag == "VB")


def _stands_alone(words: list[Word], joint: str) -> bool:
    """One word after "and" ends a list more often than it is a clause, whatever its tag."""
    if len([word for word in words if not word.is_mark]) < 2 and joint not in _STOPS:
        return False
    return _has_verb(words) or _opens_clause(words)


def _opens_clause(words: list[Word]) -> bool:
    if len(words) < 2:
        return False
    first, second = words[:2]
    if first.norm in {"please", "always", "never", "now"}:
        return second.tag.startswith("VB") or order_start(words) is not None
    if first.norm in grammar.SPEAKERS or first.tag == "VB":
        return True
    return not first.tag.startswith(("JJ", "RB")) and _has_verb(words)


def _is_address(words: list[Word]) -> bool:
    """A greeting or a name before a comma, which does not qualify what follows."""
    return bool(words) and (words[0].norm in grammar.FILLERS or words[0].tag == "UH")


def _opens_question(words: list[Word]) -> bool:
    if len(words) < 3:
        return False
    first, second = norms(words[:2])
    inverted = first in grammar.AUXILIARIES and second in grammar.SPEAKERS | {"you", "it", "there"}
    return inverted or first in grammar.QUESTION_WORDS - {"when", "which"}


def _takes_back(words: list[Word]) -> bool:
    """Whether these closing words hedge all before them: "..., I think", "..., said Bob"."""
    return len(words) <= 3 and not grammar.HEDGES.isdisjoint(norms(words))


def _is_rule(words: list[Word]) -> bool:
    """Whether this is an instruction with a condition, which must stay in one piece."""
    return order_start(words) is not None and not _RULE_WORDS.isdisjoint(norms(words))


def _with_verbs_restored(sentence: list[Word]) -> list[Word]:
    """Mend the tag of "work" in "I live in Rome and work at home", often taken for a noun."""
    mended = list(sentence)
    speaking = False
    for at, (before, word, after) in enumerate(
        zip(sentence, sentence[1:], sentence[2:], strict=False), 1
    ):
        speaking = speaking or before.norm in grammar.SPEAKERS
        governs = after.norm in grammar.PREPOSITIONS or after.norm in grammar.ARTICLES
        if (
            speaking
            and governs
            and before.norm in {"and", "but", ","}
            and word.norm in COMMON_VERBS
        ):
            mended[at] = word._replace(tag="VBP", lemma=word.norm)
    return mended


def _trimmed(words: list[Word]) -> list[Word]:
    """The clause less the filler at its edges; empty when it is all filler."""
    start, end = 0, len(words)
    while start < end and (length := _opening_length(words, start)):
        start += length
    while start < end and (length := _closing_length(words[start:end])):
        end -= length
    return words[start:end]


def _opening_length(words: list[Word], start: int) -> int:
    first = words[start]
    if first.is_mark or first.norm in grammar.EMPHASIS - {"just"}:
        return 1
    label = idiom_length(words, start, grammar.LABELS)
    if label and norms(words[start + label : start + label + 1]) in ([","], [":"], []):
        return label
    return idiom_length(words, start, _OPENING)


def _closing_length(words: list[Word]) -> int:
    last = words[-1]
    if last.is_mark or last.norm in grammar.COORDINATORS | {"though", "btw", "lol", "haha"}:
        return 1
    for length in range(1, min(4, len(words) - 1) + 1):
        after_comma = words[-length - 1].norm == ","
        if (after_comma or length > 2) and " ".join(norms(words[-length:])) in _PADDING:
            return length
    return 0
