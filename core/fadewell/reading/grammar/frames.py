"""Read one clause as a subject, a verb and the phrases around it."""

from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

from fadewell.reading.grammar import grammar, lexicon
from fadewell.reading.grammar.features import Aspect
from fadewell.reading.grammar.measures import is_time_word, opens_time
from fadewell.reading.grammar.orders import order_start
from fadewell.reading.grammar.words import Word, idiom_length, norms

_PRE_VERBAL = grammar.NEGATIONS | grammar.EMPHASIS | grammar.ADVERBS
_LEMMAS = dict.fromkeys(("am", "is", "are", "was", "were", "been"), "be") | {"has": "have"}
_PARTIAL_DENIALS = {("not", word) for word in ("just", "only", "always", "totally", "often")}
_PARTIAL_DENIALS |= {("now", "and"), ("half", "the")}  # "Now and then", "half the year".
_LIMITERS = grammar.listed(
    "also always parttime fulltime temporarily briefly occasionally sometimes"
)
_BEFALLING = lexicon.CHANGING | {verb.split()[0] for verb in lexicon.DISMISSING}
_LONGEST_SUBJECT = 10


class Phrase(NamedTuple):
    preposition: str  # "" for an object, "," for an adverb or an afterthought.
    words: list[Word]


@dataclass
class Frame:
    """A clause on its way to a statement. An instruction has no subject."""

    subject: list[Word]
    verb: str = ""
    tag: str = ""
    auxiliaries: list[str] = field(default_factory=list)
    phrases: list[Phrase] = field(default_factory=list)
    former: list[Word] = field(default_factory=list)
    negated: bool = False
    aspect: Aspect = Aspect.STATE

    def take(self, *prepositions: str) -> list[Word]:
        """Remove the first phrase with one of the prepositions, and return its words."""
        for index, phrase in enumerate(self.phrases):
            if phrase.preposition in prepositions:
                return self.phrases.pop(index).words
        return []

    @property
    def first(self) -> Phrase:
        return self.phrases[0] if self.phrases else Phrase(",", [])


def read_frame(words: list[Word]) -> Frame | None:
    """The clause's frame, or None when it is not one plain clause."""
    if (order := order_start(words)) is not None:
        return _read_order(words, order)
    at = _find_verb(words)
    if at is None:
        return None
    start = at
    while start and _is_adverb(words[start - 1]):
        start -= 1
    lead, subject = _split_lead(words[:start])
    frame = Frame(subject)
    end = _read_verbs(frame, words, at)
    tail = words[end:]
    if not 0 < len(subject) <= _LONGEST_SUBJECT or any(map(_embeds_clause, tail)):
        return None
    if any(pair in _PARTIAL_DENIALS for pair in pairwise(norms(words))):
        return None
    adverbs = [word for word in words[start:end] if _is_adverb(word)]
    frame.phrases = _phrases(_read_markers(frame, tail))
    frame.phrases += _phrases(_read_markers(frame, lead), opening=",")
    frame.phrases += [Phrase(",", [word]) for word in _read_markers(frame, adverbs)]
    frame.phrases.sort(key=lambda phrase: phrase.preposition == ",")
    return frame


def _read_order(words: list[Word], at: int) -> Frame:
    opening = norms(words[:at])
    frame = Frame([], words[at].norm, "VB", phrases=_phrases(words[at + 1 :]))
    if "," in opening and opening[0] not in {"from", "going"}:
        condition, opening = words[: opening.index(",")], opening[opening.index(",") :]
        frame.phrases.append(Phrase(",", condition))
    frame.negated = not grammar.NEGATIONS.isdisjoint(opening)
    if "now" in opening or "forward" in opening:
        frame.aspect = Aspect.NEW
    return frame


def opens_with_verb(words: list[Word]) -> bool:
    return next((w.tag.startswith(("VB", "MD")) for w in words if not _is_adverb(w)), False)


def _is_adverb(word: Word) -> bool:
    return word.norm in _PRE_VERBAL or (word.tag == "RB" and word.norm.endswith("ly"))


def _embeds_clause(word: Word) -> bool:
    return word.norm in grammar.SPEAKERS or word.norm in grammar.AUXILIARIES - {"am", "may", "be"}


def _find_verb(words: list[Word]) -> int | None:
    """Where the verbs begin. Word order decides where it can, since tags of short texts err."""
    content = [i for i, word in enumerate(words) if not _is_adverb(word)]
    if content and words[content[0]].tag == "VB" and not _auxiliary_follows(words, content[0]):
        return None
    for before, at in zip([None, *content], content, strict=False):
        word = words[at]
        after_speaker = before is not None and words[before].norm in grammar.SPEAKERS
        if after_speaker and word.tag != "CC":
            return at
        if before is not None and word.is_finite and not _auxiliary_follows(words, at):
            return at
    guesses = (at for at in content[1:] if _may_be_verb(words, at))
    return next(guesses, next((at for at in content if words[at].norm == "'s"), None))


def _may_be_verb(words: list[Word], at: int) -> bool:
    """Whether a word tagged as a noun stands where a verb would: "the gate sticks in winter"."""
    word = words[at]
    if word.norm.removesuffix("s") in lexicon.COMMON_VERBS:
        return True
    after_subject = words[0].norm in {"the", "my", "our"} and words[at - 1].tag == "NN"
    return after_subject and word.tag == "NNS" and at < len(words) - 2


def _auxiliary_follows(words: list[Word], at: int) -> bool:
    """Whether a seeming verb is the end of the subject, as in "the nightly build is slow"."""
    following = norms(words[at + 1 : at + 2])
    return words[at].norm not in grammar.AUXILIARIES and following in (["is"], ["are"], ["has"])


def _split_lead(words: list[Word]) -> tuple[list[Word], list[Word]]:
    """Part what comes before the subject ("On Mondays") from the subject."""
    said = norms(words)
    if not said or (said[-1] in grammar.SPEAKERS and "and" not in said[-2:]):
        return words[:-1], words[-1:]
    if "," in said:
        cut = len(said) - said[::-1].index(",")
    elif said[0] in grammar.PREPOSITIONS or opens_time(said[0], said[1:3]):
        openers = [i for i, word in enumerate(said) if i > 1 and word in {"the", "my", "our"}]
        cut = openers[-1] if openers else 0
    else:
        cut = idiom_length(words, 0, grammar.NOVELTY | grammar.ADDITIONS)
    return words[:cut], words[cut:]


def _read_verbs(frame: Frame, words: list[Word], at: int) -> int:
    """Read the auxiliaries and the main verb, and return where the rest begins."""
    while words[at].norm in grammar.AUXILIARIES or words[at].norm == "got":
        ahead = next((i for i in range(at + 1, len(words)) if not _is_adverb(words[i])), None)
        if ahead is None or not _continues(words[at], words[ahead]):
            break
        frame.auxiliaries.append("was" if words[at].norm == "got" else words[at].norm)
        at = ahead
    verb = words[at]
    frame.tag, frame.verb = verb.tag, _LEMMAS.get(verb.norm, verb.lemma)
    if verb.norm == "'s":
        frame.verb = "be"
    elif verb.tag == "NNS" and verb.norm.removesuffix("s") in lexicon.COMMON_VERBS:
        frame.verb = verb.norm.removesuffix("s")  # Tagged as a noun, "lives" has the lemma "life".
    elif "be" in map(_LEMMAS.get, frame.auxiliaries) and verb.tag != "VBG":
        frame.tag = "VBN"
    if _LEMMAS.get(frame.auxiliaries[-1] if frame.auxiliaries else "") == "be":
        frame.auxiliaries.append(verb.norm)  # Its own form names a passive or a progressive.
    return at + 1


def _continues(auxiliary: Word, word: Word) -> bool:
    if _LEMMAS.get(auxiliary.norm) == "be":
        if word.capital and not auxiliary.capital:  # A name: "My timezone is PST".
            return False
        return word.tag in {"VBG", "VBN", "VBD"} and (
            word.norm not in lexicon.STATES or word.lemma in lexicon.LASTING
        )
    if auxiliary.norm == "got":
        return word.tag in {"VBN", "VBD"} and word.lemma in _BEFALLING
    if auxiliary.norm in {"have", "has", "had"}:
        return word.tag in {"VBN", "VBD"}
    return word.tag.startswith("VB") or word.norm in lexicon.COMMON_VERBS


def _read_markers(frame: Frame, words: list[Word]) -> list[Word]:
    """Note negation and novelty on the frame, and return the words that say something else."""
    kept: list[Word] = []
    at = 0
    while at < len(words):
        word, pair = words[at], norms(words[at : at + 2])
        length = 1
        if pair == ["no", "longer"]:
            frame.negated, frame.aspect, length = True, Aspect.NEW, 2
        elif pair in (["instead", "of"], ["rather", "than"]) or (word.norm == "not" and kept):
            frame.former = words[at + (1 if word.norm == "not" else 2) :]
            break
        elif word.norm in grammar.NEGATIONS and not kept:
            frame.negated = not frame.negated
        elif novelty := idiom_length(words, at, grammar.NOVELTY):
            frame.aspect, length = Aspect.NEW, novelty
        elif word.norm not in grammar.EMPHASIS:
            kept.append(word)
        at += length
    return kept


def _phrases(words: list[Word], opening: str = "") -> list[Phrase]:
    phrases = [Phrase(opening, [])]
    said = norms(words)
    for at, word in enumerate(words):
        current = phrases[-1]
        last = at == len(words) - 1
        if word.norm == "," and not _inside_date(said, at):
            phrases.append(Phrase(",", []))
        elif word.norm in grammar.PREPOSITIONS and not last and not _is_bare(current):
            phrases.append(Phrase(word.norm, []))
        elif _opens_adverbial(words, at) and not _is_bare(current) and not _is_time(current):
            phrases.append(Phrase(",", [word]))
        elif not word.is_mark:
            current.words.append(word)
    return [phrase for phrase in phrases if phrase.words]


def _is_bare(phrase: Phrase) -> bool:
    return phrase.preposition in grammar.PREPOSITIONS and not phrase.words


def _is_time(phrase: Phrase) -> bool:
    return (
        phrase.preposition == "," and bool(phrase.words) and not is_time_word(phrase.words[-1].norm)
    )


def _inside_date(said: list[str], at: int) -> bool:
    return 0 < at < len(said) - 1 and said[at + 1].isdigit() and len(said[at + 1]) == 4


def _opens_adverbial(words: list[Word], at: int) -> bool:
    word = words[at]
    if at == len(words) - 1 and word.norm in grammar.ADDITIONS | {"recently", "lately", "daily"}:
        return True
    return word.norm in _LIMITERS or opens_time(word.norm, norms(words[at + 1 : at + 4]))
