"""Putting the hooks into Claude Code's settings, and taking them out."""

import os
import re
import shlex
from pathlib import Path
from typing import Any

from fadewell_cli.hooks.detaching import PATIENCE
from fadewell_cli.hooks.state import EVENTS
from fadewell_cli.options import Scope
from fadewell_cli.setup.clients import command_line
from fadewell_cli.setup.merging import Merged, edit, object_in

_HOOKS = "hooks"
_OURS = re.compile(r"\bfadewell(?:_cli|\.exe)?['\"]? hook\b")


def settings_file() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude") / "settings.json"


def set_hooks(path: Path, scope: Scope | None) -> Merged:
    """Ours are replaced or, with no scope, removed. Any others stay."""

    def change(settings: dict[str, Any]) -> None:
        events = object_in(settings, _HOOKS)
        for event in EVENTS:
            groups = events.get(event, [])
            if not isinstance(groups, list):
                raise ValueError(f"{event} is not a list")
            if scope and _group(scope) in groups:
                continue
            events[event] = [*filter(None, map(_without_ours, groups))]
            events[event] += [_group(scope)] if scope else []
            if not events[event]:
                del events[event]
        if not events:
            del settings[_HOOKS]

    return edit(path, change, "Repair it, and run this again.")


def _group(scope: Scope) -> dict[str, Any]:
    command = shlex.join(command_line(scope, "hook"))
    return {_HOOKS: [{"type": "command", "command": command, "timeout": PATIENCE + 10}]}


def _without_ours(group: Any) -> Any:
    """None if nothing else is in it."""
    hooks = group.get(_HOOKS) if isinstance(group, dict) else None
    if not (isinstance(hooks, list) and hooks):
        return group
    others = [e for e in hooks if not (isinstance(e, dict) and _OURS.search(str(e.get("command"))))]
    return group | {_HOOKS: others} if others else None
