"""What a tool tells a model: always one block of data, and never over its budget."""

from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

from fadewell.errors import InvalidInputError
from fadewell.fading.condense.extractive import shorten
from fadewell.history.newer import Newer
from fadewell.recall.context.lines import pointer_line, result_line, split_title
from fadewell.recall.marks import validity
from fadewell.records import RECALL_PREFIX, State
from fadewell.storage.row import Row
from fadewell.text.envelope import escape, wrap
from fadewell.text.terms import terms
from fadewell.text.tokens import TokenCounter

_MORE = "More: the same search with offset={}"
_CONDENSED_CHARS = 20_000
_MOST_CHARS_PER_TOKEN = 16


@dataclass(frozen=True)
class ResultWriter:
    """Writes one tool result, in the lines that a context uses."""

    count: TokenCounter
    budget: int
    now: float

    def report(self, headline: str, details: Sequence[str] = ()) -> str:
        """A headline, and as many of the details as fit."""
        lines = [headline]
        for detail in details:
            if self._fit([*lines, detail]):
                lines.append(detail)
        return wrap(lines)

    def listing(
        self,
        rows: Sequence[Row],
        newer: Mapping[str, Sequence[Newer]],
        query: str,
        offset: int,
        *,
        may_go_on: bool,
    ) -> tuple[str, int]:
        """A page of results, and how many of the first it tells. It may say where to go on."""
        lines = self._lines(rows, newer, query)
        if len(rows) == 1 or (all(_is_told(row, lines) for row in rows) and not may_go_on):
            return wrap(list(lines.values())), len(rows)
        narrower = replace(
            self, budget=self.budget - self.count(_MORE.format(offset + len(rows))) - 1
        )
        fewer = narrower._lines(rows, newer, query)
        done = len(list(takewhile(lambda row: _is_told(row, fewer), rows))) or 1
        page = [*fewer.values(), _MORE.format(offset + done)]
        return wrap(page if fewer and self._fit(page) else list(lines.values())), done

    def _lines(
        self, rows: Sequence[Row], newer: Mapping[str, Sequence[Newer]], query: str
    ) -> dict[str, str]:
        """The best memory as fully as it fits, the others in brief, and then in more detail.

        A memory's words show only beside those of the `newer` statements on the same matter.
        """
        later = [each.row for row in rows for each in newer.get(row.id, ())]
        wordings = {row.id: list(self._wordings(row, query)) for row in (*rows, *later)}
        lines: dict[str, str] = {}
        told: set[str] = set()

        def place(row: Row, choices: list[str]) -> bool:
            missing = [
                each.id
                for each, *_ in newer.get(row.id, ())
                if each.id not in told and each.text not in lines.get(each.derived_from or "", "")
            ]
            needed = {each: wordings[each][-1] for each in missing}
            for line in choices:
                if self._fit([*(lines | needed | {row.id: line}).values()]):
                    lines.update(needed | {row.id: line})
                    told.update(needed, [row.id])
                    return True
            return False

        for row in rows:
            shown = place(row, wordings[row.id] if row is rows[0] else wordings[row.id][-1:])
            if not shown and self._fit([*lines.values(), pointer_line(row)]):
                lines.setdefault(row.id, pointer_line(row))
        for row in rows[1:]:
            if row.id in lines:
                place(row, wordings[row.id])
        return lines

    def page(self, row: Row, newer: Sequence[Newer], offset: int) -> str:
        """A memory's text from `offset` on. What does not fit is left for the next call.

        After its end come as many of its `newer` statements as fit, chosen from the latest.
        """
        if row.state == State.WITHHELD:
            return wrap(["That memory is withheld."])
        if not (rest := row.text[offset:]):
            raise InvalidInputError(f"offset must be under {len(row.text)}, where it ends.")
        if self._fit(whole := [result_line(row, rest, self.now)]):
            for each in {each.row.id: each.row for each in reversed(newer)}.values():
                if self._fit([*whole, line := list(self._wordings(each, ""))[-1]]):
                    whole.insert(1, line)
            return wrap(whole)

        def lines(length: int) -> list[str]:
            more = f"More: {RECALL_PREFIX}{row.id} with offset={offset + length}"
            mark = validity(row, rest[:length], self.now)
            return [" ".join(filter(None, ["*", mark, escape(rest[:length])])), more]

        lengths = range(1, min(len(rest), self.budget * _MOST_CHARS_PER_TOKEN) + 1)
        length = bisect_right(lengths, False, key=lambda tried: not self._fit(lines(tried)))
        return wrap(lines(length))

    def _fit(self, lines: list[str]) -> bool:
        text = wrap(lines)
        return len(text) <= self.budget * _MOST_CHARS_PER_TOKEN and self.count(text) <= self.budget

    def _wordings(self, row: Row, query: str) -> Iterator[str]:
        """Lines for one memory, from its whole text down to one sentence."""
        title, body = split_title(row, row.text)
        texts = [row.text]
        if head := body[:_CONDENSED_CHARS]:
            short = shorten(head, terms(query))
            texts += [title + short.summary, title + short.essence]
        for text in dict.fromkeys(texts):
            yield result_line(row, text, self.now, shortened=text != row.text)


def _is_told(row: Row, lines: Mapping[str, str]) -> bool:
    return lines.get(row.id) not in (None, pointer_line(row))
