"""Completing `config.toml`. All that was there stays, comments and encoding included."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import ParseError
from tomlkit.items import InlineTable

from fadewell import Config, ConfigError
from fadewell_cli.setup import files

Sections = dict[str, dict[str, Any]]  # Default values, under a name such as "forgetting.rates".


def missing_sections(path: Path) -> Sections:
    try:
        return dict(
            _missing(Config().model_dump(mode="json"), tomlkit.parse(files.read(path).text))
        )
    except ParseError as error:
        raise ConfigError(f"Cannot read {path} as TOML: {error}.") from error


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
        if not isinstance(section, dict):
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
