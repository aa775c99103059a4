"""Places in a thread that an import holds for memories that it has yet to store.

A place without its memory would read as a tombstone, and an interrupted import could never be
finished. So a reserved place keeps its content digest inverted, which no real digest is.
"""

from fadewell.storage.filters import TURNS_PER_THREAD
from fadewell.storage.tables.threads import Threads, TurnRow


def reserved(turn: TurnRow) -> TurnRow:
    return turn._replace(content=~turn.content)


def is_reserved(turn: TurnRow) -> bool:
    return turn.content < 0


def take_reserved(threads: Threads, turn_number: int) -> bool:
    """Make a reserved place an ordinary one. False if it has been taken or erased."""
    taken = threads._db.run(
        "UPDATE turns SET content = -1 - content "
        "WHERE thread = ? AND position = ? AND content < 0 RETURNING position",
        *divmod(turn_number, TURNS_PER_THREAD),
    )
    return bool(taken)
