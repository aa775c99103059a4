"""Stand-in ids for messages that have none, as text and tuples do in deepagents' state.

Each is derived from the message and the one before it, so it is the same after a checkpoint.
"""

from collections import defaultdict
from collections.abc import Sequence

from langchain_core.messages import BaseMessage

from fadewell.text.digest import digest
from fadewell_langchain.messages import text_of

_STAND_IN = "fadewell-stand-in-"


def with_ids(messages: Sequence[BaseMessage]) -> list[BaseMessage]:
    named: list[BaseMessage] = []
    for message in messages:
        if not message.id:
            mark = digest(ascii((named[-1].id if named else None, _content(message))))
            message = message.model_copy(update={"id": f"{_STAND_IN}{mark:x}"})
        named.append(message)
    return named


def with_ids_of(state: Sequence[BaseMessage], messages: Sequence[BaseMessage]) -> list[BaseMessage]:
    """A request's messages, with the stand-ins that they have in `state`.

    Middleware may have cut the list or reworded a message. One that it added gets no id.
    """
    alike = defaultdict(list)
    for message in state:
        if is_stand_in(message.id):
            alike[_content(message)].append(message.id)
    named = list(messages)
    for i in reversed(range(len(named))):
        if named[i].id:
            continue
        if ids := alike[_content(named[i])]:
            named[i] = named[i].model_copy(update={"id": ids.pop()})
        elif len(named) == len(state) and is_stand_in(state[i].id):
            named[i] = named[i].model_copy(update={"id": state[i].id})
    return named


def is_stand_in(message_id: object) -> bool:
    return str(message_id).startswith(_STAND_IN)


def own(message_id: object) -> object:
    """The id to store. Chats that open alike share a stand-in, so it names no turn."""
    return None if is_stand_in(message_id) else message_id


def _content(message: BaseMessage) -> tuple[str, str]:
    return message.type, text_of(message)
