"""Spending a budget: many memories in brief first, and then more detail for the best of them."""

import heapq
from collections.abc import Sequence

from fadewell.config import FidelityConfig
from fadewell.fading.fidelity import level
from fadewell.recall import tuning
from fadewell.recall.context.block import BlockDraft
from fadewell.recall.context.forms import Candidate, Detail

_DISCOUNTS = {
    Detail.SENTENCE: tuning.SENTENCE_DISCOUNT,
    Detail.SUMMARY: tuning.SUMMARY_DISCOUNT,
    Detail.FULL: tuning.FULL_DISCOUNT,
}
_SMALLEST_ITEM = 8
_NEARLY_FULL = 80
_MOST_MISSES = 8
_SHORT_CHARS = 500
_SHORT_EXCERPTED_CHARS = 120


class Packer:
    def __init__(
        self, block: BlockDraft, config: FidelityConfig, pressure: float, budget: int
    ) -> None:
        self._block = block
        self._config = config
        self._pressure = pressure
        self._short_chars = min(_SHORT_CHARS, max(budget, _SHORT_CHARS // 2))

    def reserve(self, candidates: Sequence[Candidate], share: int) -> None:
        """Show pins or the profile within their share. The first may take half of all the room."""
        block = self._block
        floor, lowest_floor = block.room - share, block.room // 2
        misses = 0
        for candidate in candidates:
            is_first = candidate is candidates[0] and share > 0
            held_back = max(0, min(floor, lowest_floor) if is_first else floor)
            if misses == _MOST_MISSES or block.room - held_back < _SMALLEST_ITEM:
                return
            if not block.holds(candidate):
                block.room -= held_back
                misses += not self._show_first(candidate, self._from_whole_down(candidate))
                block.room += held_back

    def bring_newer(self, pins: Sequence[Candidate], *, even_if_some_wait: bool = False) -> None:
        """Show what has changed the pins, the latest first. By default, only if all pins fit."""
        shown = [each for each in pins if each in self._block.forms]
        for pin in shown if even_if_some_wait or len(shown) == len(pins) else ():
            for newer in reversed(pin.needs(self._block.forms[pin].text)):
                self._block.bring(newer, self._least(newer))

    def lead_with(self, best: Candidate, others: Sequence[Candidate]) -> None:
        """Show the best hit whole. If that is too dear, first make sure of a short runner-up."""
        block = self._block
        whole = None if best.is_tallied else block.form(best, best.most_detail)
        # Of a chat turn, one sentence is usually what matters, so the rest may not take much.
        is_affordable = whole and (best.wanted_whole or whole.cost <= block.room // 6)
        if block.holds(best) or (whole and is_affordable and block.show(best, whole, self._least)):
            return
        if others and best.wanted_whole and not block.holds(others[0]):
            brief, runner_up = block.form(best, Detail.ESSENCE), block.form(others[0], Detail.FULL)
            if brief and runner_up and runner_up.cost <= brief.cost:
                block.show(others[0], runner_up, self._least)

    def fill(self, candidates: Sequence[Candidate]) -> None:
        """Take the steps that are worth most: showing a memory, or showing more of one."""
        block, misses = self._block, 0
        steps = [(-each.worth, place, 0) for place, each in enumerate(candidates)]
        heapq.heapify(steps)
        while steps and misses < _MOST_MISSES and block.room >= _SMALLEST_ITEM:
            _, place, step = heapq.heappop(steps)
            candidate, details = candidates[place], self._details(candidates[place])
            if (shown := block.forms.get(candidate)) is None:
                was_shown = not block.holds(candidate) and not step
                was_shown = was_shown and self._show_first(candidate, self._or_less(details[0]))
            else:
                was_shown = shown.detail >= details[step] or self._show_first(
                    candidate, details[step : step + 1]
                )
            if not was_shown:
                misses += block.room < _NEARLY_FULL
            elif step + 1 < len(details):
                discount = _DISCOUNTS[details[step + 1]]
                discount *= tuning.WANTED_WHOLE_DISCOUNT if candidate.wanted_whole else 1
                heapq.heappush(steps, (discount - candidate.worth, place, step + 1))

    def last_resort(self, candidate: Candidate) -> None:
        """Any form that fits is better than an empty context."""
        richest = self._details(candidate)[-1]
        if self._config.enabled:
            details = (
                d for d in reversed(Detail) if d is not Detail.AMOUNT or candidate.is_tallied
            )
            self._show_first(candidate, [d for d in details if d <= richest])

    def pressure(self, candidates: Sequence[Candidate]) -> float:
        """From the least that was asked for, up to 1 if the budget shortened every memory."""
        forms = self._block.forms
        shortened = [forms[c].detail < self._details(c)[-1] for c in candidates if c in forms]
        share = sum(shortened) / len(shortened) if shortened else 0
        return self._pressure + (1 - self._pressure) * share

    def _show_first(self, candidate: Candidate, details: Sequence[Detail]) -> bool:
        for detail in details:
            if (form := self._block.form(candidate, detail)) is None:
                return False
            if self._block.show(candidate, form, self._least):
                return True
        return False

    def _details(self, candidate: Candidate) -> list[Detail]:
        """The details that fading allows it, the least first.

        A short text is not worth shortening to save room, and a query shows it whole at any age.
        """
        faded = Detail[level(candidate.fidelity, self._config, self._pressure).name]
        if not self._config.enabled or faded is Detail.GHOST:
            return [faded]
        if candidate.is_tallied:
            richer = [d for d in (Detail.SENTENCE, Detail.SUMMARY) if d <= faded]
            is_all_said = len(candidate.sentences) == 1 and self._is_short(candidate)
            return [Detail.AMOUNT, *richer * (not is_all_said)]
        if self._is_short(candidate):
            return [Detail.FULL if candidate.hit and not self._pressure else faded]
        first = Detail.SENTENCE if candidate.hit else Detail.ESSENCE
        richest = min(faded, candidate.most_detail)
        return [d for d in (first, Detail.SUMMARY, Detail.FULL) if d <= richest] or [richest]

    def _is_short(self, candidate: Candidate) -> bool:
        limit = _SHORT_EXCERPTED_CHARS if candidate.is_excerpted else self._short_chars
        return len(candidate.row.text) < limit

    def _or_less(self, detail: Detail) -> list[Detail]:
        return [detail, Detail.ESSENCE] if detail is Detail.SENTENCE else [detail]

    def _from_whole_down(self, candidate: Candidate) -> list[Detail]:
        is_fixed = self._is_short(candidate) or not self._config.enabled
        return [Detail.FULL] if is_fixed else [Detail.FULL, Detail.SUMMARY, Detail.ESSENCE]

    def _least(self, candidate: Candidate) -> list[Detail]:
        """The details to try for a newer statement, which has to be legible however faded."""
        if candidate.is_tallied and self._config.enabled:
            return [Detail.AMOUNT]
        if candidate.hit and not self._is_short(candidate):
            return self._or_less(Detail.SENTENCE)
        return self._from_whole_down(candidate)
