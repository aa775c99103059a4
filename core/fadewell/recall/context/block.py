"""A block in the making: which memories it shows, in which form, and how many tokens are left."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from fadewell.reading.labels import Act
from fadewell.recall.context.extracted import are_kin, is_told_by, tell_all_of
from fadewell.recall.context.forms import PINNED, Candidate, Detail, plain_form
from fadewell.recall.context.lines import context_line, day_of, ghost_line
from fadewell.records import Level
from fadewell.storage.row import Row
from fadewell.text.sentences import split_sentences
from fadewell.text.terms import terms
from fadewell.text.tokens import TokenCounter

_MOST_CHARS_PER_TOKEN = 16  # Beyond this many for each token of room, counting is futile.
_KEY_CHARS = 100  # An excerpt needs a key, so a text up to so much longer may be as cheap.
_TELLING_CHARS = 24  # A shorter sentence, such as "Thanks!", may stand in many turns.
_FILLER_TERMS = 2  # "ok", "pls", "put these on my list"
_LEAST_REST_CHARS = 16
_MARKED_ACTS = (Act.OPEN, Act.REMEMBER, Act.DECIDE)


class Form(NamedTuple):
    detail: Detail
    level: Level
    text: str
    line: str
    cost: int
    plain: str = ""  # Its text, as `plain_form` gives it.


@dataclass(frozen=True)
class BlockRules:
    """What all the lines of one context share."""

    count: TokenCounter
    now: float
    key_digits: int
    ghost_room: int | None  # None where ghosts are not wanted.
    known: Mapping[str, str] = field(default_factory=dict)  # What the prompt has, by memory id.


class BlockDraft:
    """It shows each sentence once, and no statement without the newer ones on the same matter."""

    def __init__(self, rules: BlockRules, room: int) -> None:
        self.forms: dict[Candidate, Form] = {}
        self.room = room
        self._rules = rules
        self._day_cost = rules.count("2000-01-01\n")
        self._days: Counter[str] = Counter()
        self._ghost_tokens = 0
        self._owners: dict[tuple[object, ...], Candidate] = {}  # Of the sentences that it shows.
        self._derived: dict[Candidate, None] = {}  # The entries and extracted facts that it shows.
        self._derived_from: Counter[str] = Counter()  # How many of those each memory has.

    def form(self, candidate: Candidate, detail: Detail) -> Form | None:
        """The form for a detail, or a richer one that costs no more. None if it adds nothing."""
        row, rules = candidate.row, self._rules
        if detail is Detail.GHOST:
            if self._known_of(row):
                return None
            line = ghost_line(row, rules.now, candidate.edges)
            ghost = Form(detail, Level.GHOST, line, line, rules.count(f"{line}\n"))
            essence = self.form(candidate, Detail.ESSENCE)
            return essence and (essence if essence.cost <= ghost.cost else ghost)
        if detail is Detail.FULL and len(row.text) > max(self.room, 100) * _MOST_CHARS_PER_TOKEN:
            return Form(detail, Level.FULL, row.text, "", len(row.text))
        level, text = candidate.wording(detail, partial(self._is_needless, candidate))
        if not text:
            return None
        dated = not candidate.stands_under_day(level)
        keyed = level is not Level.FULL and detail is not Detail.AMOUNT
        line = context_line(row, text, rules.now, rules.key_digits, dated=dated, keyed=keyed)
        form = Form(detail, level, text, line, rules.count(f"{line}\n"), plain_form(text))
        if detail is not Detail.FULL and len(row.text) < len(text) + _KEY_CHARS * keyed + 2:
            whole = self.form(candidate, Detail.FULL)
            return whole if whole and whole.cost <= form.cost else form
        return form

    def show(
        self, candidate: Candidate, form: Form, least: Callable[[Candidate], Sequence[Detail]]
    ) -> bool:
        """Show a candidate in this form, in place of any other, if there is room.

        Its newer statements come along, each in the first of its `least` details that fits.
        """
        replaced = (self.forms.get(each) for each in (candidate, *self._derived))
        excess = form.cost - self.room - self._day_cost
        if excess > 0 and excess > sum(old.cost for old in replaced if old):
            return False
        before = dict(self.forms)
        is_exempt = form.level is Level.GHOST or candidate.section == PINNED
        needed = [] if is_exempt else candidate.needs(form.text)
        fits = self._put(candidate, form) and all(self.bring(n, least(n)) for n in needed)
        if not fits:
            for each in [
                c for c in (*before, *self.forms) if before.get(c) is not self.forms.get(c)
            ]:
                self._set(each, before.get(each))
        return fits

    def holds(self, candidate: Candidate) -> bool:
        """Whether it shows the candidate or, if that is derived, a turn that says as much."""
        if candidate in self.forms:
            return self.forms[candidate].level is not Level.GHOST
        return candidate.row.derived_from is not None and any(
            _stands_for(other, form, candidate) for other, form in self.forms.items()
        )

    def has_nothing_to_add(self, candidate: Candidate) -> bool:
        is_there = candidate in self.forms or self.holds(candidate)
        return is_there or self.form(candidate, Detail.FULL) is None

    def bring(self, candidate: Candidate, details: Sequence[Detail]) -> bool:
        if self.holds(candidate):
            return True
        for detail in details:
            old, form = self.forms.get(candidate), self.form(candidate, detail)
            if form is None or self._put(candidate, form):
                return True
            self._set(candidate, old)
        return False

    def _put(self, candidate: Candidate, form: Form) -> bool:
        """Says whether it fits. If not, the caller takes it back."""
        is_first_ghost, ghost_room = not self._ghost_tokens, self._rules.ghost_room
        self._set(candidate, form)
        if form.level is Level.GHOST:
            is_welcome = ghost_room is not None and (
                is_first_ghost or self._ghost_tokens <= ghost_room
            )
            return is_welcome and self.room >= 0
        if form.line and not candidate.row.is_entry:
            for entry in [each for each in self._derived if _stands_for(candidate, form, each)]:
                self._set(entry, None)
        return self.room >= 0

    def _set(self, candidate: Candidate, form: Form | None) -> None:
        if (old := self.forms.get(candidate)) is form:
            return
        if old:
            self._account(candidate, self.forms.pop(candidate), -1)
        if form:
            self.forms[candidate] = form
            self._account(candidate, form, +1)

    def _account(self, candidate: Candidate, form: Form, sign: int) -> None:
        row = candidate.row
        self.room -= sign * form.cost
        if row.derived_from is not None:
            self._derived_from[row.derived_from] += sign
            self._derived[candidate] = None
            if sign < 0:
                del self._derived[candidate]
        self._ghost_tokens += sign * form.cost * (form.level is Level.GHOST)
        if candidate.stands_under_day(form.level):
            had_heading = self._days[day := day_of(row)] > 0
            self._days[day] += sign
            self.room -= self._day_cost * ((self._days[day] > 0) - had_heading)
        is_whole = form.text is row.text
        for sentence in candidate.sentences if is_whole else split_sentences(form.text):
            if sign > 0:
                self._owners.setdefault(_key(candidate, sentence), candidate)
            elif self._owners.get(key := _key(candidate, sentence)) is candidate:
                del self._owners[key]

    def _is_needless(self, candidate: Candidate, sentence: str) -> bool:
        row, hit = candidate.row, candidate.hit
        if (known := self._known_of(row)) and _is_within(sentence, known):
            return True
        rest = sentence.partition(" ")[2]  # Its entry may have left out a first word.
        if known and len(rest) >= _LEAST_REST_CHARS and _is_within(rest, known):
            return True
        if known and row.is_extracted and not row.edited and is_told_by(row, known):
            return True
        if (hit and hit.repeats(sentence)) or self._has_as_derived(row, sentence):
            return True
        if any(
            _is_within(sentence, each) or _is_within(each, sentence)
            for each in candidate.ended_words
        ):
            return True
        # A note's sentences lean on each other, so a note is needless only as a whole.
        if not (row.is_turn and len(sentence) >= _TELLING_CHARS) and sentence != row.text:
            return False
        owner = self._owners.get(_key(candidate, sentence), candidate)
        return owner is not candidate and not _may_be_replaced_by(owner, candidate)

    def _has_as_derived(self, row: Row, sentence: str) -> bool:
        """Whether extracted facts, or entries that keep their place, leave little of it."""
        if not self._derived_from[row.derived_from or row.id]:
            return False
        facts = [c.row for c in self._derived if are_kin(c.row, row) and self.holds(c)]
        if facts and not row.is_instruction and tell_all_of(facts, sentence):
            return True
        entries = (each for each in self._derived if each.row.derived_from == row.id)
        return is_all_but_filler(sentence, [e.row.text for e in entries if _keeps_its_place(e)])

    def _known_of(self, row: Row) -> str:
        known = self._rules.known
        text = known.get(row.id) or known.get(row.derived_from or "")
        return plain_form(text) if text else ""


def is_all_but_filler(sentence: str, parts: Sequence[str]) -> bool:
    rest = sentence
    for part in parts:
        rest = rest.replace(part, " ")
    return rest != sentence and len(terms(rest)) <= _FILLER_TERMS


def _is_within(words: str, text: str) -> bool:
    return plain_form(words) in plain_form(text)


def _key(candidate: Candidate, sentence: str) -> tuple[object, ...]:
    """Equal for repeats. Said on two days, "I ran today" is no repeat."""
    row, plain = candidate.row, plain_form(sentence)
    dates = (
        [date for phrase, date in row.findings.dates.items() if phrase in plain]
        if row.findings.dates
        else ()
    )
    day = day_of(row) if candidate.is_tallied else ""
    return row.speaker.id, row.shared_from, row.standing.valid_to is None, plain, day, *dates


def _keeps_its_place(entry: Candidate) -> bool:
    """Its line says more than its source's would: that it is an order, or is still to do."""
    is_marked = entry.row.is_instruction or entry.row.findings.act in _MARKED_ACTS
    return is_marked or entry.section == PINNED


def _may_be_replaced_by(entry: Candidate, other: Candidate) -> bool:
    """An entry or extracted fact may give its place to its source. An entry also to a repeat."""
    row, rival = entry.row, other.row
    if are_kin(row, rival):
        return not _keeps_its_place(entry)
    if not row.is_entry or rival.is_entry or _keeps_its_place(entry):
        return False
    is_repeat = (
        rival.speaker.id == row.speaker.id and rival.at >= row.at and not rival.findings.borrowed
    )
    return row.derived_from == rival.id or (is_repeat and not rival.shared_from)


def _stands_for(other: Candidate, form: Form, entry: Candidate) -> bool:
    if entry.plain in form.plain:
        return _may_be_replaced_by(entry, other)
    is_kin = form.plain and entry.row.is_extracted and _may_be_replaced_by(entry, other)
    return bool(is_kin) and is_told_by(entry.row, form.text)
