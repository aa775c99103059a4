"""Changing a client's JSON configuration, and keeping the rest of it as it is."""

import json
import re
from collections.abc import Callable
from copy import deepcopy
from pathlib import Path
from typing import Any, NamedTuple

from fadewell import ConfigError, InvalidInputError
from fadewell_cli.setup import files

SERVERS, NAME = "mcpServers", "fadewell"

_FIRST_INDENT = re.compile(r"^[ \t]+(?=\")", re.MULTILINE)


class Merged(NamedTuple):
    changed: bool
    backup: Path | None = None


def merge_entry(path: Path, entry: dict[str, Any]) -> Merged:
    """What the user added to an earlier entry, such as its `env`, stays too."""
    return edit(
        path,
        lambda settings: object_in(object_in(settings, SERVERS), NAME).update(entry),
        "Repair it, or leave out --merge and paste the entry.",
    )


def edit(path: Path, change: Callable[[dict[str, Any]], None], remedy: str) -> Merged:
    """After a backup. `change` raises a ValueError if the settings have another shape."""
    try:
        text = files.read(path).text
        settings = json.loads(text, object_pairs_hook=_unique) if text.strip() else {}
        before = deepcopy(settings)
        change(_object(settings, "the top level"))
        if settings == before:
            return Merged(changed=False)
        data = _written_like(text, settings)
    except InvalidInputError as error:
        raise ConfigError(str(error)) from None
    except (ValueError, RecursionError) as error:
        raise ConfigError(
            f"{path} was left as it is, since it is not plain JSON of the expected shape: {error}. "
            f"{remedy}"
        ) from None
    backup = files.back_up(path) if path.exists() else None
    files.replace(path, data)
    return Merged(True, backup)


def object_in(parent: dict[str, Any], key: str) -> dict[str, Any]:
    return _object(parent.setdefault(key, {}), key)


def _object(value: object, name: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise ValueError(f"{name} is not an object")
    return value


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Of two values under one key, writing the file back would lose one."""
    found: dict[str, Any] = {}
    for key, value in pairs:
        if key in found:
            raise ValueError(f"the key {key!r} appears twice")
        found[key] = value
    return found


def _written_like(original: str, settings: object) -> bytes:
    """A lone surrogate has no UTF-8, and goes back as the escape that it came from."""
    indent = found[0] if (found := _FIRST_INDENT.search(original)) else "  "
    text = json.dumps(settings, indent=indent, ensure_ascii=False, allow_nan=False) + "\n"
    return files.with_line_ends_of(original, text).encode("utf-8", "backslashreplace")
