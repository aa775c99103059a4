"""Links: what a later memory, or a person, does to a span of an earlier text."""

from collections.abc import Iterable, Sequence
from enum import StrEnum
from typing import Any, NamedTuple

from fadewell.storage.tables.scopes import Table
from fadewell.text.spans import Span


class Effect(StrEnum):
    ENDS = "ends"
    MAY_CHANGE = "may_change"  # In doubt: both hold, and show together.
    REPEATS = "repeats"  # It is said again, and the newer saying stands for both.
    WITHHOLDS = "withholds"  # The words are never told.
    RESTORES = "restores"  # A person undid its source's link, which no reading may make again.
    WORKED = "worked"  # The user's report on a piece of advice.
    FAILED = "failed"
    TRIED = "tried"  # Onto a problem, from advice that was tried for it.


OUTCOMES = (Effect.WORKED, Effect.FAILED, Effect.TRIED)


class MadeBy(StrEnum):
    READER = "reader"
    GRAMMAR = "grammar"
    LLM = "llm"
    PERSON = "person"  # The user, or the application's own call.


CONFLICT = 0.75  # The weight of a doubt that gives another value. Others weigh less.


class LinkRow(NamedTuple):
    """A row of `links`."""

    effect: str
    made_by: str
    reason: str  # It holds none of the user's words, so that it can outlive them.
    at: float  # From when it applies.
    source: str | None = None  # The id of the later memory, if there is one,
    claim: str | None = None  # and of its entry that has the words which count.
    weight: float = CONFLICT  # How strong a doubt it is, under 1.
    target: int = 0  # The `seq` of the earlier memory.
    start: int = 0
    stop: int = 0
    seq: int = 0

    @property
    def span(self) -> Span:
        return self.start, self.stop

    def on(self, target: int, span: Span) -> "LinkRow":
        return self._replace(target=target, start=span[0], stop=span[1])


_STORED = LinkRow._fields[:-1]


class Links(Table):
    def insert(self, links: Iterable[LinkRow]) -> None:
        """One that is there already is passed over."""
        self._db.run_many(
            f"INSERT INTO links (scope, {', '.join(_STORED)}) "
            f"VALUES (?, {', '.join('?' * len(_STORED))}) ON CONFLICT DO NOTHING",
            [(self._scope, str(link.effect), str(link.made_by), *link[2:-1]) for link in links],
        )

    def delete(self, links: Iterable[LinkRow]) -> None:
        if seqs := [link.seq for link in links]:
            self._db.run("DELETE FROM links WHERE seq IN ?", seqs)

    def confirm(self, link: LinkRow) -> None:
        """One that is there, with the same effect on the same words, passes to this one's maker."""
        self._db.run(
            "UPDATE links SET made_by = ?, at = ? "
            "WHERE target = ? AND start = ? AND stop = ? AND effect = ? AND made_by != ?",
            str(link.made_by),
            link.at,
            link.target,
            *link.span,
            str(link.effect),
            str(link.made_by),
        )

    def onto(self, targets: Iterable[int]) -> list[LinkRow]:
        return self._select("target IN ?", list(targets))

    def made_from(self, ids: Iterable[str]) -> list[LinkRow]:
        """Those whose source or claim is one of these memories."""
        listed = list(ids)
        return self._select("(source IN ? OR claim IN ?)", listed, listed)

    def withholding(self, reasons: Sequence[str]) -> list[LinkRow]:
        """Those that withhold words for these reasons, in the order that they were made."""
        columns = ", ".join(LinkRow._fields)
        sql = f"SELECT {columns} FROM links WHERE scope = ? AND effect = 'withholds'"
        rows = self._db.run(f"{sql} AND reason IN ? ORDER BY seq", self._scope, [*reasons])
        return list(map(LinkRow._make, rows))

    def _select(self, where: str, *values: Any) -> list[LinkRow]:
        columns = ", ".join(LinkRow._fields)
        sql = f"SELECT {columns} FROM links WHERE +scope = ? AND {where} ORDER BY seq"
        return list(map(LinkRow._make, self._db.run(sql, self._scope, *values)))
