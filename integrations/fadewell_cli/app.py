"""The table of commands, and the entry point."""

from collections.abc import Sequence

import typer

from fadewell_cli import failures, terminal
from fadewell_cli.commands import demo

app = typer.Typer(
    help="Long-term memory for agents, which fades, strengthens with use and fits a token budget.",
    add_completion=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.callback()(lambda: None)
app.command()(demo.demo)


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command, and return its exit code."""
    terminal.prepare_streams()
    try:
        return typer.main.get_command(app).main(arguments, "fadewell", standalone_mode=False) or 0
    except Exception as error:  # noqa: BLE001
        return failures.explain(error)
