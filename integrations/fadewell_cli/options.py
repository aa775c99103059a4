"""The options that commands share. Each group is a dataclass, which a command takes whole."""

import functools
import inspect
import os
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from dataclasses import dataclass, is_dataclass
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, BadParameter, Option

from fadewell_cli.terminal import say, say_json, warn

if TYPE_CHECKING:
    from fadewell import MemoryBank, UserMemory

DEFAULT_USER = "default"
KINDS = "fact, strategy, assumption, failure or episode"
_TYPES = "turn, fact, document, profile or extracted"

Id = Annotated[str, Argument(help="An id or a recall key.")]


def _day(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise BadParameter(f"write {text!r} as YYYY-MM-DD.") from None


def day_option(help: str) -> Any:
    return Option(parser=_day, metavar="YYYY-MM-DD", help=help)


@dataclass
class Scope:
    """Whose memory, in which store. The bank opens on first use."""

    user: Annotated[
        str | None, Option("--user", "-u", envvar="FADEWELL_USER", help="Whose memory.")
    ] = None
    namespace: Annotated[
        str | None, Option("--namespace", "-n", help="One of the user's projects or agents.")
    ] = None
    store: Annotated[
        str | None, Option(help="A folder or a PostgreSQL URL, in place of FADEWELL_HOME.")
    ] = None
    config: Annotated[
        Path | None, Option(help="A TOML file, in place of the store's config.toml.")
    ] = None

    @property
    def user_id(self) -> str:
        return DEFAULT_USER if self.user is None else self.user

    @property
    def location(self) -> str:
        from fadewell.config import default_location

        return default_location() if self.store is None else self.store

    @property
    def folder(self) -> Path | None:
        """The store's folder, which a database lacks."""
        from fadewell.runtime.location import is_address

        folder = os.path.expanduser(self.location)  # noqa: PTH111 (Path's own fails on "~name".)
        return None if is_address(folder) else Path(folder).absolute()

    @property
    def exists(self) -> bool:
        return self.folder is None or self.folder.exists()

    @cached_property
    def bank(self) -> "MemoryBank":
        from fadewell import MemoryBank

        is_new = not self.exists
        bank = MemoryBank(self.location, config=self.config)
        if is_new:
            warn(f"Created a new store in {bank.folder}")
        return bank

    @property
    def existing_bank(self) -> "MemoryBank":
        """For commands that would seem to succeed on a mistyped, and so empty, store."""
        from fadewell import StorageError

        if not self.exists:
            raise StorageError(f"No store in {self.folder}. Check --store, or run `fadewell init`.")
        return self.bank

    @property
    def memory(self) -> "UserMemory":
        return self.bank.user(self.user_id, "default" if self.namespace is None else self.namespace)

    def close(self) -> None:
        """Another use opens the bank again, and reads its config anew."""
        if bank := vars(self).pop("bank", None):
            bank.close()


@dataclass
class Session(Scope):
    """The scope of a command that prints a result."""

    as_json: Annotated[bool, Option("--json", help="Print the result as JSON.")] = False

    def show(self, result: object, lines: Iterable[str]) -> None:
        if self.as_json:
            say_json(result)
        else:
            say(*lines)


@dataclass
class Filters:
    """Each field is the API's filter of the same name."""

    kind: Annotated[list[str] | None, Option(help=f"Only {KINDS}.")] = None
    type: Annotated[list[str] | None, Option(help=f"Only {_TYPES}.")] = None
    role: Annotated[str | None, Option(help="Only in this role, such as user.")] = None
    speaker: Annotated[str | None, Option(help="Only from this speaker.")] = None
    topic: Annotated[str | None, Option(help="Only on this profile topic, such as health.")] = None
    tags: Annotated[
        list[str] | None, Option("--tag", help="Only with this tag. May be repeated.")
    ] = None
    thread: Annotated[str | None, Option(help="Only from this conversation.")] = None
    since: Annotated[date | None, day_option("The first day.")] = None
    until: Annotated[date | None, day_option("The last day.")] = None
    as_of: Annotated[date | None, day_option("What held on that day.")] = None


def with_groups(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer each group's fields as options, and hand the command the group."""
    declared = inspect.signature(command).parameters.values()
    groups: dict[str, Any] = {p.name: p.annotation for p in declared if is_dataclass(p.annotation)}
    fields = {name: inspect.signature(group).parameters for name, group in groups.items()}
    flat = [parameter for parameter in declared if parameter.name not in groups]
    flat += [field for name in reversed(groups) for field in fields[name].values()]

    @functools.wraps(command)
    def run(**given: Any) -> None:
        with ExitStack() as stack:
            for name, group in groups.items():
                given[name] = group(**{field: given.pop(field) for field in fields[name]})
                if isinstance(given[name], Scope):
                    stack.callback(given[name].close)
            command(**given)

    run.__signature__ = inspect.Signature(flat)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in flat}
    return run
