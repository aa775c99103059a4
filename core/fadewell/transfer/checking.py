"""The chosen files as checked notes and turns. It is read twice: to check, and then to store."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import tzinfo
from typing import Any

from fadewell.calls import checks
from fadewell.errors import InvalidInputError
from fadewell.records import Kind, Note, Turn
from fadewell.runtime.decoding import WINDOWS
from fadewell.text.envelope import strip_blocks
from fadewell.text.markup import spoken
from fadewell.text.secrets import mask_secrets
from fadewell.text.speakers import is_tool
from fadewell.transfer.decoding import TextFile, in_file, located
from fadewell.transfer.detecting import APPS, ChosenFiles
from fadewell.transfer.formats.content import (
    Content,
    Format,
    FoundChat,
    FoundNote,
    ImportSource,
    turn_id,
    turn_key,
)
from fadewell.transfer.formats.harness import typed
from fadewell.transfer.formats.people import People
from fadewell.transfer.job import ImportRequest

_GUESSED = "The text was read as Windows-1252. If its letters look wrong, pass its `encoding`."


@dataclass
class ImportReader:
    """Iterating reads the files from their start."""

    selection: ChosenFiles
    request: ImportRequest
    zone: tzinfo  # Of times that name none.
    masks: bool

    def __post_init__(self) -> None:
        self.sources: dict[str, ImportSource] = {}  # By format, as of the last pass.
        self.refused: list[TextFile] = []

    def __iter__(self) -> Iterator[tuple[Format, Content]]:
        self.sources, self.refused = {}, []
        for file, format in self.selection.chosen:
            yield from ((format, content) for content in self._read(file, format))

    def mask(self, text: str) -> str:
        return mask_secrets(text) if self.masks else text

    def _read(self, file: TextFile, format: Format) -> Iterator[Content]:
        """In a folder, a plain file that makes no sense is left out. It may be anything."""
        selection = self.selection
        prefix = f"{selection.label(file)}: " if selection.has_folder else ""
        with selection.naming(file):
            try:
                for content in format.read(file, self._source(format)):
                    self._check(content, format)
                    if format not in APPS:
                        content.notes = [found._replace(file=file.path) for found in content.notes]
                    content.warnings = [prefix + warning for warning in content.warnings]
                    yield content
                if file.was_read and file.encoding == WINDOWS and not file.stated_encoding:
                    yield Content(warnings=[prefix + _GUESSED])
            except InvalidInputError as error:
                if not selection.has_folder or format in APPS:
                    raise
                self.refused.append(file)
                yield Content(warnings=[f"Left out {in_file(selection.label(file), error)}"])

    def _source(self, format: Format) -> ImportSource:
        if format.name not in self.sources:
            self.sources[format.name] = ImportSource(
                self.selection.files,
                self.request.date_order,
                self.mask,
                self.selection.has_folder,
                self.request.format is not None,
                People(self.request.me),
            )
        return self.sources[format.name]

    def _check(self, content: Content, format: Format) -> None:
        """Refuse now whatever the store would refuse later, and drop what it would leave out."""
        notes = [found for found in content.notes if strip_blocks(found.note.text).strip()]
        content.skipped += len(content.notes) - len(notes)
        content.notes = [self._checked_found(found) for found in notes]
        for chat in content.chats:
            self._check_chat(chat, content, is_log=format not in APPS)
        content.chats = [chat for chat in content.chats if chat.turns]

    def _checked_found(self, found: FoundNote) -> FoundNote:
        with located(found.place):
            checks.name(found.owner or "-", "The user id")
            untitled = found.untitled and self._checked_note(found.untitled)
            return found._replace(note=self._checked_note(found.note), untitled=untitled)

    def _checked_note(self, note: Note) -> Note:
        checks.choice(note.kind, Kind, "kind")
        checks.priority(note.priority)
        return replace(note, text=self.mask(checks.text(note.text)), **self._labels(note))

    def _check_chat(self, chat: FoundChat, content: Content, *, is_log: bool) -> None:
        """A file's own ids may be mere row numbers, so each turn is named after what it says."""
        turns, chat.turns = chat.turns, []
        seen: Counter[str] = Counter()
        for place, turn in turns:
            text = typed(turn.text) if is_log and turn.role == "user" else turn.text
            text = spoken(text, turn.role or "")
            if is_tool(turn.speaker, turn.role) or turn.role == "system":
                text = ""
            if not strip_blocks(text).strip():
                content.skipped += 1
                continue
            with content.skipping_damage(place):
                checks.name(turn.speaker, "speaker")
                checks.name(turn.role or "-", "role")
                checks.name(chat.owner or "-", "The user id")
                key = turn_key(turn.speaker, checks.text(turn.text), turn.at)
                id = turn_id(turn.id or key, seen)
                chat.turns.append((place, replace(turn, id=id, text=text, **self._labels(turn))))

    def _labels(self, given: Note | Turn) -> dict[str, Any]:
        at = given.at if given.at is None or given.at.tzinfo else given.at.replace(tzinfo=self.zone)
        return {
            "at": at and checks.moment(at, "The date"),
            "tags": checks.tags([self.mask(tag) for tag in given.tags]),
            "metadata": self._masked_value("", checks.metadata(given.metadata)),
        }

    def _masked_value(self, key: str, value: Any) -> Any:
        """A column's name labels its cells, as in "password"."""
        if isinstance(value, dict):
            return {name: self._masked_value(name, inner) for name, inner in value.items()}
        if isinstance(value, list):
            return [self._masked_value(key, inner) for inner in value]
        if not isinstance(value, str):
            return value
        return self.mask(f"{key}: {value}").removeprefix(f"{key}: ")
