"""The files behind a path: one file, or all in a folder or a zip. A zip is never unpacked."""

import os
import sys
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import IO

from fadewell.errors import InvalidInputError
from fadewell.transfer.decoding import TextFile

MAX_ZIP_ENTRIES = 200_000
MAX_UNPACKED_BYTES = 5_000_000_000  # Of the files that are read, so photos do not count.
MAX_PACKING = 500  # Chats pack to about a tenth. Only padding packs to a five-hundredth.
ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, UnicodeDecodeError)

_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
_HARMLESS_BYTES = 50_000_000  # However tightly it was packed.
_DOCUMENT_PARTS = frozenset({"[Content_Types].xml", "mimetype"})  # Office files are zips too.


class Files:
    """Lists files. The zips that it opens stay open until `stack` is closed."""

    def __init__(self, stack: ExitStack, encoding: str | None) -> None:
        self._stack = stack
        self._encoding = encoding
        self._entries = 0

    def under(self, path: Path) -> list[TextFile]:
        if path.is_dir():
            return sorted(self._in_folder(path), key=lambda file: file.path)
        file = self._on_disk(path)
        if not path.is_file():
            raise InvalidInputError("this is not a file or a folder.")
        with file.open_bytes() as data:
            is_zip = data.read(4) in (b"PK\3\4", b"PK\5\6")
        return self.in_zip(file) if is_zip else [file]

    def in_zip(self, file: TextFile) -> list[TextFile]:
        archive = zipfile.ZipFile(self._stack.enter_context(file.open_bytes()))
        self._entries += len(archive.infolist())
        if self._entries > MAX_ZIP_ENTRIES:
            raise InvalidInputError(
                f"this zip has over {MAX_ZIP_ENTRIES:,} entries, which is the limit. "
                "Unpack it, and import the folder."
            )
        if _DOCUMENT_PARTS.intersection(archive.namelist()):
            raise InvalidInputError("this is a binary document. Save it as CSV or text.")
        members = [
            TextFile(
                file.path.joinpath(*parts),
                entry.file_size,
                partial(_open_entry, archive, entry),
                self._encoding,
                entry.compress_size,
            )
            for entry in archive.infolist()
            if (parts := _parts(entry)) and not any(map(_is_hidden, parts))
        ]
        return sorted(members, key=lambda member: member.path)

    def _in_folder(self, folder: Path) -> Iterator[TextFile]:
        """A link is not followed, since it may lead out of the folder."""
        for entry in os.scandir(folder):
            if _is_hidden(entry.name):
                continue
            if entry.is_dir(follow_symlinks=False):
                yield from self._in_folder(Path(entry))
            elif entry.is_file(follow_symlinks=False):
                yield self._on_disk(Path(entry))

    def _on_disk(self, path: Path) -> TextFile:
        return TextFile(path, path.stat().st_size, lambda: path.open("rb"), self._encoding)


def check_unpacked_size(files: Sequence[TextFile], most_of_each: int = sys.maxsize) -> None:
    """Python reads no more of an entry than its stated size, so these sizes can be trusted."""
    unpacked = sum(min(file.size, most_of_each) for file in files if file.packed_size is not None)
    packed = sum(file.packed_size or 0 for file in files)
    limit = min(MAX_UNPACKED_BYTES, max(_HARMLESS_BYTES, packed * MAX_PACKING))
    if unpacked > limit:
        raise InvalidInputError(
            f"this zip unpacks to {unpacked:,} bytes, and the limit for its size is {limit:,}. "
            "If you trust it, unpack it and import the folder."
        )


def _open_entry(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> IO[bytes]:
    """Other methods than deflate are refused, since they unpack a block of any size at once."""
    if entry.flag_bits & 0x61 or entry.compress_type not in _METHODS:  # 0x61: encrypted or patched
        raise InvalidInputError(
            "this zip is encrypted, or packed in a rare way. Unpack it, and import the folder."
        )
    return archive.open(entry)


def _parts(entry: zipfile.ZipInfo) -> list[str]:
    """The folders and name of a file. Some Windows programs part them with backslashes."""
    name = entry.filename.replace("\\", "/")
    return [] if name.endswith("/") else [p for p in name.split("/") if p not in ("", ".", "..")]


def _is_hidden(name: str) -> bool:
    """Obsidian's settings say which folder holds templates, so they are listed."""
    return (name.startswith(".") and name != ".obsidian") or name in ("__MACOSX", "node_modules")
