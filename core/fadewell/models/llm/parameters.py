"""A request's parameters. litellm fits them only to the models whose names it knows."""

from collections.abc import Mapping
from typing import Any

CAPS = ("max_tokens", "max_completion_tokens")  # Two names for the most tokens of a reply.

_REPLY_TOKENS, _WITH_THINKING = 2_000, 16_000


class Parameters:
    """The configured ones are sent as they are. Our own give way to what the deployment takes."""

    def __init__(self, configured: Mapping[str, Any]) -> None:
        self._configured = configured
        self._refused: set[str] = set(CAPS) if configured.keys() & CAPS else set()
        self._cap = _REPLY_TOKENS

    def values(self) -> dict[str, Any]:
        chosen = {**self._own(), **self._configured}
        return {name: value for name, value in chosen.items() if value is not None}

    def give_up(self, name: str) -> bool:
        """Whether it was one of our own, which is sent no more."""
        if is_own := name in self._own() and name not in self._configured:
            self._refused.add(name)
        return is_own

    def make_room_to_think(self) -> bool:
        """Whether the cap has risen."""
        may_rise = self._cap < _WITH_THINKING and not self._refused.issuperset(CAPS)
        self._cap = _WITH_THINKING
        return may_rise

    def _own(self) -> dict[str, Any]:
        caps = [name for name in CAPS if name not in self._refused]
        own = {"temperature": 0} | dict.fromkeys(caps[:1], self._cap)
        return {name: value for name, value in own.items() if name not in self._refused}
