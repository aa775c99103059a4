"""Completing `config.toml`. All that was there stays, comments and encoding included."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import ParseError
from tomlkit.items import InlineTable

from fadewell import Config, ConfigError
from fadewell.config import CONFIG_FILE
from fadewell_cli.options import Scope
from fadewell_cli.setup import files

Sections = dict[str, dict[str, Any]]  # Default values, under a name such as "forgetting.rates".


def config_file(scope: Scope) -> Path | None:
    return scope.config or (scope.folder / CONFIG_FILE if scope.folder else None)


def create_store(scope: Scope) -> Path | None:
    """Returns the config file. One that is there already is the user's, and is left alone."""
    if not scope.config:  # The bank makes its folder, but refuses a named file that is absent.
        scope.memory.stats()
    if (path := config_file(scope)) and not path.exists():
        add_sections(path, missing_sections(path))
    scope.memory.stats()
    return path


def missing_sections(path: Path) -> Sections:
    try:
        present = tomlkit.parse(files.read(path).text)
    except ParseError as error:
        raise ConfigError(f"Cannot read {path} as TOML: {error}.") from error
    return dict(_missing(Config().model_dump(mode="json"), present))


def add_sections(path: Path, sections: Sections) -> None:
    text, encoding = files.read(path)
    gap = "" if not text else "\n" if text.endswith("\n") else "\n\n"
    added = gap + "\n".join(_section(name, values) for name, values in sections.items())
    files.replace(path, (text + files.with_line_ends_of(text, added)).encode(encoding))


def set_value(path: Path, section: str, key: str, value: str) -> None:
    text, encoding = files.read(path)
    document = tomlkit.parse(text.replace("\r\n", "\n"))
    document.setdefault(section, tomlkit.table())[key] = value
    files.replace(path, files.with_line_ends_of(text, document.as_string()).encode(encoding))


def _missing(
    defaults: Mapping[str, Any], present: Mapping[str, Any], parent: str = ""
) -> Iterator[tuple[str, dict[str, Any]]]:
    for name, section in defaults.items():
        if not (isinstance(section, dict) and section):
            continue
        if name not in present:
            yield parent + name, {k: v for k, v in section.items() if not isinstance(v, dict)}
        table = present.get(name, {})
        if isinstance(table, Mapping) and not isinstance(table, InlineTable):  # That is closed.
            yield from _missing(section, table, f"{parent}{name}.")


def _section(name: str, values: Mapping[str, Any]) -> str:
    """TOML has no null, so a setting that is unset by default becomes a comment."""
    table = tomlkit.table()
    for key, value in values.items():
        if value is None:
            table.add(tomlkit.comment(f'{key} = ""'))
        else:
            table.add(key, value)
    return f"[{name}]\n{table.as_string()}"
