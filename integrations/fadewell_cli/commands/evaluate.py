"""The command that tests memory on a team's own transcripts."""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Exit, Option

from fadewell_cli.commands.transfer import DateOrder, Encoding, Format, Me
from fadewell_cli.failures import PROBLEMS
from fadewell_cli.options import Session
from fadewell_cli.terminal import progress_bar

_TERMINATED = 128 + signal.SIGTERM


def evaluate(
    session: Session,
    transcripts: Annotated[Path, Argument(help="A file, folder or zip that `import` reads.")],
    questions: Annotated[Path, Argument(help="A TOML file with a [[question]] for each.")],
    budget: Annotated[int, Option(min=0, help="Tokens, where a question names none.")] = 1000,
    min_found: Annotated[
        float, Option(min=0, max=1, help="The least share of expected phrases to find.")
    ] = 1.0,
    max_stale: Annotated[int, Option(min=0, help="The most stale phrases.")] = 0,
    max_tokens: Annotated[
        int | None, Option(min=0, help="The most tokens for a question, on average.")
    ] = None,
    llm: Annotated[
        bool, Option("--llm", help="Call the config's LLM, which may cost money.")
    ] = False,
    me: Me = None,
    format: Format = None,
    encoding: Encoding = None,
    date_order: DateOrder = None,
) -> None:
    """Play transcripts into a scratch store, and check what questions recall.

    Of your own store, only config.toml is read. It exits with 1 if a threshold is not met.
    """
    from fadewell import evaluation
    from fadewell.config import load_config

    if session.namespace is not None:
        raise BadParameter("a scratch store has no namespaces. Leave out --namespace.")
    with _tidy_if_terminated(), progress_bar("Playing") as advance:
        report = evaluation.evaluate(
            transcripts,
            questions,
            load_config(session.config, session.folder, has_own_llm=not llm),
            budget=budget,
            min_found=min_found,
            max_stale=max_stale,
            max_tokens=max_tokens,
            use_llm=llm,
            default_user=session.user_id,
            me=me,
            format=format,
            encoding=encoding,
            date_order=date_order,
            progress=advance,
        )
    session.show(report.to_dict(), [str(report)])
    if not report.passed:
        raise Exit(PROBLEMS)


@contextmanager
def _tidy_if_terminated() -> Iterator[None]:
    """A cancelled CI run must not leave its customers' chats in a scratch store."""
    was_terminated = False

    def stop(*_: object) -> None:
        nonlocal was_terminated
        was_terminated = True
        sys.exit(_TERMINATED)

    before = signal.signal(signal.SIGTERM, stop)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)
    if was_terminated:  # Python drops an exit that is raised inside a finaliser.
        sys.exit(_TERMINATED)
