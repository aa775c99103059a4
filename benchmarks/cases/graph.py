"""Notes that share no word with the question, and are reached through another note."""

from collections.abc import Sequence

from benchmarks.cases import fresh_memory, load
from benchmarks.scoring import Figures, average
from fadewell import Note


def measure(without: Sequence[str] = ()) -> Figures:
    cases = load("graph")["cases"]
    with fresh_memory(search={"without": without}) as (memory, _):
        memory.add_notes(Note(case[part]) for part in ("bridge", "answer") for case in cases)
        figures = []
        for case in cases:
            hits = memory.search(case["question"], k=3, reinforce=False)
            shown = memory.context(case["question"], reinforce=False).items
            figures.append(
                {
                    "recall@3": case["answer"] in [hit.memory.text for hit in hits],
                    "in the context": case["answer"] in [item.text for item in shown],
                    "precision of the context": sum(i.text in case.values() for i in shown)
                    / max(1, len(shown)),
                }
            )
        return average(figures)
