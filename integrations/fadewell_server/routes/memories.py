"""Listing, reading and changing single memories. No GET reinforces one."""

from functools import partial
from typing import Annotated

from fastapi import APIRouter, Query

from fadewell import CurvePoint
from fadewell_server import inputs, shapes
from fadewell_server.inputs import Bank, Scoped

router = APIRouter(prefix="/memories", tags=["memories"])

_CURVE_DAYS = 45


@router.get("", response_model=shapes.Page)
def list_memories(bank: Bank, asked: Annotated[inputs.Listing, Query()]) -> object:
    """One page, in the order of storing."""
    narrowed = asked.model_dump(exclude={*inputs.Paged.model_fields})
    page = asked.page("memories", partial(asked.memory_in(bank).memories, **narrowed))
    return page | {"next_after": page["next_offset"] and page["memories"][-1].cursor}


@router.post("", response_model=shapes.Saved)
def remember(memory: Scoped, sent: inputs.Fact) -> object:
    """Store a fact. A repeat reinforces what is known, and a change supersedes it."""
    return memory.remember(**dict(sent))


@router.get("/{id}", response_model=shapes.Memory)
def get_memory(memory: Scoped, id: str) -> object:
    """One memory, with any withheld words. It is for its owner's eyes, and not for a model."""
    return memory.get(id)


@router.patch("/{id}", response_model=shapes.Memory)
def update(memory: Scoped, id: str, sent: inputs.Edit) -> object:
    """Change a memory. Its earlier text stays in its history. The reply has withheld words."""
    return memory.update(id, **dict(sent))


@router.post("/{id}/restore", response_model=shapes.Memory)
def restore(bank: Bank, id: str, asked: Annotated[inputs.Restoration, Query()]) -> object:
    """Undo a supersession or a withholding, bring back a wording, or wake a dormant memory."""
    return asked.memory_in(bank).restore(id, only=asked.only, if_revision=asked.if_revision)


@router.get("/{id}/history", response_model=list[shapes.Memory])
def history(memory: Scoped, id: str) -> object:
    """Every version of a memory, oldest first, with any withheld words."""
    return memory.history(id)


@router.get("/{id}/curve")
def curve(memory: Scoped, id: str) -> list[CurvePoint]:
    """A memory's strength so far, and for the next 45 days if nothing recalls it."""
    return memory.curve(id, _CURVE_DAYS)


@router.get("/{id}/links", response_model=list[shapes.Link])
def links(memory: Scoped, id: str) -> object:
    """A memory's neighbours in the graph, closest first."""
    return memory.links(id, distinct=True)[: inputs.MAX_LISTED]
