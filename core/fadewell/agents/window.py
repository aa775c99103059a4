"""Exchanges, and which of them stay in the prompt.

An exchange is a user's message with all that answered it. History is cut between exchanges, so it
opens with a user's message, and a tool call never parts from its results.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence

from fadewell.agents.messages import FORGOTTEN, Message, as_query
from fadewell.records import Turn
from fadewell.text.tokens import TokenCounter

FRAME_TOKENS = 4  # What a chat format spends around each message.
_RECENT_TURNS, _RECENT_MESSAGES = 8, 32

Exchange = list[int]  # Positions in the history.


def cost(message: Message, count: TokenCounter) -> int:
    texts = filter(None, (message.text, message.calls, message.carried))
    return FRAME_TOKENS + message.sealed_tokens + sum(map(count, texts))


def first(messages: Sequence[Message]) -> int:
    """Where the first exchange starts. With none, that is the history's length."""
    return next(
        (i for i, message in enumerate(messages) if message.role != "system"), len(messages)
    )


def starts(messages: Sequence[Message]) -> Iterator[int]:
    """Where each exchange starts, the latest first."""
    earliest = first(messages)
    yield from (i for i in range(len(messages) - 1, earliest, -1) if messages[i].role == "user")
    yield earliest


def current(messages: Sequence[Message]) -> int:
    """Where the exchange under way starts."""
    return next(starts(messages))


def opening(messages: Sequence[Message], position: int) -> int:
    """Where the exchange starts that has this position."""
    later = range(min(position, len(messages) - 1), 0, -1)
    return next((i for i in later if messages[i].role == "user"), 0)


def said_before(
    messages: Sequence[Message], position: int, start: int = 0, hidden: Collection[int] = ()
) -> list[Turn]:
    """The last turns before a message, from `start` on."""
    said: list[Turn] = []
    for i in reversed(range(max(start, position - _RECENT_MESSAGES), position)):
        message = messages[i]
        is_speech = message.role in ("user", "assistant") and message.text != FORGOTTEN
        if is_speech and i not in hidden and (words := as_query(message.speech)):
            said.append(Turn(message.role, words, role=message.role))
        if len(said) == _RECENT_TURNS:
            break
    return said[::-1]


def exchanges(messages: Sequence[Message], positions: Iterable[int]) -> list[Exchange]:
    found: list[Exchange] = []
    for i in positions:
        if messages[i].role != "system":
            if messages[i].role == "user" or not found:
                found.append([])
            found[-1].append(i)
    return found


def fit(
    messages: Sequence[Message],
    limit: int,
    count: TokenCounter,
    among: Sequence[int] | None = None,
    aim: int | None = None,
) -> list[int]:
    """The system messages, and the latest exchanges within `limit`. The last one always stays.

    With an `aim` below the limit, only the exchange before the last may go beyond the aim.
    """
    among = range(len(messages)) if among is None else among
    kept = [i for i in among if messages[i].role == "system"]
    room = limit - sum(cost(messages[i], count) for i in kept)
    for age, exchange in enumerate(reversed(exchanges(messages, among))):
        if age == 2 and aim is not None:
            room -= limit - aim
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
    for exchange in exchanges(messages, kept):
        if any(i in forgotten for i in exchange):
            speech = [i for i in exchange if _is_speech(messages[i])]
            lives_on = any(i not in forgotten for i in speech)
            dropped |= set(exchange) - set(speech if lives_on else ())
    return [i for i in kept if i not in dropped]


def _is_speech(message: Message) -> bool:
    return message.role != "tool" and not message.calls
