"""Commands that read one user's memory."""

from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from fadewell_cli import views
from fadewell_cli.options import Filters, Id, Session
from fadewell_cli.terminal import warn

if TYPE_CHECKING:
    from fadewell import Memory

_Reinforce = Annotated[bool, Option(help="Strengthen the direct hits.")]


def search(
    session: Session,
    only: Filters,
    query: Annotated[str, Argument(help="A question, or a few words.")],
    limit: Annotated[int, Option("--limit", "-k", min=1, help="The most hits.")] = 5,
    min_score: Annotated[float, Option(help="The least relevance, from 0 to 1.")] = 0.0,
    explain: Annotated[bool, Option("--explain", help="Show why each hit ranked.")] = False,
    reinforce: _Reinforce = True,
) -> None:
    """Find the most relevant memories, faded or not."""
    hits = session.memory.search(query, limit, reinforce, min_score=min_score, **vars(only))
    session.show(hits, views.ranking(hits, explain))
    if not hits:
        _say_empty(session)


def context(
    session: Session,
    only: Filters,
    query: Annotated[str | None, Argument(help="Without one, what matters most now.")] = None,
    budget: Annotated[int, Option(help="The most tokens.")] = 1000,
    reinforce: _Reinforce = True,
) -> None:
    """Print the block of memories that a prompt would get."""
    block = session.memory.context(query, budget, reinforce, **vars(only))
    session.show(block, block.text.splitlines())
    if not block.items:
        _say_empty(session, f" within {budget} tokens")


def recall(session: Session, key: Id) -> None:
    """Show a whole memory, and strengthen it."""
    memory = session.memory.recall(key)
    session.show(memory, views.card(memory))


def list_memories(
    session: Session,
    only: Filters,
    state: Annotated[
        str | None, Option(help="Only active, dormant, superseded or withheld.")
    ] = None,
    limit: Annotated[int | None, Option(help="The most memories.")] = None,
    offset: Annotated[int, Option(help="How many to skip.")] = 0,
    newest_first: Annotated[bool, Option("--newest-first", help="Reverse the order.")] = False,
) -> None:
    """List memories with their date, strength and level."""
    memories = session.memory.memories(
        state=state, limit=limit, offset=offset, newest_first=newest_first, **vars(only)
    )
    _show_rows(session, memories)


def profile(session: Session) -> None:
    """List what the user has said of themselves."""
    _show_rows(session, session.memory.profile())


def history(session: Session, id: Id) -> None:
    """Show every version of a memory, oldest first."""
    versions = session.memory.history(id)
    session.show(versions, (line for version in versions for line in views.card(version)))


def stats(session: Session) -> None:
    """Count memories by state, level and kind."""
    counts = session.memory.stats()
    session.show(counts, views.table(vars(counts)))


def _show_rows(session: Session, memories: "list[Memory]") -> None:
    session.show(memories, map(views.row, memories))
    if not memories:
        _say_empty(session)


def _say_empty(session: Session, limit: str = "") -> None:
    """The scope is named, since a wrong one is the likeliest cause."""
    if not session.as_json:
        user, namespace = session.memory.user_id, session.memory.namespace
        warn(f"Nothing to show{limit} for user {user!r} in namespace {namespace!r}.")
