"""A user's rights: to have something forgotten, to be erased, and to take their data along."""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Depends, Query
from fastapi.responses import FileResponse

from fadewell_server import inputs, shapes
from fadewell_server.inputs import Bank, Scoped

router = APIRouter(tags=["privacy"])

_JSON_LINES = "application/jsonl"


@router.post("/forget", response_model=list[shapes.Memory])
def forget(memory: Scoped, sent: inputs.Description) -> object:
    """Withhold what matches a description, until it is restored or erased.

    The reply has the withheld words, so do not give it to a model.
    """
    return memory.forget_about(sent.description)


@router.delete("/memories/{id}")
def erase_memory(bank: Bank, id: str, asked: Annotated[inputs.Deletion, Query()]) -> shapes.Erased:
    """Delete a memory for good, with its earlier versions."""
    memory = asked.memory_in(bank)
    erased = memory.forget(id, keep_earlier=asked.keep_earlier, if_revision=asked.if_revision)
    return shapes.Erased(erased=erased)


@router.get("/withholdings", response_model=shapes.Withholdings)
def withholdings(bank: Bank, asked: Annotated[inputs.Paged, Query()]) -> object:
    """Memories with their withheld words, the latest first. It is for their owner's eyes."""
    return asked.page("withholdings", asked.memory_in(bank).withholdings)


@router.delete("/memories/{id}/withheld")
def erase_withheld(memory: Scoped, id: str) -> shapes.Erased:
    """Erase a memory's withheld words now."""
    return shapes.Erased(erased=memory.erase_withheld(id))


@router.delete("/thread")
def erase_thread(bank: Bank, asked: Annotated[inputs.Thread, Query()]) -> shapes.Erased:
    """Delete a conversation for good."""
    return shapes.Erased(erased=asked.memory_in(bank).forget_thread(asked.thread))


@router.delete("/user")
def erase_user(bank: Bank, asked: Annotated[inputs.User, Query()]) -> shapes.Erased:
    """Delete a user from every namespace."""
    return shapes.Erased(erased=bank.user(asked.user).erase())


def _scratch_file() -> Iterator[Path]:
    """Removed once the response has been sent, or has failed."""
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder, "memory.jsonl")


@router.get("/export", response_class=FileResponse, responses={200: {"content": {_JSON_LINES: {}}}})
def export(
    bank: Bank,
    asked: Annotated[inputs.Export, Query()],
    file: Annotated[Path, Depends(_scratch_file)],
) -> FileResponse:
    """All of a user's data, as the file that `fadewell import` reads."""
    bank.export(file, asked.user, asked.namespace)
    return FileResponse(file, media_type=_JSON_LINES, filename=file.name)
