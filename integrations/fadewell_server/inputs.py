"""What a client sends. Each field is the Python API's argument of the same name."""

from collections import Counter
from collections.abc import Callable, Sequence
from datetime import date
from typing import Annotated, Any, Literal

from fastapi import Depends, Query, Request
from pydantic import (
    AfterValidator,
    AwareDatetime,
    BaseModel,
    Field,
    StrictBool,
    StrictFloat,
    StrictInt,
    model_validator,
)

import fadewell
from fadewell import InvalidInputError, Kind, MemoryBank, MemoryType, State, UserMemory
from fadewell.calls.checks import MAX_NAME_CHARS, MAX_QUERY_CHARS, MAX_TAGS, MAX_TEXT_CHARS

MAX_BODY_BYTES = 8_000_000
MAX_TURNS = 1_000
MAX_LISTED = 200


def _text(most: int) -> Any:
    """Only describes the limits. The core checks them, and mends half an emoji."""
    return Field(json_schema_extra={"minLength": 1, "maxLength": most})


def _decoded_whole(name: str) -> str:
    """Bytes that are not UTF-8 all become one sign, which would make two users one."""
    if "\ufffd" in name:
        raise ValueError("encode it as UTF-8, as encodeURIComponent does")
    return name


Name = Annotated[str, _text(MAX_NAME_CHARS)]
ScopeName = Annotated[Name, AfterValidator(_decoded_whole)]
Text = Annotated[str, _text(MAX_TEXT_CHARS)]
Words = Annotated[str, _text(MAX_QUERY_CHARS)]
Tags = Annotated[list[Name], Field(max_length=MAX_TAGS)]
Priority = Annotated[StrictInt, Field(ge=0, le=10)]
Share = Annotated[StrictFloat, Field(ge=0, le=1)]
DayOrTime = AwareDatetime | date


class _Sent(BaseModel, extra="forbid"):
    """A mistyped name is refused, since `namespce=` would else mean the default namespace."""

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, sent: object) -> object:
        """Many clients send null for a field that they have no value for."""
        if not isinstance(sent, dict):
            return sent
        return {name: value for name, value in sent.items() if value is not None}


class User(_Sent):
    user: ScopeName


class Scope(User):
    namespace: ScopeName = "default"
    zone: Name | None = Field(None, description="The user's time zone, such as Asia/Tokyo.")

    def memory_in(self, bank: MemoryBank) -> UserMemory:
        return bank.user(self.user, self.namespace, zone=self.zone)


async def _bank(request: Request) -> MemoryBank:
    bank: MemoryBank = request.app.state.bank
    return bank


Bank = Annotated[MemoryBank, Depends(_bank)]


async def _memory(bank: Bank, scope: Annotated[Scope, Query()]) -> UserMemory:
    return scope.memory_in(bank)


Scoped = Annotated[UserMemory, Depends(_memory)]


class Filters(_Sent):
    kind: list[Kind] = []
    type: list[MemoryType] = []
    role: Name | None = None
    speaker: Name | None = None
    topic: Name | None = None
    pinned: bool | None = None
    tags: Tags = []
    thread: Name | None = None
    since: DayOrTime | None = None
    until: DayOrTime | None = None
    as_of: DayOrTime | None = None


_LISTS = {name for name, field in Filters.model_fields.items() if field.default == []}


async def refuse_repeats(request: Request) -> None:
    """Else `user=ana&user=ben` would silently mean the last of them."""
    for name, count in Counter(name for name, _ in request.query_params.multi_items()).items():
        if count > 1 and name not in _LISTS:
            raise InvalidInputError(f"query.{name}: It is given {count} times. Give it once.")


class Turn(_Sent):
    role: Literal["user", "assistant", "tool"]
    text: Text
    speaker: Name | None = Field(None, description="A name, in a chat among several people.")
    id: Name | None = Field(None, description="Unique in its thread, so that a retry adds nothing.")
    at: AwareDatetime | None = None
    priority: Priority = 5
    tags: Tags = []
    metadata: dict[str, Any] | None = None

    def record(self) -> fadewell.Turn:
        return fadewell.Turn(self.speaker or self.role, **self.model_dump(exclude={"speaker"}))


class Turns(_Sent):
    turns: list[Turn] = Field(max_length=MAX_TURNS)
    thread: Name = Field(description="The conversation's id.")
    wait: StrictBool = Field(True, description="If false, the analysis is queued.")


class _Reading(Filters):
    metadata: dict[str, Any] | None = None
    reinforce: StrictBool = True
    exclude: list[Name] = Field([], description="The ids of memories to leave out.")
    min_score: Share = 0
    shared: list[Scope] = Field([], max_length=16, description="More scopes to read.")

    def reader(self, memory: UserMemory) -> UserMemory:
        return memory.with_shared(scope.memory_in(memory.bank) for scope in self.shared)


class Search(_Reading):
    query: Words
    k: StrictInt = Field(5, ge=1, le=MAX_LISTED)
    state: State | None = None


class ContextWanted(_Reading):
    query: str = Field("", description="The user's message. Of a long one, both ends are read.")
    budget: StrictInt = Field(1000, ge=0, le=1_000_000)
    recent: list[Turn] = Field([], max_length=MAX_TURNS, description="The turns before the query.")
    known: dict[str, str] = Field({}, description="Text that the prompt has, by memory id.")
    include_ghosts: StrictBool = True
    pressure: Share = 0
    days_ahead: StrictInt = Field(0, ge=0, le=36_500, description="Previews a later day.")


class Paged(Scope):
    limit: int = Field(50, ge=1, le=MAX_LISTED)
    offset: int = Field(0, ge=0, le=2**31)

    def page(self, name: str, list_of: Callable[..., Sequence[object]]) -> dict[str, Any]:
        """One more is fetched, to tell whether another page follows."""
        found = list_of(limit=self.limit + 1, offset=self.offset)
        next_offset = self.offset + self.limit if len(found) > self.limit else None
        return {name: found[: self.limit], "next_offset": next_offset}


class Listing(Paged, Filters):
    state: State | None = None
    containing: Words | None = Field(None, description="Words, or their first letters.")
    newest_first: bool = False
    after: int | None = Field(None, ge=0, le=2**53, description="The last page's `next_after`.")


class Fact(_Sent):
    text: Text
    kind: Kind = Kind.FACT
    priority: Priority = 5
    tags: Tags = []
    metadata: dict[str, Any] | None = None
    at: AwareDatetime | None = None
    pinned: StrictBool = False
    fades: StrictBool = True
    replaces: Name | None = None
    expires: DayOrTime | None = None


class Edit(_Sent):
    """A field that is left out stays as it is."""

    text: Text | None = None
    kind: Kind | None = None
    priority: Priority | None = None
    tags: Tags | None = None
    metadata: dict[str, Any] | None = None
    pinned: StrictBool | None = None
    fades: StrictBool | None = None
    if_revision: Name | None = None


class Deletion(Scope):
    keep_earlier: bool = Field(False, description="It was wrong: what it superseded holds again.")
    if_revision: Name | None = None


class Restoration(Scope):
    only: Literal["ended", "withheld"] | None = None
    if_revision: Name | None = None


class Thread(Scope):
    thread: Name


class Description(_Sent):
    description: Words = Field(examples=["my salary"])


class ProfileWanted(Scope):
    speaker: Name | None = None
    per_topic: int = Field(50, ge=0, le=10_000)


class Export(User):
    namespace: ScopeName | None = Field(None, description="The default is all of the user's.")
