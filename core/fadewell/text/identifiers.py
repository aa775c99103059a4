"""Addresses, versions and codes, whose parts say little unless they come in the same order."""

import re
from collections.abc import Iterator

_JOINED = re.compile(r"(?<![a-z0-9])[a-z0-9]++(?:[._:/@-]{1,3}+[a-z0-9]++)++")
_TECHNICAL = re.compile(r"[\d._@]")  # Which "well-known" and "and/or" are not.
_ORDINARY = re.compile(r"\d+(?:-[a-z]{3,})+|[a-z](?:\.[a-z])+|.*\.\..*")  # 30-minute, a.m., so...ok
_DOTTED_NUMBER = re.compile(r"(?<!\d)\d++(?:\.\d++)++")
_SEGMENT_END = re.compile(r"[/:@]")
_SPARE_JOINT = re.compile(r"(?<!\d)[._:/@-]|[._:/@-](?!\d)")


def identifiers(folded: str) -> Iterator[str]:
    """Each identifier in a lower-case text, whole, and those within it, such as a URL's host.

    Only the joints between digits are kept, so "zx-4417" is "zx4417", but "1.23" is not "12.3".
    """
    for whole in _JOINED.findall(folded):
        within = [*_SEGMENT_END.split(whole), *_DOTTED_NUMBER.findall(whole)]
        for each in dict.fromkeys([whole, *within]):
            if _is_identifier(each):
                yield _SPARE_JOINT.sub("", each)


def _is_identifier(text: str) -> bool:
    return not text.isalnum() and bool(_TECHNICAL.search(text)) and not _ORDINARY.fullmatch(text)
