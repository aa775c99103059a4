"""Commands that set a store up and check it."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Literal

from typer import BadParameter, Exit, Option

from fadewell_cli.failures import PROBLEMS
from fadewell_cli.options import Session
from fadewell_cli.terminal import warn

_OPTIONAL_MODEL = "spacy download"  # The remedy of the one problem that stops nothing.

_ClientName = Literal["claude-code", "claude-desktop", "cursor", "cline"]


def init(
    session: Session,
    client: Annotated[_ClientName | None, Option(help="Set up this MCP client alone.")] = None,
    merge: Annotated[
        bool, Option("--merge", help="Add the entry to the client's config, after a backup.")
    ] = False,
    client_config: Annotated[
        Path | None, Option(help="The client's config file, if not in its usual place.")
    ] = None,
    hooks: Annotated[
        bool | None,
        Option("--hooks/--no-hooks", help="Add Claude Code's hooks to its settings, or undo that."),
    ] = None,
    multilingual: Annotated[
        bool | None, Option(help="Use an embedding model that reads about 50 languages.")
    ] = None,
) -> None:
    """Create the store, fetch the models, and connect clients."""
    from fadewell_cli.setup import clients, merging, models, settings
    from fadewell_cli.setup.hooks import set_hooks, settings_file
    from fadewell_cli.setup.multilingual import choose_embedder

    if client is None and (merge or client_config):
        raise BadParameter("--merge and --client-config need --client.")
    if hooks is not None and client != "claude-code":
        raise BadParameter("--hooks and --no-hooks need --client claude-code.")
    if hooks is False:
        _remove_hooks(session)
        return
    known = clients.known_clients()
    if client:
        known = {client: replace(known[client], config=client_config or known[client].config)}
    is_new = not session.exists
    config = settings.create_store(session)
    entry = clients.server_entry(session)
    merged = merging.merge_entry(known[client].config, entry) if client and merge else None
    if hooks:
        set_hooks(settings_file(), session)
    choose_embedder(session, config, multilingual, is_new=is_new)
    warn("Loading the models. The first time, this downloads them.")
    models.fetch_spacy_model(session.bank.config.writing.spacy_model)
    problems = session.bank.check()
    result = {
        "store": session.folder,
        "config": config,
        "entry": {merging.SERVERS: {merging.NAME: entry}},
        "clients": known,
        "merged": bool(merged and merged.changed),
        "backup": merged and merged.backup,
        "hooks": settings_file() if hooks else None,
        "problems": problems,
    }
    session.show(result, clients.instructions(result, merge))
    for caveat in [*clients.caveats(session, entry), *problems]:
        warn(caveat)
    if any(_OPTIONAL_MODEL not in problem for problem in problems):
        raise Exit(PROBLEMS)


def _remove_hooks(session: Session) -> None:
    from fadewell_cli.setup.hooks import set_hooks, settings_file

    changed, backup = set_hooks(path := settings_file(), None)
    line = f"Removed the hooks from {path}." if changed else f"{path} has none of our hooks."
    session.show({"hooks": path, "removed": changed, "backup": backup}, [line])


def doctor(
    session: Session,
    fix: Annotated[
        bool, Option("--fix", help="Add missing config sections, and repair the index.")
    ] = False,
) -> None:
    """Check the models, config, ledger, index and hooks."""
    from fadewell_cli.setup.checkup import examine

    findings = examine(session, fix)
    session.show(findings, findings.lines())
    if findings.problems:
        raise Exit(PROBLEMS)
