"""Who is speaking, and how a question can name them.

A speaker id is `USER`, `ASSISTANT`, or a digest of anyone else's name.
"""

from fadewell.text.digest import digest
from fadewell.text.folding import fold

USER = 0  # The scope's own user, who also counts as the speaker of every note.
ASSISTANT = 1

# Roles for a chat among people, where a name proves nothing: anyone can be called "me" or "bot".
ME = "me"  # This speaker is the user.
OTHER = "other"  # This speaker is neither the user nor the assistant.

_TOOL_ROLES = frozenset({"tool", "function"})
_USER_NAMES = frozenset({"user", "human", "me"})
_ASSISTANT_NAMES = frozenset({"assistant", "ai", "bot", "model"})


def speaker_id_of(speaker: str, role: str | None, user_id: str) -> int:
    name = fold(speaker).strip()
    if role in (ME, OTHER):
        return USER if role == ME else digest(name)
    if (role or name).lower() in _ASSISTANT_NAMES:
        return ASSISTANT
    return USER if name in _USER_NAMES or name == fold(user_id) else digest(name)


def is_tool(speaker: str | None, role: str | None) -> bool:
    """Whether a turn is a tool's result. Without a role, the speaker's name decides."""
    return (role or speaker or "").lower() in _TOOL_ROLES


def calling_words(speaker: str) -> list[int]:
    """Digests of the words that name a speaker.

    A one-word name counts in any case. Part of a longer one must keep its capital, or a question
    about support would be taken to name "Support Bot".
    """
    parts = speaker.split()
    if fold(speaker) in _USER_NAMES | _ASSISTANT_NAMES:
        return []
    if len(parts) == 1:
        return [digest(fold(parts[0]))]
    return [digest(part) for part in parts if part[0].isupper()]
