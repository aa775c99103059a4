"""What this process last sent for each turn whose tool loop may go on.

Anthropic wants such a turn's thinking back, and takes it only after the same prompt. A forgotten
text leaves the ledger at once, so until the turn ends it can be sent again only from here.
"""

from collections import OrderedDict
from collections.abc import Hashable
from contextlib import suppress
from typing import NamedTuple

_MOST_TURNS = 1_024


class Sent(NamedTuple):
    state: Hashable  # Of the record. It differs once another process has edited the prompt.
    blocks: dict[int, str]
    texts: dict[int, str]


_turns: OrderedDict[Hashable, Sent] = OrderedDict()


def keep(conversation: Hashable, sent: Sent) -> None:
    end(conversation)
    _turns[conversation] = sent
    if len(_turns) > _MOST_TURNS:
        with suppress(KeyError):
            _turns.popitem(last=False)


def last_sent(conversation: Hashable, state: Hashable) -> Sent | None:
    sent = _turns.get(conversation)
    return sent if sent and sent.state == state else None


def end(conversation: Hashable) -> None:
    _turns.pop(conversation, None)
