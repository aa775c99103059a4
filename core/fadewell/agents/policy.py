"""What happens to an agent's run when memory fails."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal, get_args

from fadewell.errors import FadewellError, InvalidInputError

OnError = Literal["raise", "log"]

_log = logging.getLogger("fadewell")


def checked(on_error: OnError) -> OnError:
    if on_error not in get_args(OnError):
        raise InvalidInputError(f'on_error must be "raise" or "log", not {on_error!r}.')
    return on_error


@contextmanager
def guarded(on_error: OnError, doing: str) -> Iterator[None]:
    """With "log", a failure is logged and the rest of the block is skipped."""
    try:
        yield
    except FadewellError as error:
        if on_error == "raise":
            raise
        _log.warning("Memory failed while %s, and the run goes on: %s", doing, error)
