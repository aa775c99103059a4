"""What a model expects before a query and before a passage."""

import re
from pathlib import PurePath
from typing import NamedTuple

from fadewell.config import EmbeddingConfig

_E5 = re.compile(r"(?:^|[-_])e5(?:[-_]|$)")


class Prefixes(NamedTuple):
    query: str = ""
    passage: str = ""


def prefixes_set_in(config: EmbeddingConfig) -> Prefixes | None:
    if config.query_prefix is None and config.passage_prefix is None:
        return None
    return Prefixes(config.query_prefix or "", config.passage_prefix or "")


def prefixes_known_for(model: str) -> Prefixes:
    """The E5 family was trained with prefixes, but its files do not say so."""
    parts = PurePath(model.lower()).parts or ("",)
    in_hub_cache = parts[-2:-1] == ("snapshots",) and len(parts) > 2
    name = parts[-3 if in_hub_cache else -1]
    if not _E5.search(name):
        return Prefixes()
    if "instruct" in name:
        return Prefixes("Instruct: Find the memories that bear on this message\nQuery: ")
    return Prefixes("query: ", "passage: ")
