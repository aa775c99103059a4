"""The forms in which one memory can be shown, and what each costs."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from fadewell.condense.extractive import Condensed, condense, focus, shorten
from fadewell.context.lines import ghost_line, item_line, metadata_of, split_title
from fadewell.records import Level
from fadewell.storage.tables.memories import Row
from fadewell.text.tokens import TokenCounter

LEVELS = tuple(Level)  # From the richest down.

_MOST_CHARS_PER_TOKEN = 16  # Beyond this many for each token of the budget, counting is futile.
_FOCUSED_CHARS = 4_000
_SHORT_CHARS = 500


class Form(NamedTuple):
    level: Level
    text: str
    line: str
    cost: int


@dataclass(frozen=True)
class Setting:
    """What all the candidates of one context share."""

    count: TokenCounter
    budget: int
    now: float
    query_terms: Sequence[str]
    links: Callable[[Row], int]


@dataclass(eq=False)
class Candidate:
    """Its forms are made on demand, since most memories are only ever shown whole."""

    row: Row
    setting: Setting
    fidelity: float
    span: tuple[int, int] | None = None  # The passage that matched the query.
    _forms: dict[Level, Form] = field(default_factory=dict)
    _condensed: Condensed | None = None

    @property
    def is_short(self) -> bool:
        """Too short to be worth a key of ten tokens, and under about a quarter of the budget."""
        return len(self.row.text) < min(_SHORT_CHARS, max(self.setting.budget, _SHORT_CHARS // 2))

    def form(self, level: Level) -> Form:
        """The form for a level, or a richer one where that costs no more."""
        if level not in self._forms:
            form = self._make(level)
            if level is not Level.FULL:
                richer = self.form(LEVELS[LEVELS.index(level) - 1])
                form = richer if richer.cost <= form.cost else form
            self._forms[level] = form
        return self._forms[level]

    def _make(self, level: Level) -> Form:
        row, setting = self.row, self.setting
        if level is Level.GHOST:
            text = line = ghost_line(row, setting.now, setting.links(row))
        elif level is Level.FULL and len(row.text) > setting.budget * _MOST_CHARS_PER_TOKEN:
            return Form(level, row.text, "", len(row.text) + setting.budget)
        else:
            text = row.text if level is Level.FULL else getattr(self._shortened(), level)
            line = item_line(row, level, text)
        return Form(level, text, line, setting.count(f"{line}\n"))

    def _shortened(self) -> Condensed:
        if self._condensed is None:
            self._condensed = self._titled() or self._focused() or self._stored()
        return self._condensed

    def _titled(self) -> Condensed | None:
        title, body = split_title(self.row.text[:_FOCUSED_CHARS], metadata_of(self.row))
        if not title:
            return None
        short = shorten(body, self.setting.query_terms)
        return Condensed(title + short.summary, title.strip())

    def _focused(self) -> Condensed | None:
        """The sentences that bear on the query, from around the passage that matched it."""
        if self.span is None:
            return None
        start, stop = self.span
        text = self.row.text
        if len(text) > _FOCUSED_CHARS:
            text = text[start : stop + (stop - start)]
        return focus(text, self.setting.query_terms) or (
            condense(self.row.text[start:stop], ()) if start else None
        )

    def _stored(self) -> Condensed:
        row = self.row
        if row.condenser is None:
            return condense(row.text[:_FOCUSED_CHARS], ())
        return Condensed(row.summary or row.text, row.essence or row.text)
