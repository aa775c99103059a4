"""Commands that move memories between the store and files."""

import shlex
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Option

from fadewell_cli import views
from fadewell_cli.options import Session
from fadewell_cli.terminal import counted, one_line, progress_bar

_MOST_SKIPPED = 10  # --json lists them all.
_NAMES_NO_USER = "Name a user"  # How the core refuses a file that is no export.


class GraphFormat(StrEnum):
    GRAPHML = "graphml"
    NEO4J = "neo4j"


def index(session: Session, path: Annotated[Path, Argument(help="The project's folder.")]) -> None:
    """Remember a code base, or catch up with its changes."""
    from fadewell.codebase import project_namespace

    namespace = project_namespace(path) if session.namespace is None else session.namespace
    with progress_bar("Indexing") as advance:
        report = session.bank.user(session.user_id, namespace).index_code(path, progress=advance)
    counts = {"namespace": namespace, **vars(report), "skipped": len(report.skipped)}
    skipped = [f"  {one_line(name)}: {reason}" for name, reason in report.skipped.items()]
    hint = f"Search it with --namespace {shlex.quote(namespace)}"
    lines = [*views.table(counts), *skipped[:_MOST_SKIPPED], hint]
    session.show(counts | vars(report), lines)


def import_file(
    session: Session,
    file: Annotated[Path, Argument(help="An export, a chat log, CSV, Markdown or text.")],
    format: Annotated[
        str | None, Option(help="export, json, csv, markdown or text, if the name does not tell.")
    ] = None,
    encoding: Annotated[str | None, Option(help="Such as cp1250, if it is in doubt.")] = None,
    date_order: Annotated[
        str | None, Option(help="dmy, mdy or ymd, for dates such as 01/02/2024.")
    ] = None,
) -> None:
    """Read memories from a file. Twice changes nothing.

    An export goes back to its own users, unless one is named.
    """
    from fadewell import InvalidInputError

    with progress_bar("Importing") as advance:
        read_for = partial(
            session.bank.import_file,
            file,
            namespace=session.namespace,
            format=format,
            encoding=encoding,
            date_order=date_order,
            progress=advance,
        )
        try:
            report = read_for(session.user)
        except InvalidInputError as error:
            if _NAMES_NO_USER not in str(error):
                raise
            report = read_for(session.user_id)
    counts = {name: value for name, value in vars(report).items() if name != "warnings"}
    session.show(report, [*views.table(counts), *(f"Warning: {w}" for w in report.warnings)])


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
    format: Annotated[GraphFormat, Option(help="What to write.")] = GraphFormat.GRAPHML,
) -> None:
    """Export the graph of memories and entities."""
    written = session.memory.export_graph(path, format.value)
    session.show({"files": written}, (f"Wrote {file}" for file in written))
