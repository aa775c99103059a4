"""What an agent calls on each turn."""

from fastapi import APIRouter

from fadewell.agents.messages import as_query
from fadewell_server import inputs, shapes
from fadewell_server.inputs import Scoped

router = APIRouter(tags=["conversation"])


@router.post("/turns", response_model=list[shapes.Saved])
def add_turns(memory: Scoped, sent: inputs.Turns) -> object:
    """Store what was said."""
    return memory.add_turns([turn.record() for turn in sent.turns], sent.thread, wait=sent.wait)


@router.post("/context", response_model=shapes.Context)
def context(memory: Scoped, sent: inputs.ContextWanted) -> object:
    """The most useful memories that fit in the budget, as one block for a prompt."""
    reader = sent.reader(memory.later(sent.days_ahead) if sent.days_ahead else memory)
    found = reader.context(
        as_query(sent.query),
        recent=[turn.record() for turn in sent.recent],
        **sent.model_dump(exclude={"query", "shared", "recent", "days_ahead"}),
    )
    items = [vars(item) | {"tokens": memory.bank.count_tokens(item.text)} for item in found.items]
    return vars(found) | {"items": items}


@router.post("/search", response_model=list[shapes.Hit])
def search(memory: Scoped, sent: inputs.Search) -> object:
    """The most relevant memories, the best first, or the one that a recall key names."""
    return sent.reader(memory).search(**sent.model_dump(exclude={"shared"}))
