"""A chat service in which each user has their own memory, and reads their team's.

    pip install . fastapi uvicorn openai
    OPENAI_API_KEY=... uvicorn examples.chat_service:app --workers 4

Any worker can take any turn: the client sends its history, and Fadewell keeps the rest. The store
is the folder or `postgresql://` URL in CHAT_STORE. The model is CHAT_MODEL, at OPENAI_BASE_URL.
"""

import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import asdict
from typing import Annotated, Any, Literal

from fastapi import Depends, FastAPI, Header, Request
from fastapi.responses import JSONResponse
from openai import AsyncOpenAI
from pydantic import BaseModel, Field

from fadewell import Chat, InvalidInputError, MemoryBank, UserMemory

SYSTEM = {"role": "system", "content": "You are the team's assistant."}


@asynccontextmanager
async def lifespan(app: FastAPI) -> AsyncIterator[dict[str, Any]]:
    with MemoryBank(os.environ.get("CHAT_STORE", "./memory")) as bank:
        await bank.awarm()
        async with AsyncOpenAI() as llm:
            yield {"bank": bank, "llm": llm}


app = FastAPI(lifespan=lifespan)


class Message(BaseModel):
    role: Literal["user", "assistant"]
    content: str


class History(BaseModel):
    messages: list[Message] = Field(min_length=1)


class Note(BaseModel):
    text: str


def signed_in(
    request: Request, x_user: Annotated[str, Header()], x_team: Annotated[str, Header()]
) -> UserMemory:
    """These headers are believed. Have a proxy that signs users in set them, or replace this."""
    bank: MemoryBank = request.state.bank
    return bank.user(f"user:{x_user}", shared=[bank.user(f"team:{x_team}")])


Memory = Annotated[UserMemory, Depends(signed_in)]


@app.post("/threads/{thread}")
async def talk(thread: str, history: History, memory: Memory, request: Request) -> dict[str, Any]:
    chat = Chat(memory, thread, history_limit=20_000, on_error="log")
    messages = [SYSTEM, *(message.model_dump() for message in history.messages)]
    completion = await request.state.llm.chat.completions.create(
        model=os.environ.get("CHAT_MODEL", "gpt-4o-mini"), messages=await chat.aprepare(messages)
    )
    reply = completion.choices[0].message
    await chat.arecord([*messages, reply])
    return {"reply": reply.content, "worker": os.getpid()}


@app.get("/threads/{thread}/recalled")
def recalled(thread: str, memory: Memory) -> list[dict[str, Any]]:
    """Which memories the thread's latest turn was given."""
    return [asdict(item) for item in Chat(memory, thread).recalled().items]


@app.post("/team/notes")
def tell_the_team(note: Note, memory: Memory) -> dict[str, str]:
    return {"id": memory.shared[0].remember(note.text, fades=False).id}


@app.delete("/me")
def erase(memory: Memory) -> dict[str, int]:
    return {"erased": memory.erase()}


@app.exception_handler(InvalidInputError)
def refuse(request: Request, error: InvalidInputError) -> JSONResponse:
    return JSONResponse({"detail": str(error)}, 422)
