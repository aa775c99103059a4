"""Whose memory a run uses. Only the application decides that, never the model."""

from collections.abc import Mapping
from dataclasses import dataclass
from uuid import UUID

from fadewell import InvalidInputError, MemoryBank, UserMemory
from fadewell.agents.settings import Shared, checked_shared, shared_with


@dataclass
class Users:
    source: MemoryBank | UserMemory
    user_id: str | None = None
    namespace: str = "default"
    shared: Shared = ()

    def __post_init__(self) -> None:
        if not isinstance(self.source, MemoryBank | UserMemory):
            raise InvalidInputError(
                f"Pass a MemoryBank or one user's memory, not a {type(self.source).__name__}."
            )
        own = self.source.namespace if isinstance(self.source, UserMemory) else self.namespace
        if self.namespace not in ("default", own):
            raise InvalidInputError(
                f"This memory is fixed to the namespace {own!r}. For {self.namespace!r}, pass "
                "the bank, or name the namespace in bank.user(...)."
            )
        self.shared = checked_shared(self.source, self.shared)
        if self.user_id is not None:
            self._own(None)

    def of(self, context: object) -> UserMemory:
        """The memory for a run's context, which is a dict, an object or None."""
        return shared_with(self._own(_named_in(context)), self.shared)

    def _own(self, named: str | None) -> UserMemory:
        if isinstance(self.source, UserMemory):
            _check_same(self.source.user_id, self.user_id)
            _check_same(self.source.user_id, named)
            return self.source
        if self.user_id is not None:
            _check_same(self.user_id, named)
            named = self.user_id
        if named is None:
            raise InvalidInputError(
                'No user id for this run. Invoke the agent with context={"user_id": "ana"}, '
                'or give the middleware a fixed user_id="ana".'
            )
        return self.source.user(named, self.namespace)


def _named_in(context: object) -> str | None:
    named = (
        context.get("user_id")
        if isinstance(context, Mapping)
        else getattr(context, "user_id", None)
    )
    return str(named) if isinstance(named, UUID) or type(named) is int else named


def _check_same(fixed: str, named: str | None) -> None:
    if named not in (None, fixed):
        raise InvalidInputError(
            f"This memory is fixed to the user {fixed!r}, but the run is for {named!r}. "
            "To serve several users, pass the bank and no user_id."
        )
