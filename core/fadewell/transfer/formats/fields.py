"""The many names of a column or a JSON key, and the many spellings of its values."""

import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from typing import Any

from fadewell.errors import InvalidInputError
from fadewell.runtime.caches import cache_of_words
from fadewell.transfer.formats.json_values import parse

# Where a file has several names of one field, the earliest here wins.
_NAMES = {
    "text": "text content message note notes memory fact body notetext messagetext parts "
    "description comment comments entry value utterance contents",
    "at": "at timestamp datetime createdat createtime created creationdate datecreated createdon "
    "createddate sentat date when ts day time datum fecha timestampms",
    "time": "time",
    "tags": "tags tag labels label keywords categories category",
    "kind": "kind",
    "priority": "priority prio",
    "pinned": "pinned pin",
    "fades": "fades",
    "metadata": "metadata",
    "role": "role rolle rôle rol ruolo authorrole senderrole messagerole роль 角色",
    "speaker": "speaker name sender author from user username sendername speakername "
    "sprecher absender",
    "owner": "userid",
    "thread": "thread threadid conversationid conversation sessionid session chatid",
}
_RANKS = {
    field: {name: rank for rank, name in enumerate(names.split())}
    for field, names in _NAMES.items()
}
_YES = frozenset({"true", "yes", "y", "t", "x", "1", "1.0", "on", "wahr", "vrai", "ja", "oui"})
_NO = frozenset({"false", "no", "n", "f", "0", "0.0", "off", "falsch", "faux", "nein", "non"})
_NOTHING = frozenset({"", "-", "–", "—", "n/a", "#n/a", "na", "null", "none", "nan", "nat", "\\n"})
_PRIORITIES = {"low": 3, "normal": 5, "medium": 5, "high": 8}


@lru_cache(maxsize=256)
def recognise(names: tuple[str, ...]) -> dict[str, str]:
    """The file's name for each field that it has."""
    found: dict[str, str] = {}
    for field, ranks in _RANKS.items():
        fitting = [name for name in names if plain(name) in ranks and name not in found.values()]
        if fitting:
            found[field] = min(fitting, key=lambda name: ranks[plain(name)])
    return found


@cache_of_words(4_096)
def plain(name: str) -> str:
    """A name without case, punctuation, or a remark in brackets."""
    return re.sub(r"\([^()]*\)|[\W_]", "", unicodedata.normalize("NFKC", name).casefold())


def is_nothing(value: object) -> bool:
    return value is None or (isinstance(value, str) and value.strip().casefold() in _NOTHING)


def to_flag(value: object, what: str) -> bool:
    if (word := str(value).strip().casefold()) not in _YES | _NO:
        raise InvalidInputError(f"{what} must be yes or no, not {value!r}.")
    return word in _YES


def to_priority(value: object) -> int:
    word = str(value).strip().casefold()
    with suppress(ValueError):
        if (number := float(word.replace(",", "."))).is_integer():
            return int(number)
    if word not in _PRIORITIES:
        raise InvalidInputError(f"priority must be a whole number from 0 to 10, not {value!r}.")
    return _PRIORITIES[word]


def to_count(value: object) -> int:
    if not (found := re.fullmatch(r"(\d{1,9})(?:\.0+)?", str(value).strip())):
        raise InvalidInputError(f"{value!r} is no whole number.")
    return int(found[1])


def to_tags(value: object) -> list[str]:
    listed: Iterable[object]
    if isinstance(value, list):
        listed = value
    else:
        text = str(value).strip().removeprefix("[").removesuffix("]")
        listed = re.split(r"[,;|\n]|\s(?=#)", text)
    return [tag for each in listed if (tag := str(each).strip().strip("#'\""))]


def to_metadata(value: object) -> dict[str, Any]:
    decoded = parse(value) if isinstance(value, str) else value
    return decoded if isinstance(decoded, dict) else {"metadata": value}


def to_text(value: object) -> str:
    """The words of a message. Of content blocks, only those that hold text count."""
    if isinstance(value, list):
        return "\n".join(text for block in value if (text := to_text(block)))
    if isinstance(value, dict):
        block = {plain(key): inner for key, inner in value.items()}
        sort = plain(str(block.get("type", block.get("blocktype", "text"))))
        is_spoken = sort.endswith("text") and "reasoning" not in sort and not block.get("thought")
        return to_text(block.get("text", block.get("parts"))) if is_spoken else ""
    return "" if value is None else str(value).replace("\r\n", "\n").strip()


def titled(title: object) -> dict[str, str]:
    """The metadata of a turn in a conversation with this title."""
    return {"title": str(title)} if title else {}
