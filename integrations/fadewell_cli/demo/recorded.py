"""The demo on a file: a conversation in LoCoMo's format, with its own questions."""

from collections.abc import Sequence
from pathlib import Path

from fadewell import InvalidInputError, Turn
from fadewell_cli.demo.stage import Stage, heading
from fadewell_cli.locomo import Conversation, Question, read_conversations
from fadewell_cli.terminal import counted, progress_bar, say


def play_file(stage: Stage, path: Path, number: int, questions: int, budget: int) -> None:
    conversations = read_conversations(path)
    if number > len(conversations):
        raise InvalidInputError(f"--conversation must be from 1 to {len(conversations)}.")
    conversation = conversations[number - 1]
    _load(stage, conversation)
    asked = _spread([each for each in conversation.questions if each.answer is not None], questions)
    heading(f"{len(asked)} of its {counted(len(conversation.questions), 'question')}")
    for question in asked:
        _ask(stage, question, budget)


def _load(stage: Stage, conversation: Conversation) -> None:
    sessions, total, done = conversation.sessions, len(conversation.turns), 0
    say(
        f"{conversation.name}: {counted(total, 'turn')} in {counted(len(sessions), 'session')}, "
        f"from {sessions[0].at:%Y-%m-%d} to {sessions[-1].at:%Y-%m-%d}."
    )
    with progress_bar("Remembering") as advance:
        advance(done, total)
        for session in sessions:
            turns = [Turn(turn.speaker, turn.text, id=turn.id) for turn in session.turns]
            stage.play(session.name, session.at, turns)
            advance(done := done + len(turns), total)
    stage.clock.advance(days=1)


def _spread(questions: Sequence[Question], count: int) -> list[Question]:
    """Evenly spaced, since a file groups its questions by topic and kind."""
    count = min(count, len(questions))
    return [questions[place * len(questions) // count] for place in range(count)]


def _ask(stage: Stage, question: Question, budget: int) -> None:
    shown = {item.memory.source_id for item in stage.ask(question.text, budget).items}
    say(f"The file's answer: {question.answer}")
    if cited := question.evidence:
        say(f"Turns that it cites, in the context: {len(shown & set(cited))} of {len(cited)}")
