"""An evaluation from start to end: read, check, play, ask and report."""

import os
from collections.abc import Iterable, Iterator, Sequence

from fadewell.calls import checks
from fadewell.config import ConfigSource, load_config
from fadewell.errors import InvalidInputError
from fadewell.evaluation.playing import Player, scratch_bank
from fadewell.evaluation.questions import Question, read_questions
from fadewell.evaluation.report import Answer, Report, Thresholds
from fadewell.evaluation.script import Asked, Said, Script, with_times
from fadewell.models.embedding.base import Embedder, LlamaIndexEmbedder
from fadewell.runtime.clock import SimulatedClock, system_clock
from fadewell.runtime.paths import file_path
from fadewell.runtime.zones import Calendar
from fadewell.text.tokens import TokenCounter
from fadewell.transfer.detecting import EXPORT
from fadewell.transfer.importing import read_path
from fadewell.transfer.job import ImportRequest
from fadewell.transfer.listing import Found
from fadewell.upkeep.reindexing import Progress


def evaluate(
    transcripts: str | os.PathLike[str],
    questions: str | os.PathLike[str] | Iterable[Question],
    config: ConfigSource = None,
    *,
    budget: int = 1000,
    min_found: float = 1.0,
    max_stale: int = 0,
    max_tokens: int | None = None,
    use_llm: bool = False,
    default_user: str = "default",
    me: str | None = None,
    format: str | None = None,
    encoding: str | None = None,
    date_order: str | None = None,
    embedder: Embedder | LlamaIndexEmbedder | None = None,
    token_counter: TokenCounter | None = None,
    progress: Progress | None = None,
) -> Report:
    """Play transcripts into a scratch store on their own dates, and ask each question on its own.

    `transcripts` is whatever `MemoryBank.import_file` reads. The config's servers are never used,
    and its LLM only with `use_llm`. A question that names no budget gets `budget`.
    """
    thresholds = Thresholds(min_found, max_stale, max_tokens)
    budget, use_llm = checks.whole(budget, "budget"), bool(checks.flag(use_llm, "use_llm"))
    settings, now = load_config(config, None, has_own_llm=not use_llm), system_clock()
    listed, path = _listed(questions), file_path(transcripts)

    request = ImportRequest(path, None, "default", format, encoding, date_order, me, default_user)
    read, found = read_path(settings, now, request)
    zone, is_export = Calendar.of(now, settings.zone).zone, read.format == EXPORT.name
    events = Script(with_times(found, now), zone, default_user, is_export).events(listed)

    clock = SimulatedClock(events[0].at)
    parts = {"embedder": embedder, "token_counter": token_counter}
    with scratch_bank(settings, clock, use_llm=use_llm, **parts) as bank:
        if is_export:
            bank.import_file(path, namespace=request.namespace, encoding=encoding)
            events = [each for each in events if isinstance(each, Asked)]
        answers = list(_play(Player(bank, clock, budget), events, progress))
    answers.sort(key=lambda answer: answer.number)
    warnings = *read.warnings, *_warnings(found, is_llm_off=settings.uses_llm and not use_llm)
    return Report(tuple(answers), thresholds, warnings)


def _listed(questions: str | os.PathLike[str] | Iterable[Question]) -> list[Question]:
    if isinstance(questions, str | os.PathLike):
        return read_questions(questions)
    if not (listed := checks.batch(questions, Question)):
        raise InvalidInputError("There are no questions. Pass at least one.")
    return listed


def _play(
    player: Player, events: Sequence[Said | Asked], progress: Progress | None
) -> Iterator[Answer]:
    for done, event in enumerate(events, start=1):
        if isinstance(event, Said):
            player.say(event)
        else:
            yield player.ask(event)
        if progress:
            progress(done, len(events))


def _warnings(found: Sequence[Found], *, is_llm_off: bool) -> Iterator[str]:
    if undated := sum(each.said.at is None for each in found):
        yield f"No date on {undated:,} of {len(found):,} messages and notes, so they may fade late."
    if is_llm_off:
        yield "The config's LLM was not called. Pass --llm, or use_llm=True, to test with it."
