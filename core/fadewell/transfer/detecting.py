"""Which files of a folder or zip are read, and in which format."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path, PurePath

from fadewell.errors import InvalidInputError
from fadewell.transfer.archive import is_export
from fadewell.transfer.decoding import TextFile, in_file, unfenced
from fadewell.transfer.files import ZIP_ERRORS, Files, check_unpacked_size
from fadewell.transfer.formats import (
    chatgpt,
    claude,
    claude_code,
    claude_manifest,
    codex,
    discord,
    gemini_cli,
    json_files,
    mem0,
    messenger,
    obsidian,
    open_webui,
    prose,
    slack,
    tables,
    telegram,
    whatsapp,
)
from fadewell.transfer.formats.content import Format, Glance
from fadewell.transfer.formats.json_values import opening_keys

# An app's format is told by a file's content, and the first that recognises it wins.
APPS: list[Format] = [
    module.FORMAT
    for module in (
        chatgpt,
        claude,
        codex,
        gemini_cli,
        claude_code,
        open_webui,
        messenger,
        telegram,
        discord,
        slack,
        mem0,
        whatsapp,
    )
]
PLAIN = [json_files.FORMAT, tables.FORMAT, obsidian.MARKDOWN, prose.FORMAT]
EXPORT = Format("export", lambda file, source: iter(()), is_streamed=True)  # See restoring.py.
FORMATS = {format.name: format for format in (EXPORT, *PLAIN, *APPS, obsidian.FORMAT)}

MAX_FILE_BYTES = 1_000_000_000  # Such a file is held in memory.
MAX_STREAMED_BYTES = 50_000_000_000

_BY_SUFFIX = {suffix: format for format in PLAIN for suffix in format.suffixes}
_GLANCE_BYTES = 256_000
_JSON_START = re.compile(r'\s*(\[\s*)?\{\s*"')
_HTML = "HTML is not read. Export the chat again as JSON."


@dataclass
class ChosenFiles:
    path: Path
    files: dict[PurePath, TextFile]
    chosen: list[tuple[TextFile, Format]] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    @property
    def has_folder(self) -> bool:
        return self.path not in self.files

    @property
    def left_out(self) -> list[TextFile]:
        chosen = {file for file, _ in self.chosen}
        return [f for f in self.files.values() if f not in chosen and not _is_setting(f)]

    def label(self, file: TextFile) -> str:
        return file.path.relative_to(self.path).as_posix()

    @contextmanager
    def naming(self, file: TextFile) -> Iterator[None]:
        """Say in which file of a folder or zip a fault lies."""
        try:
            yield
        except InvalidInputError as error:
            if not self.has_folder:
                raise
            raise InvalidInputError(in_file(self.label(file), error)) from None


class NothingFound(InvalidInputError):
    """The files are sound, and empty. They may have had notes before."""

    def __init__(self, cause: str, selection: ChosenFiles) -> None:
        super().__init__(cause)
        self.selection = selection


def select(path: Path, listing: Files, stated: Format | None) -> ChosenFiles:
    selection = ChosenFiles(path, {file.path: file for file in listing.under(path)})
    if selection.has_folder:
        _choose_among(selection, listing, stated)
    else:
        selection.chosen = [(file := selection.files[path], _format_of_lone(file, stated))]
    check_unpacked_size([file for file, _ in selection.chosen])
    for file, format in selection.chosen:
        limit = MAX_STREAMED_BYTES if format.is_streamed else MAX_FILE_BYTES
        with selection.naming(file):
            if file.size > limit:
                raise InvalidInputError(
                    f"it has {file.size:,} bytes, and the limit is {limit:,}. Split it."
                )
    return selection


def _format_of_lone(file: TextFile, stated: Format | None) -> Format:
    """Saying "json" or "csv" tells only the syntax, so an app's export is still recognised."""
    if is_export(file):
        return EXPORT
    if stated and stated not in (json_files.FORMAT, tables.FORMAT):
        return stated
    suffix = file.path.suffix.lower()
    if found := _detected(file, stated or _BY_SUFFIX.get(suffix or ".txt")):
        return found
    if suffix in (".html", ".htm"):
        raise InvalidInputError(_HTML)
    _ = file.encoding  # A binary file has an error of its own.
    raise InvalidInputError(
        f"its name does not tell its format. Pass a format: {', '.join(FORMATS)}."
    )


def _detected(file: TextFile, named: Format | None) -> Format | None:
    if named is obsidian.MARKDOWN:
        return named
    head = file.head(_GLANCE_BYTES)
    glance = Glance(file.path, head, opening_keys(head))
    if app := next(
        (app for app in (*APPS, claude_manifest.FORMAT) if app.recognises(glance)), None
    ):
        return app
    is_json = named in (None, prose.FORMAT) and _JSON_START.match(unfenced(head))
    return json_files.FORMAT if is_json else named


def _choose_among(selection: ChosenFiles, listing: Files, stated: Format | None) -> None:
    files = list(selection.files.values())
    if stated is obsidian.FORMAT or (not stated and any(map(_is_setting, files))):
        notes = (f for f in files if _suffix_format(f) is obsidian.MARKDOWN and not _is_setting(f))
        selection.chosen = [(file, obsidian.FORMAT) for file in notes]
    else:
        found = list(_formats(files))
        if not any(format in APPS for _, format in found):
            found += _exports_in_zips(selection, listing)
        wanted = [pair for pair in found if stated in (None, pair[1])]
        selection.chosen = _without_attachments(wanted)
    if len(selection.chosen) > 1 and (own := [f for f, how in selection.chosen if how is EXPORT]):
        selection.chosen = [pair for pair in selection.chosen if pair[0] not in own]
        selection.warnings += [f"{selection.label(f)} is an export. Import it alone." for f in own]
    if not selection.chosen:
        has_html = any(file.path.suffix == ".html" for file in files)
        cause = (
            f"no file in it is in {f'the format {stated.name}' if stated else 'a known format'}."
        )
        if not (stated or has_html or selection.warnings or any(map(_may_hold_words, files))):
            raise NothingFound(cause, selection)
        raise InvalidInputError(" ".join([cause, *selection.warnings, *[_HTML] * has_html]))
    if unread := [selection.label(f) for f in selection.left_out if _may_hold_words(f)]:
        selection.warnings.append(
            f"{len(unread)} other file(s) were left out, such as {', '.join(unread[:3])}."
        )


def _formats(files: list[TextFile]) -> Iterator[tuple[TextFile, Format]]:
    check_unpacked_size([file for file in files if _suffix_format(file)], _GLANCE_BYTES)
    for file in files:
        if (named := _suffix_format(file)) and not _is_setting(file):
            yield file, EXPORT if is_export(file) else _detected(file, named) or named


def _exports_in_zips(selection: ChosenFiles, listing: Files) -> list[tuple[TextFile, Format]]:
    """A large export comes as several zips, in a folder or in one more zip. We go no deeper."""
    found = []
    zips = [file for file in selection.files.values() if file.path.suffix.lower() == ".zip"]
    check_unpacked_size(zips)
    for file in zips:
        try:
            members = listing.in_zip(file)
            exports = [pair for pair in _formats(members) if pair[1] in APPS]
        except (InvalidInputError, *ZIP_ERRORS) as error:
            selection.warnings.append(f"{selection.label(file)} was left out: {error}")
            continue
        if exports:
            del selection.files[file.path]
            selection.files |= {member.path: member for member in members}
            found += exports
    return found


def _without_attachments(found: list[tuple[TextFile, Format]]) -> list[tuple[TextFile, Format]]:
    """In an app's export, a plain file is account data or something that was sent."""
    roots = set()
    for file, format in found:
        if format.layout and (end := re.search(rf"/(?:{format.layout})$", file.path.as_posix())):
            roots.add(PurePath(end.string[: end.start()] or "/"))
    return [
        (file, format)
        for file, format in found
        if format not in PLAIN or roots.isdisjoint(file.path.parents)
    ]


def _suffix_format(file: TextFile) -> Format | None:
    return _BY_SUFFIX.get(file.path.suffix.lower())


def _is_setting(file: TextFile) -> bool:
    return ".obsidian" in file.path.parts


def _may_hold_words(file: TextFile) -> bool:
    """Photos, and the JSON about an account, are left out without a warning."""
    suffixes = (".md", ".markdown", ".txt", ".csv", ".tsv", ".pdf", ".docx", ".xlsx", ".zip")
    return file.path.suffix.lower() in suffixes and file.path.stem.lower() != "readme"
