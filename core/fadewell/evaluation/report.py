"""What an evaluation found, whether that is good enough, and how it reads."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from statistics import fmean
from typing import Any

from fadewell.calls import checks
from fadewell.evaluation.blocks import shows
from fadewell.evaluation.questions import Verdict


@dataclass(frozen=True)
class Answer(Verdict):
    """One question's prompt, and the verdict on it."""

    number: int  # The question's place among those given, from 1.
    ask: str
    user: str
    at: datetime
    budget: int
    tokens: int
    prompt: str


@dataclass(frozen=True)
class Thresholds:
    """Words under `never` have none: one leak fails."""

    min_found: float
    max_stale: int
    max_tokens: int | None

    def __post_init__(self) -> None:
        checks.number(self.min_found, "min_found")
        checks.whole(self.max_stale, "max_stale")
        checks.whole(self.max_tokens or 0, "max_tokens")


@dataclass(frozen=True)
class Report:
    """Its counts are of phrases, over all questions. As a string, it shows each miss's prompt."""

    answers: tuple[Answer, ...]
    thresholds: Thresholds
    warnings: tuple[str, ...] = ()

    @property
    def found(self) -> int:
        return sum(len(each.found) for each in self.answers)

    @property
    def expected(self) -> int:
        return self.found + sum(len(each.missing) for each in self.answers)

    @property
    def stale(self) -> int:
        return sum(len(each.stale) for each in self.answers)

    @property
    def leaked(self) -> int:
        return sum(len(each.leaked) for each in self.answers)

    @property
    def mean_tokens(self) -> float:
        return fmean(each.tokens for each in self.answers)

    @property
    def failures(self) -> list[str]:
        """A phrase for each threshold that is not met."""
        limits, failures = self.thresholds, []
        if self.expected and self.found / self.expected < limits.min_found:
            least = f"{100 * limits.min_found:g}%"
            failures.append(f"found {self.found} of {self.expected}, under {least}")
        if self.stale > limits.max_stale:
            failures.append(f"{self.stale} stale, over {limits.max_stale}")
        if self.leaked:
            failures.append(f"{self.leaked} leaked")
        if limits.max_tokens is not None and self.mean_tokens > limits.max_tokens:
            failures.append(f"{self.mean_tokens:.1f} tokens a question, over {limits.max_tokens}")
        return failures

    @property
    def passed(self) -> bool:
        return not self.failures

    def to_dict(self) -> dict[str, Any]:
        """All of it, in JSON's types."""
        totals = ("passed", "failures", "expected", "found", "stale", "leaked", "mean_tokens")
        answers = [vars(e) | {"at": e.at.isoformat(), "passed": e.passed} for e in self.answers]
        details = {"thresholds": vars(self.thresholds), "warnings": self.warnings}
        return {name: getattr(self, name) for name in totals} | details | {"answers": answers}

    def __str__(self) -> str:
        most = max(each.tokens for each in self.answers)
        lines = [
            *(line for each in self.answers if not each.passed for line in _miss(each)),
            *(f"Warning: {' '.join(warning.split())}" for warning in self.warnings),
            f"questions   {sum(each.passed for each in self.answers)} of {len(self.answers)} right",
            f"found       {self.found} of {self.expected}",
            f"stale       {self.stale}",
            f"leaked      {self.leaked}",
            f"tokens      {self.mean_tokens:.0f} on average, {most} at most",
            "Passed." if self.passed else f"Failed: {'; '.join(self.failures)}.",
        ]
        return "\n".join(lines)


def _miss(answer: Answer) -> Iterator[str]:
    """Users' text is quoted or stands behind a bar, so that it cannot pass for a line of ours."""
    yield f"Question {answer.number}, by {answer.user!r} on {answer.at:%Y-%m-%d}: {answer.ask!r}"
    for words in answer.missing:
        yield f"  missing: {words!r}" + ", which shows only as ended" * shows(words, answer.prompt)
    yield from (f"  stale: {words!r}" for words in answer.stale)
    yield from (f"  leaked: {words!r}" for words in answer.leaked)
    yield f"  prompt, {answer.tokens} of {answer.budget} tokens:"
    yield from (f"  | {line}" for line in answer.prompt.splitlines() or ["(empty)"])
    yield ""
