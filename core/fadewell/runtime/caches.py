"""Caches that hold users' words. A delete empties them, so the process lets go of the words too."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import ParamSpec, TypeVar, cast

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_clearers: list[Callable[[], None]] = [re.purge]  # Some patterns are made of a user's words.


def cache_of_words(
    size: int,
) -> Callable[[Callable[Arguments, Result]], Callable[Arguments, Result]]:
    """An `lru_cache` that `clear_caches` empties."""

    def decorate(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
        cached = lru_cache(size)(function)
        _clearers.append(cached.cache_clear)
        return cast("Callable[Arguments, Result]", cached)

    return decorate


def clear_caches() -> None:
    for clear in _clearers:
        clear()
