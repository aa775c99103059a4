"""Every error that Fadewell raises."""

import importlib
from collections.abc import Sequence
from types import ModuleType

from fadewell.records import Saved


class FadewellError(Exception):
    """The base of all Fadewell's errors. After a batch, `saved` lists what it did store."""

    saved: Sequence[Saved] = ()


class InvalidInputError(FadewellError, ValueError):
    """An argument or a file was refused, and nothing was stored."""


class ConflictError(InvalidInputError):
    """A memory has changed since the caller read it, so the caller's change was refused."""


class NotFoundError(FadewellError, LookupError):
    """No memory in this scope has that id or recall key."""


class ConfigError(FadewellError, ValueError):
    """The configuration cannot be read, or holds a wrong value."""


class ModelError(FadewellError):
    """A model could not be loaded, failed, or is not the one that wrote the store."""


class StorageError(FadewellError):
    """The store could not be opened, read or written."""


class MissingExtraError(FadewellError, ImportError):
    """A feature needs an optional dependency."""


def require(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or name the extra that brings it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise MissingExtraError(
            f"This needs {module}, which comes with the '{extra}' extra: "
            f'pip install "fadewell[{extra}]" ({error})'
        ) from error
