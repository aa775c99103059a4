"""Which lines of a Claude Code transcript the user took back.

Following the parents from the last line would lose too much: parallel tool calls branch the chain,
and compaction or a crash breaks it. So a prompt counts as rewound only if a later one follows the
same message, and nothing more was said under it after that.
"""

from dataclasses import dataclass
from typing import Any


@dataclass(eq=False)
class _Prompt:
    follows: str | None  # The message before it.
    above: "_Prompt | None"  # The prompt before it.
    start: int
    end: int  # The last line that was said under it.


class Rewinds:
    """Give it every line, in the file's order."""

    def __init__(self) -> None:
        self._prompts: list[_Prompt] = []
        self._lines: dict[str, tuple[str | None, _Prompt | None]] = {}  # The last of each so far.

    def add(self, line: Any, role: str | None) -> None:
        """`role` is that of whoever speaks in the line, if anyone does."""
        uuid, parent = line.get("uuid"), line.get("parentUuid") or line.get("logicalParentUuid")
        if not uuid or uuid in self._lines or line.get("isSidechain"):
            return
        message, prompt = self._lines.get(parent, (parent, None))
        number = len(self._lines)
        if role == line.get("type") == "user":
            self._prompts.append(prompt := _Prompt(message, prompt, number, number))
        if role and prompt:
            prompt.end = number
        is_message = role or line.get("type") == "assistant"
        self._lines[uuid] = (uuid if is_message else message or uuid), prompt

    def rewound(self) -> set[str]:
        """The `uuid` of each such line."""
        for prompt in reversed(self._prompts):
            if prompt.above:
                prompt.above.end = max(prompt.above.end, prompt.end)
        last_start = {each.follows: each.start for each in self._prompts}
        gone: set[_Prompt] = set()
        for each in self._prompts:
            if each.above in gone or (each.follows and last_start[each.follows] > each.end):
                gone.add(each)
        return {uuid for uuid, (_, prompt) in self._lines.items() if prompt in gone}
