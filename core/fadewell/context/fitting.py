"""Fitting memories to a budget: find the least pressure at which they fit, then spend the rest."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from fadewell.config import FidelityConfig
from fadewell.context.forms import LEVELS, Candidate, Form
from fadewell.context.lines import day_of, stands_under_day
from fadewell.forgetting.fidelity import level
from fadewell.records import Level

_PRESSURE_STEPS = 10
_SMALLEST_ITEM = 8
_MOST_MISSES = 8


class Seating:
    """The forms chosen so far, in order of importance, and the tokens that are left."""

    def __init__(self, room: int, day_cost: int, ghost_room: int | None) -> None:
        self.forms: dict[Candidate, Form] = {}
        self.room = room
        self._day_cost = day_cost
        self._ghost_room = ghost_room  # None where ghosts are not wanted.
        self._days: Counter[str] = Counter()
        self._ghost_tokens = 0

    def seat(self, candidate: Candidate, form: Form) -> bool:
        """Show a candidate in this form, in place of any other, if there is room."""
        old = self.forms.get(candidate)
        if old == form:
            return True
        first_ghost = form.level is Level.GHOST and not self._ghost_tokens
        self._account(candidate, old, -1)
        self._account(candidate, form, +1)
        ghosts_fit = form.level is not Level.GHOST or (
            self._ghost_room is not None and (first_ghost or self._ghost_tokens <= self._ghost_room)
        )
        if self.room >= 0 and ghosts_fit:
            self.forms[candidate] = form
            return True
        self._account(candidate, form, -1)
        self._account(candidate, old, +1)
        return False

    def seat_richest(self, candidate: Candidate, levels: Iterable[Level]) -> bool:
        return any(self.seat(candidate, candidate.form(each)) for each in levels)

    def unseat(self, candidate: Candidate) -> None:
        self._account(candidate, self.forms.pop(candidate), -1)

    def _account(self, candidate: Candidate, form: Form | None, sign: int) -> None:
        if form is None:
            return
        self.room -= sign * form.cost
        self._ghost_tokens += sign * form.cost * (form.level is Level.GHOST)
        if stands_under_day(candidate.row, form.level):
            day = day_of(candidate.row)
            had_heading = self._days[day] > 0
            self._days[day] += sign
            self.room -= self._day_cost * ((self._days[day] > 0) - had_heading)


class Fitter:
    def __init__(self, seating: Seating, config: FidelityConfig, least_pressure: float) -> None:
        self._seating = seating
        self._config = config
        self._least = least_pressure
        self._levels = LEVELS if config.enabled else LEVELS[:1]

    def reserve(self, candidates: Sequence[Candidate], share: int) -> None:
        """Seat standing memories within their share. The first may take half of all the room."""
        seating = self._seating
        floor, lowest_floor = seating.room - share, seating.room // 2
        misses = 0
        for candidate in candidates:
            is_first = candidate is candidates[0] and share > 0
            reserved = max(0, min(floor, lowest_floor) if is_first else floor)
            if misses == _MOST_MISSES or seating.room - reserved < _SMALLEST_ITEM:
                return
            seating.room -= reserved
            misses += not seating.seat_richest(candidate, self._fallbacks(candidate, Level.FULL))
            seating.room += reserved

    def lead_with_best(self, candidates: Sequence[Candidate]) -> None:
        """The best hit stays whole. If it cannot, it must not shut out a short runner-up."""
        best, *others = candidates
        if self._seating.seat(best, best.form(Level.FULL)):
            return
        if others and others[0].form(Level.FULL).cost <= best.form(Level.ESSENCE).cost:
            self._seating.seat(others[0], others[0].form(Level.FULL))
        self._seating.seat_richest(best, self._levels[1:])

    def last_resort(self, candidate: Candidate) -> None:
        """Any form that fits is better than an empty context."""
        faded = LEVELS.index(self._level(candidate, self._least))
        self._seating.seat_richest(candidate, self._levels[faded:])

    def fill(self, candidates: Sequence[Candidate]) -> float:
        """Seat all that fit at full pressure, ease it as far as they allow, and return it."""
        waiting = [each for each in candidates if each not in self._seating.forms]
        seated = list(self._admit(waiting))
        pressure = 1.0
        for step in range(_PRESSURE_STEPS - 1, -1, -1):
            lower = self._least + (1 - self._least) * step / _PRESSURE_STEPS
            if not self._ease(seated, lower):
                break
            pressure = lower
        for candidate in seated:
            self._enrich(candidate)
        return pressure

    def _admit(self, candidates: Sequence[Candidate]) -> Iterator[Candidate]:
        misses = 0
        for candidate in candidates:
            if misses == _MOST_MISSES or self._seating.room < _SMALLEST_ITEM:
                return
            fallbacks = self._fallbacks(candidate, self._level(candidate, 1.0))
            if self._seating.seat_richest(candidate, fallbacks):
                yield candidate
            elif self._seating.room < 10 * _SMALLEST_ITEM:
                misses += 1

    def _ease(self, seated: Sequence[Candidate], pressure: float) -> bool:
        """Move all to their levels at a lower pressure, or none if there is not room for all."""
        forms = self._seating.forms
        changes = {
            each: form
            for each in seated
            if forms[each].level is not Level.FULL
            and (form := each.form(self._level(each, pressure))).cost > forms[each].cost
        }
        if sum(form.cost - forms[each].cost for each, form in changes.items()) > self._seating.room:
            return False
        for candidate, form in changes.items():
            self._seating.seat(candidate, form)
        return True

    def _enrich(self, candidate: Candidate) -> None:
        """Spare room undoes pressure, but never fading."""
        now = LEVELS.index(self._seating.forms[candidate].level)
        if now:
            richest = LEVELS.index(self._level(candidate, self._least))
            self._seating.seat_richest(candidate, LEVELS[richest:now])

    def _level(self, candidate: Candidate, pressure: float) -> Level:
        """Pressure makes no ghosts, and spares short texts. Under a query, so does fading."""
        faded = level(candidate.fidelity, self._config, self._least)
        if candidate.is_short:
            return faded if candidate.span is None or self._least else Level.FULL
        pressed = level(candidate.fidelity, self._config, pressure)
        return Level.ESSENCE if pressed is Level.GHOST and faded is not Level.GHOST else pressed

    def _fallbacks(self, candidate: Candidate, start: Level) -> Sequence[Level]:
        if start is Level.GHOST or candidate.is_short:
            return [start]
        return self._levels[LEVELS.index(start) : LEVELS.index(Level.GHOST)]
