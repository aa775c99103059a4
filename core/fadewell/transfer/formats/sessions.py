"""What the sessions of coding agents share: their lines, and the folder that they ran in."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Any

from fadewell.records import Turn
from fadewell.text.digest import digest
from fadewell.transfer.decoding import FilePlace, TextFile
from fadewell.transfer.formats.content import Content, tidied_turn
from fadewell.transfer.formats.harness import typed
from fadewell.transfer.formats.json_values import parse, records

FOLDER = "folder"  # The key of the working directory in a turn's metadata.


def session_lines(file: TextFile, content: Content) -> Iterator[tuple[FilePlace, Any]]:
    """A session that is running, or was killed, leaves a line half written."""
    if not re.match(r'\s*\{ *"', file.head()):
        yield from records(file)
        return
    for number, line in file.lines():
        if (value := parse(line)) is None:
            content.skip(number, "the JSON is broken, or cut short.")
        else:
            yield number, value


def live_id(turn: Turn, count: int = 0) -> str:
    """The id of a turn that is stored as it is said, after `count` others with the same words."""
    return f"live-{digest(turn.speaker, turn.text.strip()):x}-{count}"


def rewound_live_ids(rewound: Iterable[Turn], kept: Iterable[Turn]) -> list[str]:
    """Words that were also said on the branch that holds are not taken back."""
    holding, counts, ids = set(map(live_id, kept)), Counter[str](), []
    for turn in rewound:
        if (first := live_id(turn)) not in holding:
            ids.append(live_id(turn, counts[first]))
            counts[first] += 1
    return ids


def session_turn(role: str, written: str, at: datetime | None, folder: object) -> Turn | None:
    """None if nothing is left once the harness's own text is gone."""
    text = typed(written) if role == "user" else written
    metadata = {FOLDER: str(folder)} if folder else {}
    return tidied_turn(role, written, text, at, metadata) if text else None
