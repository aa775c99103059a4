"""A turn that was cut from a longer message keeps the orders that were read in the whole.

"Use pnpm" alone is an errand. After "From now on keep it short and" it was a standing order.
"""

from collections.abc import Iterable
from typing import Any

from fadewell.reading.labels import Act, Topic
from fadewell.reading.reader import Claim, Reading
from fadewell.storage.row import Row
from fadewell.text.digest import digest
from fadewell.text.spans import Span, overlap

_KEY = "fadewell:orders"


def noting_orders(text: str, orders: Iterable[Span]) -> dict[str, Any]:
    """As a turn's metadata. It holds no words, and lapses when they are edited or withheld."""
    noted = [[*span, _mark(text, span)] for span in orders]
    return {_KEY: noted} if noted else {}


def with_noted_orders(row: Row, reading: Reading) -> Reading:
    if _KEY not in row.metadata or not (row.is_turn and row.speaker.is_user and row.may_order):
        return reading
    claims, noted = list(reading.claims or ()), row.metadata[_KEY]
    for each in noted if isinstance(noted, list) else ():
        match each:
            case [int(start), int(stop), mark] if mark == _mark(row.text, span := (start, stop)):
                # "Whatever repo we are in" is part of the order, and no convention.
                claims = [e for e in claims if not (e.act is Act.DECIDE and overlap(e.span, span))]
                if not any(e.topic is Topic.INSTRUCTION and overlap(e.span, span) for e in claims):
                    claims = [claim for claim in claims if not overlap(claim.span, span)]
                    claims.append(Claim(span, Act.INSTRUCT, Topic.INSTRUCTION))
    return reading._replace(claims=tuple(sorted(claims, key=lambda claim: claim.span)))


def _mark(text: str, span: Span) -> int:
    return digest(text[slice(*span)]) % 256
