"""Following a transcript, which may be huge, from where the last hook left it.

An event brings the prompt or the reply itself, and the transcript has it only later. It also has
what no event brings: words typed while the assistant worked, and the reply before an interrupt.
"""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from fadewell.agents.messages import Message
from fadewell.text.digest import digest
from fadewell.transfer.formats.claude_code import said_in
from fadewell.transfer.formats.harness import typed
from fadewell.transfer.formats.rewinds import Rewinds
from fadewell_cli.setup import files

_FIRST_READ = 4_000_000  # Bytes, of a session that began without the hooks. `import` reads all.
_MOST_AHEAD = 50
_DAMAGE = (ValueError, KeyError, AttributeError, TypeError, RecursionError)


class Follower:
    """Its cursor file holds the session's first folder, a place and digests, and no words."""

    def __init__(self, cursor: Path, transcript: Path | None, cwd: str) -> None:
        self._cursor, self._transcript = cursor, transcript
        self._size = transcript.stat().st_size if transcript and transcript.is_file() else 0
        self.folder, self._offset = cwd, max(0, self._size - _FIRST_READ)
        self._ahead: list[int] = []  # Stored from events, and not yet met in the transcript.
        self._last: int | None = None
        self._tip: str | None = None  # The last line's id. None if the chain may have branched.
        self._is_new = True
        with suppress(FileNotFoundError, ValueError):
            saved = json.loads(cursor.read_bytes())
            self.folder, self._offset, self._ahead, self._last, self._tip = saved
            self._is_new = False
        self._offset = min(self._offset, self._size)  # It may have been cut short.
        self._prompted_from: int | None = None  # Where it caught up from, if that may be a rewind.
        self._has_live = False  # Whether it has the message of this event already.

    def skip_if_new(self) -> None:
        """A resumed or forked session opens with lines of an earlier one."""
        if self._is_new:
            self._offset = self._size

    def catch_up(self, live: Message | None) -> list[Message]:
        """The messages to store before the event's own. Of a run of replies, the last is kept."""
        start, said = self._offset, [each for each in self._read() if each.speech.strip()]
        if self._tip is None and any(each.role == "user" for each in said):
            self._prompted_from = start
        is_new = [not self._was_heard(each) for each in said]
        self._has_live = bool(live and said and is_new[-1] and _mark(said[-1]) == _mark(live))
        del said[len(said) - self._has_live :]
        kept = [
            message
            for message, following, new in zip(said, [*said[1:], live], is_new, strict=False)
            if new and not (following and following.role == message.role == "assistant")
        ]
        self._last = _mark(kept[-1]) if kept else self._last
        return kept

    def rewound(self) -> tuple[list[Message], list[Message]]:
        """The messages that the prompts just caught up with took back, and those that hold.

        Only a rewind makes it read old lines again.
        """
        if not self._transcript or self._prompted_from is None:
            return [], []
        rewinds, said, earlier = Rewinds(), dict[str, Message](), None
        with self._transcript.open("rb") as file:
            place = file.seek(max(0, self._prompted_from - _FIRST_READ))
            for line in file:
                if earlier is None and place >= self._prompted_from:
                    earlier = rewinds.rewound()
                place += len(line)
                with suppress(*_DAMAGE):
                    message = _said(fields := json.loads(line))
                    message = message if message and message.speech.strip() else None
                    rewinds.add(fields, message.role if message else None)
                    self._tip = _id_in_chain(fields) or self._tip
                    said |= {fields["uuid"]: message} if message else {}
        gone = rewinds.rewound()
        return (
            [each for uuid, each in said.items() if uuid in gone and uuid not in (earlier or ())],
            [each for uuid, each in said.items() if uuid not in gone],
        )

    def is_repeat(self, live: Message) -> bool:
        """Another hook may make the assistant stop twice on one reply."""
        return live.role == "assistant" and _mark(live) == self._last

    def note_stored(self, live: Message) -> None:
        self._last = _mark(live)
        self._ahead += [] if self._has_live else [self._last]

    def save(self) -> None:
        values = self.folder, self._offset, self._ahead[-_MOST_AHEAD:], self._last, self._tip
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
            file.seek(self._offset)
            for line in file:
                message = self._follow(line)
                if message or line.endswith(b"\n"):
                    self._offset += len(line)
                if message:
                    yield message

    def _follow(self, line: bytes) -> Message | None:
        """None also for a line that is damaged, or of a shape that is not known."""
        with suppress(*_DAMAGE):
            fields = json.loads(line)
            if (uuid := _id_in_chain(fields)) and self._tip not in (None, uuid):
                is_result = "toolUseResult" in fields  # Those of parallel calls branch too.
                self._tip = uuid if is_result or fields.get("parentUuid") == self._tip else None
            return _said(fields)
        return None


def _id_in_chain(fields: Any) -> str | None:
    return None if fields.get("isSidechain") else fields.get("uuid")


def _said(fields: Any) -> Message | None:
    if not (said := said_in(fields)):
        return None
    role, text = said[0], said[1].encode(errors="replace").decode()
    return Message("user", typed(text)) if role == "user" else Message("assistant", text)


def _mark(message: Message) -> int:
    return digest(message.role, "".join(message.speech.split()))
