"""Markdown notes: one file, a folder of them, or an Obsidian vault."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from pathlib import PurePath, PurePosixPath
from typing import Any

from fadewell.calls import checks
from fadewell.errors import InvalidInputError
from fadewell.text.markdown import FRONT_MATTER
from fadewell.text.note_titles import DAY_IN_TITLE
from fadewell.transfer.decoding import TextFile
from fadewell.transfer.formats import fields
from fadewell.transfer.formats.content import Content, Format, ImportSource
from fadewell.transfer.formats.json_values import records
from fadewell.transfer.formats.note_files import about_their_file
from fadewell.transfer.formats.prose import lines_match, markdown_notes
from fadewell.transfer.formats.transcripts import take_transcript

_SYNTAX = re.compile(
    r"""
      (?P<query> ^```(?:dataview|dataviewjs|tasks|query|base)[ \t]*\n (?s:.*?) (?:^```|\Z) )
    | (?P<code> ^[ \t]*(?P<fence>```|~~~) (?s:.*?) (?:^[ \t]*(?P=fence)|\Z) | `[^`\n]+` )
    | %% (?s:.*?) %%                                    # A comment.
    | !\[\[ [^\[\]\n]* \]\] | !\[ [^\[\]\n]* \] \( [^()\n]* \)   # An embed or an image.
    | \[\[ (?P<link> [^\[\]\n]+ ) \]\]
    | (?<=>[ ]) \[! [\w-]+ \] [+-]? [ ]?                # The sort of a callout.
    | [ ] \^ [A-Za-z0-9-]+ $                            # A block's id.
    """,
    re.VERBOSE | re.MULTILINE,
)


def read(file: TextFile, source: ImportSource) -> Iterator[Content]:
    content = Content()
    raw = "" if _is_no_note(file.path, source) else file.read()
    text = source.mask(raw)
    properties = _properties(text, content)
    at = _date(file.path, properties, source, content)
    tags = fields.to_tags(properties.get("tags") or [])
    shown = _SYNTAX.sub(_as_shown, take_transcript(text, file.path, content, source, at))
    written = dict(markdown_notes(raw)) if lines_match(raw, shown, source) else {}
    notes = []
    for line, note in markdown_notes(shown):
        labels = [tag[: checks.MAX_NAME_CHARS] for tag in [*note.tags, *tags][: checks.MAX_TAGS]]
        notes.append((line, replace(note, tags=labels, at=at)))
    content.notes += about_their_file(notes, file.path, source, written)
    content.skipped += not (content.notes or content.chats)
    yield content


def _as_shown(syntax: re.Match[str]) -> str:
    """Code stays, a link becomes its words, and the rest goes. Lines keep their numbers."""
    if syntax["code"]:
        return syntax[0]
    if syntax["link"]:
        target, _, alias = syntax["link"].replace("\\|", "|").partition("|")
        note, _, heading = target.partition("#")
        return alias or PurePosixPath(note).name or heading
    return "\n" * syntax[0].count("\n")


def _properties(text: str, content: Content) -> dict[str, Any]:
    import yaml

    if not (front := FRONT_MATTER.match(text)):
        return {}
    try:  # BaseLoader builds only strings, lists and dicts.
        found = yaml.load(front[0].rpartition("\n")[0], yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError):
        content.warnings.append("Its front matter is not YAML, so a date or tags there are lost.")
        return {}
    return {
        fields.plain(key): [v for v in value if isinstance(v, str)]
        if isinstance(value, list)
        else value
        for key, value in (found.items() if isinstance(found, dict) else ())
        if not isinstance(value, dict)
    }


def _date(
    path: PurePath, properties: dict[str, Any], source: ImportSource, content: Content
) -> datetime | None:
    """The date in the front matter, or else the one in the file's name."""
    names = ("date", fields.recognise(tuple(properties)).get("at", ""))
    written = [properties[name] for name in dict.fromkeys(names) if properties.get(name)]
    if day := DAY_IN_TITLE.search(path.stem):
        written.append("-".join(day.group(1, 3, 4)))
    for value in written:
        try:
            return source.moment(str(value).strip("[]'"))
        except InvalidInputError as error:
            content.warnings.append(f"A date was left out: {error}")
    return None


def _is_no_note(path: PurePath, source: ImportSource) -> bool:
    """Drawings and templates are Markdown files too."""
    if "templates" not in source.cache:
        source.cache["templates"] = set(_template_folders(source))
    return path.name.endswith(".excalidraw.md") or bool(source.cache["templates"] & {*path.parents})


def _template_folders(source: ImportSource) -> Iterator[PurePath]:
    for path, file in source.files.items():
        if path.match(".obsidian/templates.json"):
            with suppress(InvalidInputError, AttributeError):  # Broken settings name no folder.
                folders = [value.get("folder", "").strip("/") for _, value in records(file)]
                yield from (path.parents[1] / folder for folder in folders if folder)


MARKDOWN = Format("markdown", read, suffixes=(".md", ".markdown"))
FORMAT = MARKDOWN._replace(name="obsidian")
