"""The file that Claude sends in place of an export: links to the zips that hold it."""

from collections.abc import Iterator
from typing import Any

from fadewell.errors import InvalidInputError
from fadewell.transfer.decoding import TextFile
from fadewell.transfer.formats.content import Content, Format, Glance, ImportSource
from fadewell.transfer.formats.json_values import records

_READ = ("conversations", "memories")


def recognises(glance: Glance) -> bool:
    return glance.has("data_files.export_url") or glance.has(
        "data_files.category", "data_files.filename"
    )


def read(file: TextFile, source: ImportSource) -> Iterator[Content]:
    """Refuses it, unless the zips lie beside it. The links are secret, so none is told."""
    content, names = Content(), list[str]()
    for place, manifest in records(file):
        with content.skipping_damage(place):
            names += map(_name, filter(_is_read, manifest["data_files"]))
    here = {part.removesuffix(".zip") for path in source.files for part in path.parts}
    missing = [name for name in names if name.removesuffix(".zip") not in here]
    if missing or not names:
        raise InvalidInputError(
            "this is Claude's list of download links, and holds no chats. Open the export_url of "
            f"{', '.join(missing) or 'each file in it'} in a browser where you are signed in (a "
            "link works once), and import the folder with the zips."
        )
    yield content


def _is_read(listed: Any) -> bool:
    return str(listed.get("category") or listed.get("filename")).startswith(_READ)


def _name(listed: Any) -> str:
    return str(listed.get("filename") or listed["category"])


FORMAT = Format("claude", read, recognises)
