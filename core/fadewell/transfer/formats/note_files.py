"""A file of notes is about what it is named after: Mara.md holds "Mara: Phone is 555 0101".

So a line of one file never outdates a line of another, whether they come together or one by one.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import PurePath

from fadewell.records import Note
from fadewell.text.note_titles import DAY_IN_TITLE, TITLE, is_own_notes, subject_of
from fadewell.transfer.formats.content import FoundNote, ImportSource

FIRST_PERSON = re.compile(r"(?:I|My|We|Our)\b")

_COPY_NUMBER = re.compile(r" ?\(\d+\)$")


def about_their_file(
    notes: Iterable[tuple[int, Note]],
    path: PurePath,
    source: ImportSource,
    written: Mapping[int, Note],
) -> Iterator[FoundNote]:
    """Each note with its file's title in its metadata, and its subject before its text.

    `written` has the notes of the untidied and unmasked file, by line.
    """
    title = _title(path, source)
    subject = "" if is_own_notes(title) and not source.has_folder else subject_of(title)
    for line, note in notes:
        text = note.text
        if subject and not (FIRST_PERSON.match(text) or _opens_with(subject, text)):
            text = labelled(subject, text)
        titled = replace(note, text=text, metadata={TITLE: title})
        was_untitled = not source.has_folder or path.suffix.lower() not in (".md", ".markdown")
        yield FoundNote(line, titled, None, written.get(line), note if was_untitled else None)


def labelled(label: str, words: str) -> str:
    return label.rstrip(":") + (":\n" if "\n" in words else ": ") + words


def without_copy_number(name: str) -> str:
    """A browser saves a second "Mara" as "Mara (1)"."""
    return _COPY_NUMBER.sub("", name)


def _opens_with(subject: str, text: str) -> bool:
    return text.startswith((f"{subject} ", f"{subject}:"))


def _title(path: PurePath, source: ImportSource) -> str:
    """The file's name, with its folder where another note has the same."""
    if not source.has_folder:
        return without_copy_number(path.stem)
    if "names" not in source.cache:
        source.cache["names"] = Counter(each.name.casefold() for each in source.files)
    is_shared = source.cache["names"][path.name.casefold()] > 1 and not DAY_IN_TITLE.match(
        path.stem
    )
    return f"{path.stem} ({path.parent.name})" if is_shared else path.stem
