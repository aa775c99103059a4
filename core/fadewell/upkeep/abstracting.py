"""Summaries and essences by an LLM, for memories that are about to need them."""

from dataclasses import replace

from fadewell.clock import DAY
from fadewell.condense.abstractive import Abstractor
from fadewell.condense.extractive import ESSENCE_CHARS
from fadewell.config import Config
from fadewell.operation import Operation
from fadewell.records import Level, UpkeepReport
from fadewell.storage.database import Mode
from fadewell.storage.tables.memories import Row

_WRITTEN = "llm"
_FAILED_ONCE = "extractive, after one failed call"
_GIVEN_UP = "extractive, after two failed calls"
_LOOK_AHEAD = 2 * DAY
_PAGE = 500


def abstract(op: Operation, report: UpkeepReport) -> None:
    """Make calls until the run's limit is reached. No lock is held while the model works."""
    llm = op.config.llm
    if not (is_on(op.config) and llm.model):
        return
    abstractor = Abstractor(
        llm.model, api_base=llm.api_base, timeout=llm.timeout, max_input_chars=llm.max_input_chars
    )
    cursor = 0
    while report.llm_calls < llm.max_calls:
        with op.read() as tables:
            page = tables.memories.prunable(cursor, _PAGE, ["active", "dormant"])
            soon = replace(op.fading(tables), now=op.now + _LOOK_AHEAD)
        if not page:
            return
        cursor = page[-1].seq
        due = [row for row in page if _wants_it(op, row) and soon.level(row) is not Level.FULL]
        for row in due[: llm.max_calls - report.llm_calls]:
            report.llm_calls += 1
            if not report.dry_run:
                _ask(op, abstractor, row, report)


def is_on(config: Config) -> bool:
    return config.fidelity.enabled and config.fidelity.essence_generator == "llm"


def _wants_it(op: Operation, row: Row) -> bool:
    """A text that is no longer than an essence has nothing to gain."""
    return (
        row.priority >= op.config.llm.min_priority
        and len(row.text) > ESSENCE_CHARS
        and row.condenser not in (_WRITTEN, _GIVEN_UP)
    )


def _ask(op: Operation, abstractor: Abstractor, row: Row, report: UpkeepReport) -> None:
    attempt = abstractor.condense(row.text)
    report.llm_tokens += attempt.tokens
    with op.maintain(Mode.WRITE) as tables:
        tables.counters.add(llm_calls=1, llm_tokens=attempt.tokens)
        if attempt.condensed:
            tables.memories.update(row, condenser=_WRITTEN, **attempt.condensed._asdict())
        else:
            again = row.condenser == _FAILED_ONCE
            tables.memories.update(row, condenser=_GIVEN_UP if again else _FAILED_ONCE)
            report.problems.append(f"{row.id} keeps its extractive text: {attempt.problem}.")
