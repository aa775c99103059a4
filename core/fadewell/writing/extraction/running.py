"""The queue's task: one request for one user's waiting turns."""

import logging

from fadewell.calls.operation import Operation
from fadewell.errors import ModelError
from fadewell.history.links import ABANDONED
from fadewell.models.llm.client import Llm
from fadewell.models.llm.replies import BadRequest, Unusable
from fadewell.privacy.requests import Request, asks_to_forget, honour
from fadewell.runtime.clock import DAY
from fadewell.storage.database import Mode
from fadewell.storage.ledger import Tables
from fadewell.storage.tables.jobs import Job
from fadewell.storage.tables.links import MadeBy
from fadewell.storage.task_names import EXTRACT, EXTRACT_TURN
from fadewell.writing.extraction.batch import Batch, Source, next_batch
from fadewell.writing.extraction.grounding import grounded
from fadewell.writing.extraction.prompt import Proposal, proposals_in, request
from fadewell.writing.extraction.storing import prepare_turns, store_turns

_TRIES = 3  # Unusable replies after which a turn is left without facts.
_PAUSE_AT_THE_CAP = 600.0
_PAUSE_FOR_ANALYSIS = 10.0

_log = logging.getLogger("fadewell")


def extract(llm: Llm, op: Operation, jobs: list[Job]) -> bool:
    """Says whether to run again. An outage is raised, so that the queue waits and tries again."""
    with op.read() as tables:
        batch = next_batch(tables, op.config.llm, op.now)
    if batch.unwanted or not batch.sources:
        with op.maintain() as tables:
            for job in batch.unwanted:
                tables.jobs.finish(job)
            if not batch.unwanted and tables.jobs.of(EXTRACT_TURN):
                _put_off(tables, jobs[0], _PAUSE_FOR_ANALYSIS)
        return bool(batch.unwanted)
    op.parts.embedder.settle()  # Else a request would be paid for, and its facts not stored.
    with op.maintain() as tables:
        if not _is_unchanged(tables, batch):  # Loading the embedder may have taken a while.
            return True
        if not _count_call(op, tables):
            _put_off(tables, jobs[0], _PAUSE_AT_THE_CAP)
            return False
    try:
        answered = _ask(llm, op, batch)
        problem: ModelError = Unusable("the model's reply is not the JSON that was asked for")
    except (BadRequest, Unusable) as error:
        answered, problem = {}, error
    if answered:
        _store(op, batch, answered)
    _set_aside(op, [source for source in batch.sources if source.turn.id not in answered], problem)
    if not answered and (isinstance(problem, BadRequest) or _only_failed_turns_wait(op)):
        raise problem
    return True


def _ask(llm: Llm, op: Operation, batch: Batch) -> dict[str, list[Proposal]]:
    reply = llm.ask(request(batch, op.config.llm.max_input_chars, op.config.topics))
    with op.maintain() as tables:
        tables.counters.add(llm_tokens=reply.tokens)
    if not (answered := proposals_in(reply, batch, op.config.topics)) and reply.is_cut_off:
        raise Unusable("the model's reply was cut off at its cap on tokens")
    return answered


def _count_call(op: Operation, tables: Tables) -> bool:
    """False if today's calls are used up."""
    today = int(op.now // DAY)
    used = tables.scope.extract_calls if tables.scope.extract_day == today else 0
    if used >= op.config.llm.daily_calls:
        return False
    tables.counters.set(extract_day=today, extract_calls=used + 1)
    tables.counters.add(llm_calls=1)
    return True


def _put_off(tables: Tables, job: Job, seconds: float) -> None:
    """The turns go on waiting, and nothing counts as failed."""
    if tables.jobs.finish(job):
        tables.jobs.add(EXTRACT, delay=seconds)


def _store(op: Operation, batch: Batch, answered: dict[str, list[Proposal]]) -> None:
    try:
        turns = prepare_turns(op, grounded(answered, batch))
    except ModelError:
        # The embedder's own message may quote a fact, and this job's error outlives any turn.
        problem = ModelError("the embedder failed on the facts that the model wrote")
        _set_aside(op, [source for source in batch.sources if source.turn.id in answered], problem)
        raise problem from None
    with op.maintain(Mode.WRITE) as tables:
        if not _is_unchanged(tables, batch):
            return
        jobs = [source.job for source in batch.sources if source.turn.id in answered]
        ours = {job.subject for job in jobs if tables.jobs.finish(job)}
        store_turns(op, tables, turns := [each for each in turns if each.id in ours], batch)
    for amended in turns:
        if asks_to_forget(claims := [each.claim for each in amended.told]):
            honour(op, Request(amended.turn.row, claims, MadeBy.LLM, op.now))


def _is_unchanged(tables: Tables, batch: Batch) -> bool:
    """A reply may echo any text of its request. If one is gone or changed, it is asked anew."""
    rows = tables.memories.with_ids(row.id for row in batch.rows)
    now = {row.id: (row.text, row.standing.reason == ABANDONED) for row in rows}
    return all(
        now.get(row.id) == (row.text, row.standing.reason == ABANDONED) for row in batch.rows
    )


def _set_aside(op: Operation, sources: list[Source], error: ModelError) -> None:
    """Send these turns to the back of the line, so that a bad one blocks no other."""
    is_a_try = isinstance(error, Unusable)
    with op.maintain() as tables:
        for source in sources:
            if is_a_try and source.job.failures + 1 >= _TRIES:
                _log.warning("No facts are extracted from %s: %s.", source.turn.id, error)
                tables.jobs.finish(source.job)
            else:
                tables.jobs.fail(source.job, str(error), 0, counts=is_a_try)


def _only_failed_turns_wait(op: Operation) -> bool:
    with op.read() as tables:
        waiting = tables.jobs.of(EXTRACT_TURN)
    return bool(waiting) and all(job.error for job in waiting)
