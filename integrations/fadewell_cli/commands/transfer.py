"""Commands that move memories between the store and files."""

import shlex
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, BadParameter, Option

from fadewell_cli import views
from fadewell_cli.options import DEFAULT_USER, Session
from fadewell_cli.terminal import counted, one_line, progress_bar, warn

if TYPE_CHECKING:
    from fadewell import ImportReport

_MOST_NAMES = 10
_MOST_SKIPPED = 10  # --json lists them all.

Me = Annotated[str | None, Option(help="Your name in a chat among people.")]
Format = Annotated[str | None, Option(help="Such as csv, text or whatsapp, if it is not detected.")]
Encoding = Annotated[str | None, Option(help="Such as cp1250, if it is in doubt.")]
DateOrder = Annotated[str | None, Option(help="dmy, mdy or ymd, for dates such as 01/02/2024.")]


def index(session: Session, path: Annotated[Path, Argument(help="The project's folder.")]) -> None:
    """Remember a code base, or catch up with its changes."""
    from fadewell.codebase import project_namespace

    namespace = project_namespace(path) if session.namespace is None else session.namespace
    with progress_bar("Indexing") as advance:
        report = session.bank.user(session.user_id, namespace).index_code(path, progress=advance)
    counts = {"namespace": namespace, **vars(report), "skipped": len(report.skipped)}
    del counts["warnings"]
    warnings = [f"Warning: {one_line(warning)}" for warning in report.warnings]
    skipped = [f"  {one_line(name)}: {reason}" for name, reason in report.skipped.items()]
    hint = f"Search it with --namespace {shlex.quote(namespace)}"
    lines = [*views.table(counts), *skipped[:_MOST_SKIPPED], *warnings[:_MOST_SKIPPED], hint]
    session.show(counts | vars(report), lines)


def import_file(
    session: Session,
    file: Annotated[
        Path, Argument(metavar="PATH", help="A file, a folder, or a zip as downloaded.")
    ],
    me: Me = None,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Show what is found, and store nothing.")
    ] = False,
    format: Format = None,
    encoding: Encoding = None,
    date_order: DateOrder = None,
) -> None:
    """Read chats, notes or an export. Twice changes nothing.

    ChatGPT, Claude, Claude Code, Codex, Gemini CLI, Open WebUI, Slack, Discord, Telegram, WhatsApp,
    Messenger, Obsidian, Mem0, JSON, CSV, Markdown and text are detected. A file that names its
    users goes to them, unless one is named here. Notes that have left their files stop holding.
    """
    options = {"format": format, "encoding": encoding, "date_order": date_order, "me": me}
    options |= {"user_id": session.user, "namespace": session.namespace}
    report = (_preview if dry_run else _import)(session, file, options)
    session.show(report, _report_lines(report, dry_run))


def _import(session: Session, path: Path, options: dict[str, Any]) -> "ImportReport":
    try:
        bank = session.bank
        with progress_bar("Importing") as advance:
            return bank.import_file(path, default_user=DEFAULT_USER, progress=advance, **options)
    except KeyboardInterrupt:
        warn("Interrupted. What was stored stays: run the same command again to go on.")
        raise


def _preview(session: Session, path: Path, options: dict[str, Any]) -> "ImportReport":
    """Without a bank, since opening one would create the store."""
    from fadewell.config import load_config
    from fadewell.runtime.clock import system_clock
    from fadewell.runtime.paths import file_path
    from fadewell.transfer import importing
    from fadewell.transfer.job import ImportRequest

    request = ImportRequest(file_path(path), default_user=DEFAULT_USER, **options)
    config = load_config(session.config, session.folder)
    with progress_bar("Checking"):
        return importing.dry_run(config, system_clock(), request)


def _report_lines(report: "ImportReport", dry_run: bool) -> Iterator[str]:
    days = dict.fromkeys(f"{at:%Y-%m-%d}" for at in (report.first, report.last) if at)
    stored = {"added": report.added, "unchanged": report.unchanged}
    stored |= {"ended": report.ended} if report.ended else {}
    yield from views.table(
        {
            "format": report.format,
            "encoding": report.encoding,
            "users": _first_few(report.users),
            "speakers": _first_few(report.speakers),
            "threads": report.threads,
            "dates": " to ".join(days) or "none",
            **({"found": report.found} if dry_run else stored),
            "skipped": report.skipped,
            **({"left_out": counted(len(report.left_out), "file")} if report.left_out else {}),
        }
    )
    yield from (f"  {sample}" for sample in report.samples)
    yield from (f"Warning: {one_line(warning)}" for warning in report.warnings)
    if dry_run:
        yield "This was a dry run. Nothing was stored."


def _first_few(counts: dict[str, int]) -> str:
    shown = [f"{one_line(name)} ({count:,})" for name, count in islice(counts.items(), _MOST_NAMES)]
    if more := len(counts) - len(shown):
        shown.append(f"and {more:,} more")
    return ", ".join(shown) or "none"


def export(session: Session, file: Annotated[Path, Argument(help="The file to write.")]) -> None:
    """Write the whole store, or one user, as JSON Lines."""
    if str(file) == "-":
        raise BadParameter("name a file. An export is not written to standard output.")
    with progress_bar("Exporting") as advance:
        count = session.existing_bank.export(file, session.user, session.namespace, advance)
    line = f"Exported {counted(count, 'memory', 'memories')} to {file}."
    session.show({"exported": count, "file": file}, [line])


def graph(
    session: Session,
    path: Annotated[Path, Argument(help="A file for GraphML, or a folder for Neo4j.")],
    format: Annotated[Literal["graphml", "neo4j"], Option(help="What to write.")] = "graphml",
) -> None:
    """Export the graph of memories and entities."""
    written = session.memory.export_graph(path, format)
    session.show({"files": written}, (f"Wrote {file}" for file in written))
