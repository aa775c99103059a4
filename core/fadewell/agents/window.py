"""Which messages of a history stay in the prompt.

History is cut between exchanges: a user's message with all that answered it. So it opens with a
user's message, and a tool call never parts from its results.
"""

from collections.abc import Collection, Sequence

from fadewell.agents.messages import Message
from fadewell.text.tokens import TokenCounter

FRAME_TOKENS = 4  # What a chat format spends around each message.

Exchange = list[int]  # Positions in the history.


def cost(message: Message, count: TokenCounter) -> int:
    return FRAME_TOKENS + count(message.text) + (count(message.calls) if message.calls else 0)


def current(messages: Sequence[Message]) -> int:
    """Where the exchange under way starts."""
    return next((i for i in reversed(range(len(messages))) if messages[i].role == "user"), 0)


def fit(messages: Sequence[Message], limit: int, count: TokenCounter) -> list[int]:
    """The system messages, and the latest exchanges within `limit`. The last one always stays."""
    kept = [i for i, message in enumerate(messages) if message.role == "system"]
    room = limit - sum(cost(messages[i], count) for i in kept)
    for age, exchange in enumerate(reversed(_exchanges(messages, range(len(messages))))):
        needed = sum(cost(messages[i], count) for i in exchange)
        if needed > room and (age or _is_speech(messages[exchange[-1]])):
            exchange = [i for i in exchange if _is_speech(messages[i])]
            needed = sum(cost(messages[i], count) for i in exchange)
        if needed > room and age:
            break
        kept += exchange
        room -= needed
    return sorted(kept)


def without(messages: Sequence[Message], kept: list[int], forgotten: Collection[int]) -> list[int]:
    """Drop each exchange that is wholly forgotten, and the tool calls that may quote the rest."""
    dropped: set[int] = set()
    for exchange in _exchanges(messages, kept):
        if any(i in forgotten for i in exchange):
            speech = [i for i in exchange if _is_speech(messages[i])]
            lives_on = any(i not in forgotten for i in speech)
            dropped |= set(exchange) - set(speech if lives_on else ())
    return [i for i in kept if i not in dropped]


def _exchanges(messages: Sequence[Message], positions: Sequence[int]) -> list[Exchange]:
    exchanges: list[Exchange] = []
    for i in positions:
        if messages[i].role != "system":
            if messages[i].role == "user" or not exchanges:
                exchanges.append([])
            exchanges[-1].append(i)
    return exchanges


def _is_speech(message: Message) -> bool:
    return message.role != "tool" and not message.calls
