"""Markdown notes: one file, a folder of them, or an Obsidian vault."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from pathlib import PurePath, PurePosixPath
from typing import Any

from fadewell.calls import checks
from fadewell.errors import InvalidInputError
from fadewell.transfer.decoding import TextFile
from fadewell.transfer.formats import fields
from fadewell.transfer.formats.content import Content, Format, FoundNote, Source
from fadewell.transfer.formats.json_values import records
from fadewell.transfer.formats.markdown import FRONT_MATTER
from fadewell.transfer.formats.moments import lone_moment
from fadewell.transfer.formats.prose import lines_match, markdown_notes, warn_of_dialogue

_DAY = re.compile(r"(?<!\d)((?:19|20)\d\d)([-_.]?)(0[1-9]|1[0-2])\2([0-3]\d)(?!\d)")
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


def read(file: TextFile, source: Source) -> Iterator[Content]:
    content = Content()
    raw = "" if _is_no_note(file.path, source) else file.read()
    text = source.mask(raw)
    properties = _properties(text, content)
    at = _date(file.path, properties, source, content)
    # A lone file's name, such as notes.md, says nothing of what its lines are about.
    title = _title(file.path, source) if source.has_folder else None
    subject = _DAY.sub("", title or "").strip(" -_")  # A day is no subject.
    tags = fields.to_tags(properties.get("tags") or [])
    shown = _SYNTAX.sub(_as_shown, text)
    written = dict(markdown_notes(raw)) if lines_match(raw, shown, source) else {}
    for line, note in markdown_notes(shown, subject):
        labels = [tag[: checks.MAX_NAME_CHARS] for tag in [*note.tags, *tags][: checks.MAX_TAGS]]
        metadata = {"note": title} if title else {}
        labelled = replace(note, tags=labels, metadata=metadata, at=at)
        content.notes.append(FoundNote(line, labelled, as_written=written.get(line)))
    content.skipped += not content.notes
    warn_of_dialogue(text, content, source, is_text=False)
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
    path: PurePath, properties: dict[str, Any], source: Source, content: Content
) -> datetime | None:
    """The date in the front matter, or else the one in the file's name."""
    names = ("date", fields.recognise(tuple(properties)).get("at", ""))
    written = [properties[name] for name in dict.fromkeys(names) if properties.get(name)]
    if day := _DAY.search(path.stem):
        written.append("-".join(day.group(1, 3, 4)))
    for value in written:
        try:
            return lone_moment(str(value).strip("[]'"), source.date_order)
        except InvalidInputError as error:
            content.warnings.append(f"A date was left out: {error}")
    return None


def _title(path: PurePath, source: Source) -> str:
    """The file's name, with its folder where another note has the same."""
    if "stems" not in source.kept:
        notes = (each for each in source.files if each.suffix == path.suffix)
        source.kept["stems"] = Counter(each.stem.casefold() for each in notes)
    is_shared = source.kept["stems"][path.stem.casefold()] > 1 and not _DAY.match(path.stem)
    return f"{path.stem} ({path.parent.name})" if is_shared else path.stem


def _is_no_note(path: PurePath, source: Source) -> bool:
    """Drawings and templates are Markdown files too."""
    if "templates" not in source.kept:
        source.kept["templates"] = set(_template_folders(source))
    return path.name.endswith(".excalidraw.md") or bool(source.kept["templates"] & {*path.parents})


def _template_folders(source: Source) -> Iterator[PurePath]:
    for path, file in source.files.items():
        if path.match(".obsidian/templates.json"):
            with suppress(InvalidInputError, AttributeError):  # Broken settings name no folder.
                folders = [value.get("folder", "").strip("/") for _, value in records(file)]
                yield from (path.parents[1] / folder for folder in folders if folder)


MARKDOWN = Format("markdown", read, suffixes=(".md", ".markdown"))
FORMAT = MARKDOWN._replace(name="obsidian")
