"""Examining a store, and repairing what can be repaired without a decision from the user."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from fadewell import FadewellError
from fadewell_cli.hooks import state
from fadewell_cli.options import Scope
from fadewell_cli.setup import multilingual, settings
from fadewell_cli.terminal import progress_bar

_INDEX_PROBLEM = "vector index"


@dataclass
class Checkup:
    fixed: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)

    def lines(self) -> Iterator[str]:
        yield from (f"Fixed: {each}" for each in self.fixed)
        yield from (f"Note: {each}" for each in self.notes)
        yield from (f"Problem: {each}" for each in self.problems)
        if not self.problems:
            yield "The models, config, ledger and index are in order."


def examine(scope: Scope, fix: bool) -> Checkup:
    checkup = Checkup()
    try:
        _examine_store(scope, checkup, fix)
        if path := settings.config_file(scope):
            _examine_config(path, checkup, fix)
    except FadewellError as error:
        checkup.problems.append(str(error))
    for failure in state.failures(scope, clear=fix):
        if fix:
            checkup.fixed.append(f"Cleared this report. {failure}")
        else:
            checkup.problems.append(f"{failure} Once that is mended, --fix clears this.")
    return checkup


def _examine_store(scope: Scope, checkup: Checkup, fix: bool) -> None:
    """A change of embedding model is left to `reindex`: it may be a slip in the config."""
    bank = scope.bank if fix else scope.existing_bank
    if fix:
        bank.flush()
    checkup.problems = bank.check()
    if fix and any(_INDEX_PROBLEM in problem for problem in checkup.problems):
        with progress_bar("Embedding") as advance:
            bank.reindex(progress=advance)
        checkup.fixed.append("Rebuilt the vector index.")
        checkup.problems = bank.check()
    if advice := multilingual.suggestion(bank):
        checkup.notes.append(advice)


def _examine_config(path: Path, checkup: Checkup, fix: bool) -> None:
    missing = settings.missing_sections(path)
    names = ", ".join(f"[{name}]" for name in missing)
    if missing and fix:
        settings.add_sections(path, missing)
        checkup.fixed.append(f"Added {names} to {path}.")
    elif missing:
        checkup.notes.append(f"{path} lacks {names}. Defaults apply, and --fix writes them out.")
