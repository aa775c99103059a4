"""What the fidelity levels earn on long memories, over showing each whole or not at all."""

from collections.abc import Iterator, Sequence

from benchmarks.cases import fresh_memory
from benchmarks.dataset import questions_of
from benchmarks.scoring import Figures, average, fold, holds_answer
from fadewell import Note
from fadewell_cli.locomo import Conversation

BUDGETS = (150, 330, 1000)


def measure(conversations: Sequence[Conversation], *, levels: bool) -> Figures:
    """Each session's summary, of about 130 tokens or more, is one memory."""
    return average(f for each in conversations for f in _figures(each, levels))


def _figures(conversation: Conversation, levels: bool) -> Iterator[Figures]:
    sessions = [session for session in conversation.sessions if session.summary]
    session_of = {turn.id: session.name for session in sessions for turn in session.turns}
    with fresh_memory(fidelity={"enabled": levels}) as (memory, clock):
        for session in sessions:
            clock.set(session.at)
            memory.add_notes([Note(fold(session.summary), key=session.name)])
        clock.advance(days=1)
        for question in questions_of(conversation):
            needed = {session_of[id_] for id_ in question.evidence if id_ in session_of}
            if not needed or not isinstance(question.answer, str):
                continue
            figures = {}
            for budget in BUDGETS:
                items = memory.context(question.text, budget, reinforce=False).items
                told = {i.memory.source_id: i.text for i in items if i.level != "ghost"}
                right = " ".join(text for name, text in told.items() if name in needed)
                figures[f"right memories in {budget}"] = len(needed & told.keys()) / len(needed)
                figures[f"answer in them, in {budget}"] = holds_answer(right, question.answer)
            yield figures
