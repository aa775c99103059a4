"""The people in a chat: one name for each, and which of them is the user."""

from fadewell.text.folding import fold
from fadewell.text.speakers import ME, OTHER

_LONGEST_NAME = 200


class People:
    def __init__(self, me: str | None) -> None:
        self.me = me
        self.taken_for_me: set[str] = set()  # More than one means that `me` is ambiguous.
        self.names: dict[object, str] = {}  # By id.
        self._used: set[str] = set()

    def identify(self, id: object, name: object, *aliases: object) -> tuple[str, str]:
        """The speaker and role of a turn.

        A person keeps their first name throughout. A second person of that name gets their id
        added, or the one's facts would outdate the other's.
        """
        id = id or fold(str(name))
        if id not in self.names:
            shown = " ".join(str(name or id).split())[:_LONGEST_NAME]
            self.names[id] = f"{shown} ({id})" if fold(shown) in self._used else shown
            self._used.add(fold(shown))
        speaker = self.names[id]
        if self.me and _plain(self.me) in map(_plain, filter(None, (speaker, id, name, *aliases))):
            self.taken_for_me.add(speaker)
        return speaker, ME if speaker in self.taken_for_me else OTHER


def _plain(name: object) -> str:
    return "".join(fold(str(name)).split()).lstrip("@~")
