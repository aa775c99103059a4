"""Summaries and essences by an LLM, for memories that are about to need them."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from fadewell.calls.operation import Operation
from fadewell.config import Config
from fadewell.fading.condense.abstractive import condensed_from, summary_request
from fadewell.fading.condense.extractive import ESSENCE_CHARS
from fadewell.models.llm.client import Llm
from fadewell.models.llm.replies import BadRequest, Outage, Reply, Unusable
from fadewell.records import Level, UpkeepReport
from fadewell.runtime.clock import DAY
from fadewell.storage.database import Mode
from fadewell.storage.row import Row

_WRITTEN = "llm"
# Format 1 had other marks, which also counted outages. So what it gave up is tried again.
_FAILED_ONCE = "extractive, after one unusable reply"
_GIVEN_UP = "extractive, after two unusable replies"
_LOOK_AHEAD = 2 * DAY
_PAGE = 500


def abstract(op: Operation, report: UpkeepReport) -> Outage | None:
    """Make calls until the run's limit is reached. No lock is held while the model works.

    An outage ends the run and is returned. It costs no memory a try.
    """
    if not (is_on(op.config) and op.parts.llm):
        return None
    outage = None
    for row in islice(_due(op), max(0, op.config.llm.max_calls - report.llm_calls)):
        report.llm_calls += 1
        try:
            if not report.dry_run:
                _ask(op, op.parts.llm, row, report)
        except Outage as error:
            report.problems.append(f"{row.id} keeps its extractive text for now: {error}.")
            outage = error
            if not isinstance(error, BadRequest):  # After that one, the next text may fare better.
                break
    return outage


def is_on(config: Config) -> bool:
    return config.fidelity.enabled and config.fidelity.essence_generator == "llm"


def _due(op: Operation) -> Iterator[Row]:
    cursor = 0
    while True:
        with op.read() as tables:
            page = tables.memories.prunable(cursor, _PAGE, ["active", "dormant"])
            soon = replace(op.fading(tables), now=op.now + _LOOK_AHEAD)
            rows = tables.memories.with_seqs(
                seq for seq, t in page.items() if soon.level(t) is not Level.FULL
            )
        if not page:
            return
        cursor = max(page)
        yield from sorted((row for row in rows if _wants_it(op, row)), key=lambda row: row.seq)


def _wants_it(op: Operation, row: Row) -> bool:
    """A text that is no longer than an essence has nothing to gain."""
    return (
        row.trace.priority >= op.config.llm.min_priority
        and len(row.text) > ESSENCE_CHARS
        and row.gist.condenser not in (_WRITTEN, _GIVEN_UP)
    )


def _ask(op: Operation, llm: Llm, row: Row, report: UpkeepReport) -> None:
    with op.maintain() as tables:
        if not tables.memories.existing([row.id]):  # It was forgotten during an earlier call.
            return
        tables.counters.add(llm_calls=1)
    reply = Reply("")
    try:
        reply = llm.ask(summary_request(row.text, op.config.llm.max_input_chars))
        columns = {"condenser": _WRITTEN, **condensed_from(reply, row.text)._asdict()}
    except Unusable as fault:
        columns = {"condenser": _GIVEN_UP if row.gist.condenser == _FAILED_ONCE else _FAILED_ONCE}
        report.problems.append(f"{row.id} keeps its extractive text: {fault}.")
    report.llm_tokens += reply.tokens
    with op.maintain(Mode.WRITE) as tables:
        tables.counters.add(llm_tokens=reply.tokens)
        tables.memories.update(row, **columns)
