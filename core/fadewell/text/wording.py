"""When two texts count as the same words."""

import re

from fadewell.text.digest import digest

_TOKEN = re.compile(r"[\w/]+")
_CASE_SENSITIVE = re.compile(r"[/_]|[a-z]{2}[A-Z]|[A-Za-z]{3}\d|\d[A-Za-z]{3}")


def wording(text: str) -> int:
    """Equal for texts that differ only in case, spacing and the closing full stop."""
    return digest(re.sub(r"\s+", " ", text).casefold().rstrip(" .!。！").lstrip())


def differ_in_case(one: str, other: str) -> bool:
    """Whether a path, a password or an identifier is written two ways: "Tulip88", "tulip88"."""
    if one.isupper() or other.isupper():
        return False
    first, second = set(_TOKEN.findall(one)), set(_TOKEN.findall(other))
    recased = {t.lower() for t in first - second} & {t.lower() for t in second - first}
    return any(t.lower() in recased and _CASE_SENSITIVE.search(t) for t in first ^ second)
