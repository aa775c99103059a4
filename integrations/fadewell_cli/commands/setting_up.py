"""Commands that set a store up and check it."""

import json
from collections.abc import Iterator
from dataclasses import replace
from enum import StrEnum
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import BadParameter, Exit, Option

from fadewell_cli.failures import PROBLEMS
from fadewell_cli.options import Session
from fadewell_cli.terminal import progress_bar, warn

if TYPE_CHECKING:
    from fadewell_cli.setup.clients import Client

_OPTIONAL_MODEL = "spacy download"  # The remedy of the one problem that stops nothing.
_OTHER_EMBEDDER = "fadewell reindex"  # The remedy for a store that another model wrote.


class ClientName(StrEnum):
    CLAUDE_CODE = "claude-code"
    CLAUDE_DESKTOP = "claude-desktop"
    CURSOR = "cursor"
    CLINE = "cline"


def init(
    session: Session,
    client: Annotated[ClientName | None, Option(help="Set up this MCP client alone.")] = None,
    merge: Annotated[
        bool, Option("--merge", help="Add the entry to the client's config, after a backup.")
    ] = False,
    client_config: Annotated[
        Path | None, Option(help="The client's config file, if not in its usual place.")
    ] = None,
    multilingual: Annotated[
        bool | None, Option(help="Use an embedding model that reads about 50 languages.")
    ] = None,
) -> None:
    """Create the store, fetch the models, and connect clients."""
    from fadewell_cli.setup import clients, merging, models

    if client is None and (merge or client_config):
        raise BadParameter("--merge and --client-config need --client.")
    known = clients.known_clients()
    if client:
        known = {client: replace(known[client], config=client_config or known[client].config)}
    is_new = not session.exists
    config = _create_store(session)
    entry = clients.server_entry(session)
    merged = merging.merge_entry(known[client].config, entry) if client and merge else None
    _choose_embedder(session, config, multilingual, is_new=is_new)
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
        "problems": problems,
    }
    session.show(result, _instructions(result, known, merge))
    for caveat in [*_caveats(session, entry), *problems]:
        warn(caveat)
    if any(_OPTIONAL_MODEL not in problem for problem in problems):
        raise Exit(PROBLEMS)


def doctor(
    session: Session,
    fix: Annotated[
        bool, Option("--fix", help="Add missing config sections, and repair the index.")
    ] = False,
) -> None:
    """Check the models, config, ledger and index."""
    from fadewell_cli.setup.checkup import examine

    findings = examine(session, fix)
    session.show(findings, findings.lines())
    if findings.problems:
        raise Exit(PROBLEMS)


def _create_store(session: Session) -> Path | None:
    """Returns the config file. One that is there already is the user's, and is left alone."""
    from fadewell_cli.setup import checkup, settings

    def write_defaults(path: Path | None) -> None:
        if path and not path.exists():
            settings.add_sections(path, settings.missing_sections(path))

    write_defaults(session.config)  # A bank refuses a named file that is absent.
    session.memory.stats()
    write_defaults(path := checkup.config_file(session))
    return path


def _choose_embedder(
    session: Session, config: Path | None, wanted: bool | None, *, is_new: bool
) -> None:
    """Switch to the multilingual model and convert the store, or else offer to."""
    from fadewell.runtime.downloads import DEFAULT_EMBEDDER
    from fadewell_cli.setup import multilingual

    before = session.bank.config.embedding.model
    if wanted is None and before == DEFAULT_EMBEDDER:
        can_ask = is_new and not session.as_json and find_spec("sentence_transformers")
        if not (wanted := bool(can_ask) and multilingual.ask()):
            warn(multilingual.OFFER)
    if wanted and before != multilingual.MODEL:
        multilingual.switch(config)
        session.close()
        if session.bank.config.embedding.model != multilingual.MODEL:
            warn("FADEWELL_EMBEDDING__MODEL overrides the config. Unset it, and run this again.")
            raise Exit(PROBLEMS)
    if wanted and any(_OTHER_EMBEDDER in problem for problem in session.bank.check()):
        with progress_bar("Embedding") as advance:
            session.bank.reindex(progress=advance)


def _instructions(
    result: dict[str, Any], clients: "dict[str, Client]", merge: bool
) -> Iterator[str]:
    first = next(iter(clients.values()))
    for name in ("store", "config", "backup"):
        if result[name]:
            yield f"{name.title()}: {result[name]}"
    if merge:
        yield f"\nThis entry is now in {first.config}. Restart the client to load it.\n"
    else:
        yield "\nPut this entry in your client's config, or run again with --client NAME --merge.\n"
        yield from (f"  {name:<16}{client.config}" for name, client in clients.items())
        yield ""
    yield json.dumps(result["entry"], indent=2)
    yield "\nPut these rules where your client reads them.\n"
    yield from (f"  {name:<16}{client.rules_place}" for name, client in clients.items())
    yield f"\n{first.rules.rstrip()}"


def _caveats(session: Session, entry: dict[str, Any]) -> Iterator[str]:
    if not find_spec("mcp"):
        yield 'The MCP server needs an extra: pip install "fadewell[mcp]"'
    if not session.folder and session.location not in entry["args"]:
        yield "The entry leaves out the database password. Put it in ~/.pgpass or PGPASSWORD."
