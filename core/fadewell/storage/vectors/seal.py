"""Proof that Chroma's files are as its last finished write left them.

Chroma has no transactions and does not check what it loads: a damaged file can give wrong
answers, or crash the process. So no file is loaded unless the seal is whole.
"""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from fadewell.storage.files import PRIVATE, make_private

_SEAL = "fadewell.seal"

Listing = dict[str, list[int]]  # Each file's size and time of change.


class Seal:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._file = folder / _SEAL

    def is_whole(self) -> bool:
        return self._covers(self._listing())

    @contextmanager
    def lifted(self) -> Iterator[None]:
        """Let Chroma write. If the block fails, or the process dies, the seal stays broken."""
        if not self._covers(before := self._listing()):
            raise OSError(f"something else has changed the files in {self._folder}")
        self._file.unlink(missing_ok=True)
        yield
        after = self._listing()
        for name in [name for name in after if after[name] != before.get(name)]:
            after[name] = _finish(self._folder / name)
        self._file.touch(mode=PRIVATE)
        self._file.write_text(json.dumps(after))

    def _covers(self, listing: Listing) -> bool:
        try:
            return bool(json.loads(self._file.read_bytes()) == listing)
        except (OSError, ValueError):
            return not listing

    def _listing(self) -> Listing:
        return dict(_files(str(self._folder), ""))


def _finish(path: Path) -> list[int]:
    """Make a file that Chroma has changed private, clean and durable."""
    make_private([path, path.parent])
    with path.open("rb+", buffering=0) as file:
        if _is_unused_space(path):
            file.write(bytes(path.stat().st_size))
        os.fsync(file.fileno())
    return _stamp(path.stat())


def _is_unused_space(path: Path) -> bool:
    """A new graph's files are filled from uninitialised memory, which may hold anyone's text.

    Nothing in them counts until the graph is first saved, together with its metadata.
    """
    is_saved = path.with_name("index_metadata.pickle").exists()
    return path.name in ("data_level0.bin", "length.bin") and not is_saved


def _stamp(status: os.stat_result) -> list[int]:
    return [status.st_size, status.st_mtime_ns]


def _files(folder: str, prefix: str) -> Iterator[tuple[str, list[int]]]:
    with os.scandir(folder) as entries:
        for entry in entries:
            if entry.is_dir(follow_symlinks=False):
                yield from _files(entry.path, f"{prefix}{entry.name}/")
            elif not entry.name.startswith((_SEAL, ".")):
                yield prefix + entry.name, _stamp(entry.stat())
