"""The commands that tie memory to the folder that an agent works in."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import pairwise
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from fadewell_cli.options import Scope, Session


def hook(
    scope: Scope,
    budget: Annotated[int, Option(help="The most tokens for one prompt.")] = 1000,
    wait: Annotated[
        bool, Option("--wait", help="Finish the analysis before exiting, not afterwards.")
    ] = False,
) -> None:
    """Answer an event of Claude Code's, given on standard input. It always exits with 0."""
    from fadewell_cli.hooks import detaching, events, state

    afterwards = ExitStack()

    def answer() -> bytes:
        with _noting_failure(scope):
            return events.answer(scope, events.parse(data), budget, afterwards).encode()
        return b""

    def finish() -> None:
        with _noting_failure(scope):
            afterwards.close()
        with _noting_failure(scope):
            scope.close()
            state.drop_old_cursors(scope)

    with _noting_failure(scope):
        data = sys.stdin.buffer.read()
        stays = wait or not detaching.can_detach()
        sys.stdout.buffer.write(answer() if stays else detaching.detached(answer, finish))
        sys.stdout.flush()
        if stays:
            finish()


def misused(words: list[str], error: Exception) -> int:
    """The usual code for a wrong argument would make Claude Code discard the user's prompt."""
    from fadewell_cli.hooks import state

    store = next((value for option, value in pairwise(words) if option == "--store"), None)
    state.note_failure(Scope(store=store), f"Its command is wrong. {error}")
    return 0


def project(
    session: Session, folder: Annotated[Path, Argument(help="A folder of the project.")] = Path()
) -> None:
    """Print the namespace of a project's memory."""
    from fadewell.agents.coding import in_project

    namespace = in_project(session.bank.user(session.user_id), folder.absolute()).namespace
    session.show({"namespace": namespace}, [namespace])


@contextmanager
def _noting_failure(scope: Scope) -> Iterator[None]:
    """Only our own errors and the system's are quoted, since any other may hold a user's text."""
    from fadewell import FadewellError
    from fadewell_cli.hooks import state

    try:
        yield
    except Exception as error:  # noqa: BLE001 - No failure may block the user's prompt.
        cause = str(error) if isinstance(error, FadewellError | OSError) else type(error).__name__
        state.note_failure(scope, cause)
