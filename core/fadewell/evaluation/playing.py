"""A scratch store, and a script played into it as an agent would have lived it."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from tempfile import TemporaryDirectory
from typing import Any

from fadewell.bank import MemoryBank
from fadewell.calls import checks
from fadewell.config import Config
from fadewell.errors import ModelError
from fadewell.evaluation.report import Answer
from fadewell.evaluation.script import Asked, Said
from fadewell.records import Note, Turn
from fadewell.runtime.clock import SimulatedClock
from fadewell.storage.row import Via
from fadewell.text.speakers import ASSISTANT, OTHER, speaker_id_of
from fadewell.writing.notes import add_notes

# Each is stated, since a setting that is only left out would come back from the environment.
_NO_SERVER: dict[str, Any] = {
    "storage": {"index": "exact", "chroma_url": None},
    "graph": {"url": None},
}
_NO_LLM = {"llm": {"extract": False}, "fidelity": {"essence_generator": "extractive"}}


class Player:
    def __init__(self, bank: MemoryBank, clock: SimulatedClock, budget: int) -> None:
        self._bank, self._clock, self._budget = bank, clock, budget
        self._turns: defaultdict[tuple[str, str], list[Turn]] = defaultdict(list)
        self._ids: defaultdict[tuple[str, str], list[str]] = defaultdict(list)

    def say(self, said: Said) -> None:
        """A user's message first recalls, since what is recalled fades more slowly."""
        self._move_to(said)
        memory, what = self._bank.user(said.user), said.what
        if isinstance(what, Note):
            add_notes(replace(memory.operation(writing=True), via=Via.IMPORT), [what], once=True)
            return
        thread = said.thread or "default"
        turns, ids = self._turns[said.user, thread], self._ids[said.user, thread]
        if what.role != OTHER and speaker_id_of(what.speaker, what.role, said.user) != ASSISTANT:
            query = what.text[: checks.MAX_QUERY_CHARS]
            memory.context(query, self._budget, exclude=ids, recent=turns)
        ids += [saved.id for saved in memory.add_turns([what], thread)]
        turns.append(what)

    def ask(self, asked: Asked) -> Answer:
        """As the first message of a new thread. It is not stored, and strengthens nothing."""
        self._move_to(asked)
        memory, question = self._bank.user(asked.user), asked.question
        op = memory.operation(writing=True)  # As a message would, it starts the day's upkeep.
        self._bank.flush()
        if failed := op.parts.ledger.jobs(failing=True):
            raise ModelError(f"The evaluation stopped, as queued work failed: {failed[0].error}")
        budget = self._budget if question.budget is None else question.budget
        context = memory.context(question.ask, budget, reinforce=False)
        return Answer(
            **vars(question.judge(context.text)),
            number=asked.number,
            ask=question.ask,
            user=asked.user,
            at=self._bank.now(),
            budget=budget,
            tokens=context.tokens,
            prompt=context.text,
        )

    def _move_to(self, event: Said | Asked) -> None:
        """A day's queued work is done on that day."""
        if event.at.date() != self._clock().date():
            self._bank.flush()
        self._clock.set(event.at)


@contextmanager
def scratch_bank(
    config: Config, clock: SimulatedClock, *, use_llm: bool, **parts: Any
) -> Iterator[MemoryBank]:
    """It has the team's settings and none of their servers, and is deleted afterwards."""
    settings = config.model_dump(exclude_unset=True)
    for name, section in (_NO_SERVER if use_llm else _NO_SERVER | _NO_LLM).items():
        settings[name] = settings.get(name, {}) | section
    with (
        TemporaryDirectory(prefix="fadewell-evaluate-") as folder,
        MemoryBank(folder, clock, settings, **parts) as bank,
    ):
        yield bank
