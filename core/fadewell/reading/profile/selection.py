"""Choosing the clauses in which a speaker tells of themselves and their household."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise
from typing import NamedTuple

from fadewell.reading.authorship import Borrowed, Origin, own_text
from fadewell.reading.classify.model import Classifier
from fadewell.reading.profile.clauses import (
    clause_spans,
    is_meant_to_last,
    names_speaker,
    opens_with_request,
    points_back,
    stands_alone,
    trimmed,
)
from fadewell.reading.profile.judging import LIKELY, SURE, Clause, Sentence, by_label
from fadewell.reading.profile.topics import ESSENTIAL, INSTRUCTION, SAFETY, TOPICS
from fadewell.reading.profile.voice import Voice, ends_of, is_borrowed, is_declared_own, opens_game
from fadewell.reading.reader import Embed
from fadewell.text.sentences import sentence_spans
from fadewell.text.spans import Span

_MOST_SENTENCES = 24  # Of a longer message, the first and the last are read.
_MOST_CLAUSES = 12  # A sentence with more is a list.
_LONGEST_SENTENCE = 1_500
_LONGEST_QUOTATION = 60
_LONGEST_NEWS = 120
_LONGEST_ENTRY = 300


class Choice(NamedTuple):
    start: int
    stop: int
    topic: str
    tells_change: bool
    is_essential: bool  # It is on an essential topic, and the classifier is sure enough of that.


class Selection(NamedTuple):
    choices: list[Choice]
    borrowed: list[Borrowed]  # Those that were known, and any that the classifier found.


@dataclass(frozen=True)
class Selector:
    classifier: Classifier
    embed: Embed
    by_clause: bool = True  # Whole sentences are quicker to judge.
    name: str | None = None  # Given for a note, where the user's name is read as "User".
    voices: Classifier | None = None  # Given for a turn, which is also judged as a whole.

    def select(
        self, text: str, borrowed: Sequence[Borrowed], set_up: Callable[[], float]
    ) -> Selection:
        """`set_up` gives the chance that the speaker's last message led up to borrowed words."""
        own = _readable(text, borrowed)
        sentences = self._judged(own)
        choices = self._chosen(own, sentences)
        if not (self.voices and sentences) or is_declared_own(text):
            return Selection(choices, [*borrowed])
        voice = Voice.of(self.voices, self.embed(ends := ends_of(text)), ends)
        clauses = [clause for whole, parts in sentences for clause in (whole, *parts)]
        if not borrowed and opens_game(text, voice, clauses):
            return Selection([], [(0, len(text), str(Origin.PLAYED))])
        if not choices or not is_borrowed(voice, clauses, set_up()):
            return Selection(choices, [*borrowed])
        claims = [each for each in choices if _is_claim(each, own)]
        if borrowed:  # The known spans explain the verdict, so a claim beside them stands.
            return Selection(claims, [*borrowed])
        return Selection([], [(*_around(claims, sentences), str(voice.origin))] if claims else [])

    def texts_in(self, own: str) -> dict[Span, str]:
        """What is embedded to judge a text: each sentence, and its clauses if it has several."""
        cuts = self._cuts(own)
        spans = [*cuts, *(span for cut in cuts.values() if len(cut) > 1 for span in cut)]
        return {span: self._as_read(own[slice(*span)]) for span in spans}

    def topic_of(self, entry: str) -> Choice:
        """The likeliest topic of a text that is known to be an entry."""
        [chances] = by_label(self.classifier, self.embed([entry]), [entry])
        return _choice([Clause(0, len(entry), entry, chances)], 0, len(entry))

    def _chosen(self, own: str, sentences: list[Sentence]) -> list[Choice]:
        clauses = [clause for sentence in sentences for clause in sentence.clauses]
        before = {later.start: earlier.start for earlier, later in pairwise(clauses)}
        choices: list[Choice] = []
        for sentence in filter(self._may_tell, sentences):
            for choice in _choices(sentence, own):
                if choice.start in before and points_back(own[choice.start : choice.stop]):
                    choice = _with_antecedent(own, choice, before[choice.start], choices)
                choices.append(choice)
        choices = [_with_sequel(own, choice, clauses, choices) for choice in choices]
        return [each for each in choices if each.stop - each.start <= _LONGEST_ENTRY]

    def _as_read(self, text: str) -> str:
        if not self.name:
            return text
        return re.sub(rf"^{re.escape(self.name)}\b", "User", text, flags=re.IGNORECASE)

    def _may_tell(self, sentence: Sentence) -> bool:
        """Most notes are about things. One that names no person needs the classifier to be sure."""
        whole = sentence.whole
        if self.name is None or names_speaker(self._as_read(whole.text)):
            return True
        return whole.told >= SURE and whole.chances[whole.topic] >= LIKELY

    def _cuts(self, own: str) -> dict[Span, list[Span]]:
        sentences = list(sentence_spans(own))
        if len(sentences) > _MOST_SENTENCES:
            sentences = sentences[: _MOST_SENTENCES // 2] + sentences[-_MOST_SENTENCES // 2 :]
        cuts = {each: list(islice(clause_spans(own, each), _MOST_CLAUSES)) for each in sentences}
        return {
            each: cut if self.by_clause and len(cut) < _MOST_CLAUSES else [trimmed(own, each)]
            for each, cut in cuts.items()
            if cut and each[1] - each[0] <= _LONGEST_SENTENCE
        }

    def _judged(self, own: str) -> list[Sentence]:
        if not (spans := self.texts_in(own)):
            return []
        texts = list(spans.values())
        chances = dict(zip(spans, by_label(self.classifier, self.embed(texts), texts), strict=True))

        def clause(span: Span, judged_as: Span) -> Clause:
            return Clause(*span, own[slice(*span)], chances[judged_as])

        return [
            Sentence(
                clause(trimmed(own, each), each),
                [clause(span, span if len(cut) > 1 else each) for span in cut],
            )
            for each, cut in self._cuts(own).items()
        ]


def _readable(text: str, borrowed: Sequence[Borrowed]) -> str:
    """The own words. A short quotation leaves its sentence whole: 'sign off with "it"'."""
    own = own_text(text, borrowed)
    for start, stop, _ in borrowed:
        is_inline = re.fullmatch(r"\w [\"'“‘`]", text[max(0, start - 2) : start + 1])
        if is_inline and stop - start <= _LONGEST_QUOTATION:
            own = own[:start] + '"it'.ljust(stop - start - 1) + '"' + own[stop:]
    return own


def _is_claim(choice: Choice, own: str) -> bool:
    """Only an "I" or an order can be mistaken for the speaker's."""
    return choice.topic == INSTRUCTION or names_speaker(own[choice.start : choice.stop])


def _around(claims: list[Choice], sentences: list[Sentence]) -> Span:
    """From the sentence of the first claim to that of the last."""
    first, last = claims[0].start, claims[-1].stop
    wholes = [whole for whole, _ in sentences if first < whole.stop and whole.start < last]
    return min([first, *(w.start for w in wholes)]), max([last, *(w.stop for w in wholes)])


def _choices(sentence: Sentence, own: str) -> Iterator[Choice]:
    """A chosen clause takes in its neighbours, unless they ask or have a subject of their own."""
    whole, clauses = sentence
    chosen = [each for each in clauses if each.is_chosen]
    if all(each.topic == INSTRUCTION for each in chosen):
        # Only the whole tells a rule from a request: "Just this once, always round down".
        if whole.is_chosen and (whole.topic == INSTRUCTION or not chosen):
            yield _choice([whole], whole.start, whole.stop)
            return
        texts = [each.text for each in chosen]
        requests = (each.chances["one-off"] + each.chances["task"] for each in clauses)
        is_request = whole.chances["one-off"] + whole.chances["task"] > whole.chances[INSTRUCTION]
        if is_request and max(requests) >= LIKELY and not any(map(is_meant_to_last, texts)):
            return
    for run in _runs(sentence, own):
        if chosen := [each for each in run if each.is_chosen]:
            yield _choice(chosen, run[0].start, _with_bracket(own, run[0].start, run[-1].stop))


def _runs(sentence: Sentence, own: str) -> Iterator[list[Clause]]:
    whole, clauses = sentence
    least_aside = SURE if whole.told >= SURE else LIKELY
    run: list[Clause] = []
    for clause in clauses:
        is_own_matter = clause.is_chosen or whole.told < SURE
        stands_apart = is_own_matter and stands_alone(clause.text)
        asks = opens_with_request(clause.text) and not names_speaker(clause.text)
        is_aside = (asks or clause.aside >= least_aside) and not clause.is_chosen
        # Nothing rides on an instruction, since all of that entry is obeyed.
        kinds = {each.topic == INSTRUCTION for each in (*run, clause) if each.is_chosen}
        is_cut_off = is_aside or stands_apart or len(kinds) > 1
        if run and (is_cut_off or _ends_bracket(own[run[0].start : clause.start])):
            yield run
            run = []
        if not is_aside:
            run.append(clause)
    if run:
        yield run


def _ends_bracket(text: str) -> bool:
    return text.count(")") > text.count("(")


def _choice(chosen: list[Clause], start: int, stop: int) -> Choice:
    best = max(chosen, key=lambda each: each.chances[each.topic] + (each.topic in SAFETY) / 3)
    is_news = any(each.is_news for each in chosen)
    kindred = SAFETY if best.topic in SAFETY else ESSENTIAL
    is_essential = best.topic in ESSENTIAL and sum(map(best.chances.__getitem__, kindred)) >= LIKELY
    return Choice(start, stop, best.topic, is_news, is_essential)


def _with_bracket(text: str, start: int, stop: int) -> int:
    return stop + (text[stop : stop + 1] == ")" and "(" in text[start:stop])


def _with_antecedent(own: str, choice: Choice, start: int, choices: list[Choice]) -> Choice:
    """Reach back to `start`, and take the place of an entry that lies in between."""
    if "\n" in own[start : choice.start] or choice.stop - start > _LONGEST_ENTRY:
        return choice
    if choices and choices[-1].stop > start:
        if INSTRUCTION in (choice.topic, choices[-1].topic):
            return choice
        last = choices.pop()
        topic = min(last.topic, choice.topic, key=TOPICS.index)
        is_news, is_essential = (max(pair) for pair in zip(last[3:], choice[3:], strict=True))
        return Choice(last.start, choice.stop, topic, is_news, is_essential)
    return choice._replace(start=start)


def _with_sequel(own: str, choice: Choice, clauses: list[Clause], taken: list[Choice]) -> Choice:
    """News comes in bursts: "she's here!! Ada arrived tuesday". It takes in the next clause."""
    sequel = next((each for each in clauses if each.start >= choice.stop), None)
    if not choice.tells_change or choice.topic == INSTRUCTION or not sequel or sequel.aside >= SURE:
        return choice
    is_free = not any(each.start < sequel.stop and sequel.start < each.stop for each in taken)
    fits = (
        sequel.stop - choice.start <= _LONGEST_NEWS and "\n" not in own[choice.stop : sequel.stop]
    )
    return choice._replace(stop=sequel.stop) if is_free and fits else choice
