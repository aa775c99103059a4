"""What an import tells its caller."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime

_MOST_WARNINGS = 20
_MOST_SAMPLES = 5
_SAMPLE_CHARS = 200
_MORE = "There were more warnings than are shown."


@dataclass
class ImportReport:
    """What `import_file` found, and what became of it. A dry run adds nothing."""

    format: str  # Of a mixed folder, several: "markdown, csv".
    encoding: str
    added: int = 0
    unchanged: int = 0  # Already in the store, or forgotten there.
    skipped: int = 0  # Records that nobody said, such as service lines, and damaged ones.
    warnings: list[str] = field(default_factory=list)
    found: int = 0  # Messages and notes.
    users: dict[str, int] = field(default_factory=dict)  # How many go to each.
    speakers: dict[str, int] = field(default_factory=dict)  # How many turns each has.
    threads: int = 0
    first: datetime | None = None
    last: datetime | None = None
    samples: list[str] = field(default_factory=list)  # Only in a dry run.
    left_out: list[str] = field(default_factory=list)  # The files that were not read.
    ended: int = 0  # Notes of an earlier import that their files no longer have.


def warn(report: ImportReport, warnings: Iterable[str]) -> None:
    for warning in warnings:
        shown = warning if len(report.warnings) < _MOST_WARNINGS else _MORE
        if shown not in report.warnings:
            report.warnings.append(shown)


def count_found(report: ImportReport, speaker: str | None, at: datetime | None) -> None:
    report.found += 1
    if speaker:
        report.speakers[speaker] = report.speakers.get(speaker, 0) + 1
    if at:
        report.first, report.last = min(report.first or at, at), max(report.last or at, at)


def wants_sample(report: ImportReport) -> bool:
    return len(report.samples) < _MOST_SAMPLES


def add_sample(report: ImportReport, speaker: str | None, at: datetime | None, text: str) -> None:
    words = " ".join(text.split())
    words = words if len(words) <= _SAMPLE_CHARS else words[: _SAMPLE_CHARS - 1] + "…"
    parts = [f"{at:%Y-%m-%d %H:%M}" if at else "", speaker and f"{speaker}:", words]
    report.samples.append(" ".join(filter(None, parts)))
