"""Following a transcript, which may be huge, from where the last hook left it.

An event brings the prompt or the reply itself, and the transcript has it only later. It also has
what no event brings: words typed while the assistant worked, and the reply before an interrupt.
"""

import json
import os
from collections.abc import Iterator
from contextlib import suppress
from itertools import zip_longest
from pathlib import Path

from fadewell.agents.messages import Message
from fadewell.text.digest import digest
from fadewell.transfer.formats.claude_code import said_in
from fadewell.transfer.formats.harness import typed
from fadewell_cli.setup import files

_FIRST_READ = 4_000_000  # Bytes, of a session that began without the hooks. `import` reads all.
_MOST_AHEAD = 50


class Follower:
    """Its cursor file holds the session's first folder, a place and digests, and no words."""

    def __init__(self, cursor: Path, transcript: Path | None, cwd: str) -> None:
        self._cursor, self._transcript = cursor, transcript
        self._size = transcript.stat().st_size if transcript and transcript.is_file() else 0
        self.folder, self._offset = cwd, max(0, self._size - _FIRST_READ)
        self._ahead: list[int] = []  # Stored from events, and not yet met in the transcript.
        self._last: int | None = None
        self._is_new = True
        with suppress(FileNotFoundError, ValueError):
            self.folder, self._offset, self._ahead, self._last = json.loads(cursor.read_bytes())
            self._is_new = False
        self._offset = min(self._offset, self._size)  # It may have been cut short.
        self.is_unheard = True

    def skip_if_new(self) -> None:
        """A resumed or forked session opens with lines of an earlier one."""
        if self._is_new:
            self._offset = self._size

    def catch_up(self, live: Message | None) -> list[Message]:
        """The messages to store before the event's own. Of a run of replies, the last is kept."""
        said = [each for each in self._read() if each.speech.strip()]
        is_ahead = live and live.speech.strip() and not (said and _mark(said[-1]) == _mark(live))
        kept = [
            message
            for message, following in zip_longest(said, [*said[1:], live][: len(said)])
            if not self._was_heard(message)
            if not (following and following.role == message.role == "assistant")
        ]
        if live:
            is_written = bool(kept) and _mark(kept[-1]) == _mark(live)
            del kept[len(kept) - is_written :]
            self.is_unheard = live.role == "user" or bool(kept) or _mark(live) != self._last
            if self.is_unheard and (is_ahead or (live.role == "user" and not is_written)):
                self._ahead.append(_mark(live))
        self._last = _mark(last) if (last := live or (kept and kept[-1])) else self._last
        return kept

    def save(self) -> None:
        values = self.folder, self._offset, self._ahead[-_MOST_AHEAD:], self._last
        files.replace(self._cursor, json.dumps(values).encode())

    def _was_heard(self, message: Message) -> bool:
        if was_heard := _mark(message) in self._ahead:
            self._ahead.remove(_mark(message))
        return was_heard

    def _read(self) -> Iterator[Message]:
        """A line that is half written waits for the next hook."""
        if not self._transcript or self._offset == self._size:
            return
        with self._transcript.open("rb") as file:
            file.seek(self._offset, os.SEEK_SET)
            for line in file:
                message = _message(line)
                if message or line.endswith(b"\n"):
                    self._offset += len(line)
                if message:
                    yield message


def _message(line: bytes) -> Message | None:
    """None also for a line that is damaged, or of a shape that is not known."""
    with suppress(ValueError, KeyError, AttributeError, TypeError, RecursionError):
        if said := said_in(json.loads(line)):
            role, text = said[0], said[1].encode(errors="replace").decode()
            return Message("user", typed(text)) if role == "user" else Message("assistant", text)
    return None


def _mark(message: Message) -> int:
    return digest(message.role, "".join(message.speech.split()))
