"""The one place where a user's bytes become text."""

import codecs
import math
from typing import NamedTuple

from fadewell.errors import InvalidInputError

WINDOWS = "cp1252"

_ENCODINGS = ["utf_8", "utf_16", "utf_32", WINDOWS]  # The first that fits is taken.
_MOST_CHAOS = 0.5  # Nearly any bytes fit Windows-1252, so the result must also look like writing.


class Decoded(NamedTuple):
    text: str  # Without a byte-order mark.
    encoding: str  # Writing the text in it puts the mark back.


def decode(data: bytes, source: object = "this") -> Decoded:
    """UTF-8, Windows-1252, or UTF-16 or UTF-32 with a byte-order mark. `source` is for the error.

    The library's own `best()` is not used: it takes some valid UTF-8 for Windows-1252.
    """
    from charset_normalizer import from_bytes

    fits = from_bytes(data, cp_isolation=_ENCODINGS, threshold=math.inf, preemptive_behaviour=False)
    fit = min(fits, key=lambda each: _ENCODINGS.index(each.encoding), default=None)
    if fit is None or "\0" in str(fit) or (fit.encoding == WINDOWS and fit.chaos > _MOST_CHAOS):
        raise InvalidInputError(
            f"{source} is binary data, or text in an unknown encoding. Save it as UTF-8 text."
        )
    encoding = codecs.lookup(fit.encoding).name
    return Decoded(str(fit), "utf-8-sig" if encoding == "utf-8" and fit.bom else encoding)
