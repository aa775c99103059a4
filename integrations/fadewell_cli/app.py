"""The table of commands, and the entry point."""

import sys
from collections.abc import Callable, Sequence
from typing import Annotated

import typer

from fadewell_cli import failures, terminal
from fadewell_cli.commands import (
    demo,
    evaluate,
    hook,
    reading,
    serving,
    setting_up,
    transfer,
    upkeep,
    writing,
)
from fadewell_cli.options import with_groups

_SHARED = {"--user", "-u", "--namespace", "-n", "--store", "--config", "--json"}
_COMMANDS: dict[str, Callable[..., None]] = {
    "demo": demo.demo,
    "init": setting_up.init,
    "remember": writing.remember,
    "search": reading.search,
    "context": reading.context,
    "recall": reading.recall,
    "list": reading.list_memories,
    "profile": reading.profile,
    "history": reading.history,
    "stats": reading.stats,
    "update": writing.update,
    "pin": writing.pin,
    "restore": writing.restore,
    "forget": writing.forget,
    "forget-about": writing.forget_about,
    "erase-withheld": writing.erase_withheld,
    "erase": writing.erase,
    "index": transfer.index,
    "import": transfer.import_file,
    "export": transfer.export,
    "graph": transfer.graph,
    "evaluate": evaluate.evaluate,
    "backup": upkeep.backup,
    "consolidate": upkeep.consolidate,
    "reindex": upkeep.reindex,
    "detach-graph": upkeep.detach_graph,
    "doctor": setting_up.doctor,
    "serve": serving.serve,
    "mcp": serving.mcp,
    "hook": hook.hook,
    "project": hook.project,
    "dashboard": serving.dashboard,
}


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command, and return its exit code."""
    terminal.prepare_streams()
    words = list(sys.argv[1:] if arguments is None else arguments) or ["--help"]
    words = _command_first(words)
    try:
        return _app()(words, prog_name="fadewell", standalone_mode=False) or 0
    except Exception as error:  # noqa: BLE001
        code = failures.explain(error)
        return hook.misused(words, error) if words[0] == "hook" else code


def _command_first(words: list[str]) -> list[str]:
    """The shared options may stand before the command too, as in `fadewell --user ana list`."""
    at = 0
    while at < len(words) and (option := words[at].partition("=")[0]) in _SHARED:
        value_follows = option != "--json" and "=" not in words[at]
        at += 2 if value_follows else 1
    return [*words[at : at + 1], *words[:at], *words[at + 1 :]]


def _app() -> typer.Typer:
    app = typer.Typer(
        callback=_fadewell,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for name, command in _COMMANDS.items():
        app.command(name)(with_groups(command))
    return app


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        terminal.say(f"fadewell {version('fadewell')}")
        raise typer.Exit


def _fadewell(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")
    ] = False,
) -> None:
    """Long-term memory for agents. It fades, strengthens with use and fits a token budget."""
