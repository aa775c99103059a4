"""Commands that change one user's memory."""

import sys
from datetime import date, datetime, time
from typing import Annotated

import typer
from typer import Argument, BadParameter, Option

from fadewell_cli import views
from fadewell_cli.options import KINDS, Id, Session, day_option
from fadewell_cli.terminal import counted

_PRIORITY = "From 0 to 10. Higher ones fade more slowly."


def remember(
    session: Session,
    text: Annotated[str, Argument(help="What to remember, or - for standard input.")],
    kind: Annotated[str, Option(help=f"One of {KINDS}.")] = "fact",
    priority: Annotated[int, Option(help=_PRIORITY)] = 5,
    tag: Annotated[list[str] | None, Option(help="A tag. May be repeated.")] = None,
    at: Annotated[date | None, day_option("When it happened, if not now.")] = None,
    pin: Annotated[bool, Option("--pin", help="Always show it, and never let it fade.")] = False,
    replaces: Annotated[str | None, Option(help="The id of a memory that it outdates.")] = None,
) -> None:
    """Store a fact. A repeat strengthens, a change supersedes."""
    moment = datetime.combine(at, time.min, session.bank.now().tzinfo) if at else None
    saved = session.memory.remember(
        _or_piped(text), kind, priority, tag, at=moment, pinned=pin, replaces=replaces
    )
    outcome = f"added, superseding {', '.join(saved.replaced)}" if saved.replaced else saved.action
    session.show(saved, [f"{saved.id}  {outcome}"])


def update(
    session: Session,
    id: Id,
    text: Annotated[str | None, Argument(help="The new text, or - for standard input.")] = None,
    kind: Annotated[str | None, Option(help=f"One of {KINDS}.")] = None,
    priority: Annotated[int | None, Option(help=_PRIORITY)] = None,
    tag: Annotated[list[str] | None, Option(help="Replaces its tags; '' removes them.")] = None,
) -> None:
    """Change a memory. Its earlier text stays in its history."""
    if text is None and kind is None and priority is None and not tag:
        raise BadParameter("give a new text, --kind, --priority or --tag.")
    tags = [each for each in tag if each] if tag else None
    new_text = None if text is None else _or_piped(text)
    memory = session.memory.update(id, new_text, kind=kind, priority=priority, tags=tags)
    session.show(memory, views.card(memory))


def pin(
    session: Session,
    id: Id,
    off: Annotated[bool, Option("--off", help="Unpin it.")] = False,
) -> None:
    """Keep a memory in every context, and stop it fading."""
    memory = session.memory.update(id, pinned=not off)
    session.show(memory, views.card(memory))


def restore(session: Session, id: Id) -> None:
    """Undo a supersession, an edit or a withholding, or wake a dormant memory."""
    memory = session.memory.restore(id)
    session.show(memory, views.card(memory))


def forget(
    session: Session,
    ids: Annotated[list[str] | None, Argument(help="Ids or recall keys.")] = None,
    thread: Annotated[str | None, Option(help="A whole conversation, in place of ids.")] = None,
) -> None:
    """Delete memories or a conversation for good."""
    from fadewell import NotFoundError

    if ids and thread is None:
        count = session.memory.forget(*ids)
    elif thread is not None and not ids:
        if not (count := session.memory.forget_thread(thread)):
            raise NotFoundError(f"No turn is stored in the thread {thread!r}. Check its name.")
    else:
        raise BadParameter("give either ids or --thread.")
    session.show({"forgotten": count}, [f"Forgot {counted(count, 'memory', 'memories')}."])


def forget_about(
    session: Session,
    description: Annotated[str, Argument(help='What to forget, such as "my salary".')],
) -> None:
    """Withhold what matches, wherever it was said. A clear match is erased after some days."""
    found = session.memory.forget_about(description)
    lines = [line for memory in found for line in views.card(memory)]
    session.show(found, lines or ["Nothing matches, so nothing was withheld."])


def erase_withheld(
    session: Session,
    ids: Annotated[list[str] | None, Argument(help="Ids or recall keys.")] = None,
    every: Annotated[bool, Option("--all", help="All that is withheld, in place of ids.")] = False,
) -> None:
    """Erase withheld words now, for good. The rest of each memory stays."""
    if bool(ids) == every:
        raise BadParameter("give either ids or --all.")
    count = session.memory.erase_withheld(*ids or ())
    session.show({"erased": count}, [f"Erased words in {counted(count, 'memory', 'memories')}."])


def erase(
    session: Session,
    yes: Annotated[bool, Option("--yes", help="Do not ask first.")] = False,
) -> None:
    """Delete a user from every namespace, for good."""
    if session.user is None or session.namespace is not None:
        raise BadParameter("give --user and no --namespace: erase covers all of a user's.")
    memory = session.existing_bank.user(session.user)
    if not yes:
        if not sys.stdin.isatty():
            raise BadParameter("add --yes, since there is no terminal to ask on.")
        typer.confirm(f"Delete every memory of {session.user!r}?", abort=True, err=True)
    count = memory.erase()
    session.show({"erased": count}, [f"Erased {counted(count, 'memory', 'memories')}."])


def _or_piped(text: str) -> str:
    from fadewell.runtime.decoding import decode

    return decode(sys.stdin.buffer.read(), "Standard input").text.strip() if text == "-" else text
