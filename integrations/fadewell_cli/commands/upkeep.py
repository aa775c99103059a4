"""Commands that look after the whole store, whichever user is named."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from fadewell_cli import views
from fadewell_cli.failures import PROBLEMS
from fadewell_cli.options import Session
from fadewell_cli.terminal import counted, progress_bar


def consolidate(
    session: Session,
    dry_run: Annotated[bool, Option("--dry-run", help="Count, and change nothing.")] = False,
) -> None:
    """Prune, fold duplicates and summarise, for all users."""
    with progress_bar("Consolidating") as advance:
        report = session.bank.consolidate(dry_run=dry_run, progress=advance)
    counts = {name: value for name, value in vars(report).items() if type(value) is int}
    caveat = ["A dry run: nothing was changed."] if dry_run else []
    session.show(report, [*views.table(counts), *report.problems, *caveat])
    if report.problems:
        raise Exit(PROBLEMS)


def reindex(session: Session) -> None:
    """Rebuild the vector index, for all users.

    After a change of embedding model, every memory is embedded again.
    """
    with progress_bar("Embedding") as advance:
        count = session.bank.reindex(progress=advance)
    line = f"Rebuilt the index, and embedded {counted(count, 'passage')} again."
    session.show({"reembedded": count}, [line])


def detach_graph(session: Session) -> None:
    """Stop keeping a graph in Neo4j.

    With the [graph] settings that the copy was made with, its nodes are deleted too.
    """
    deleted = session.existing_bank.detach_graph()
    outcome = (
        "Its nodes were deleted. Remove or change the [graph] settings, or it is copied again."
        if deleted
        else "Nothing was deleted in Neo4j, and forget and erase no longer reach a copy there."
    )
    session.show({"deleted": deleted}, [f"The graph is detached. {outcome}"])


def backup(
    session: Session, folder: Annotated[Path, Argument(help="A new or empty folder.")]
) -> None:
    """Copy the whole store, even while it is in use."""
    session.existing_bank.backup(folder)
    session.show({"folder": folder}, [f"Backed up to {folder}, which --store can open."])
