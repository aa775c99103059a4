"""What one request is about: a few turns, what came just before them, and the facts near them."""

from typing import NamedTuple

from fadewell.config import LlmConfig
from fadewell.storage.ledger import Tables
from fadewell.storage.row import Row
from fadewell.storage.tables.jobs import Job
from fadewell.storage.task_names import ANALYSE, EXTRACT_TURN
from fadewell.text.questions import last_question
from fadewell.text.sentences import question_share, split_sentences
from fadewell.text.speakers import ASSISTANT
from fadewell.writing.extraction.known import Known, known_to
from fadewell.writing.extraction.turns import may_be_sent, users_words

_TURNS_BEFORE = 2
_CHARS_BEFORE = 300


class Source(NamedTuple):
    """A turn to take facts from. `before` helps to resolve "she" and "there", and is no source."""

    job: Job
    turn: Row
    words: str
    before: list[Row]

    @property
    def question(self) -> str | None:
        """What the assistant has just asked."""
        replies = (row for row in self.before if row.speaker.id == ASSISTANT)
        return next((last_question(row.readable(row.text)) for row in replies), None)


class Batch(NamedTuple):
    sources: list[Source]
    known: list[Known]
    unwanted: list[Job]  # Of turns that are not to be sent after all, as after an edit.

    @property
    def rows(self) -> list[Row]:
        """Every memory that the request quotes."""
        turns = (row for each in self.sources for row in (each.turn, *each.before))
        return [*(each.row for each in self.known), *turns]


def next_batch(tables: Tables, settings: LlmConfig, now: float) -> Batch:
    """The oldest waiting turns. Those whose request has failed come last, one at a time."""
    unread = {job.subject for job in tables.jobs.of(ANALYSE)}  # Pasted text is not yet marked.
    waiting = [job for job in tables.jobs.of(EXTRACT_TURN) if job.subject not in unread]
    jobs = [job for job in waiting if job.error is None][: settings.batch_size]
    jobs = jobs or sorted(waiting, key=lambda job: job.due_at)[:1]
    turns = {row.id: row for row in tables.memories.with_ids(job.subject for job in jobs)}
    unwanted = [job for job in jobs if not may_be_sent(turns[job.subject], settings)]
    sources: list[Source] = []
    room = settings.max_input_chars
    for job in (job for job in jobs if job not in unwanted):
        words = users_words(turn := turns[job.subject])
        if (room := room - len(words)) < 0 and sources:
            break
        sources.append(Source(job, turn, words, _before(tables, turn, settings)))
    before = [row for source in sources for row in source.before]
    known = known_to(tables, [s.turn for s in sources], before, settings, now) if sources else []
    return Batch(sources, known, unwanted)


def lead_up(row: Row) -> str:
    """What is shown of an earlier turn: the user's last words, or the assistant's last question."""
    if row.speaker.id != ASSISTANT:
        return users_words(row)[-_CHARS_BEFORE:]
    last = "".join(split_sentences(row.text[-_CHARS_BEFORE:])[-1:])
    return last if last and question_share(last) else ""


def _before(tables: Tables, turn: Row, settings: LlmConfig) -> list[Row]:
    number = turn.follows + 1 if turn.turn_number else 0
    seqs = tables.threads.memories_in(list(range(number - _TURNS_BEFORE, number)))
    rows = sorted(tables.memories.with_seqs(seqs), key=lambda row: row.turn_number or 0)
    reply = (ASSISTANT, number - 1)
    rows = [
        r for r in rows if r.speaker.id == turn.speaker.id or (r.speaker.id, r.turn_number) == reply
    ]
    return [row for row in rows if row.trace.priority >= settings.min_priority and lead_up(row)]
