"""What integrations need of a user's memory beyond its public methods."""

from fadewell.errors import InvalidInputError
from fadewell.user import UserMemory


def checked(memory: object) -> UserMemory:
    if not isinstance(memory, UserMemory):
        raise InvalidInputError(
            f'Pass one user\'s memory, as in bank.user("ana"), not a {type(memory).__name__}.'
        )
    return memory


def count_tokens(memory: UserMemory, text: str) -> int:
    """Count as this memory's budgets do."""
    return memory._parts.counter()(text)
