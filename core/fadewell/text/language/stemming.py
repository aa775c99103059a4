"""Snowball's stemmers, safe to share among threads."""

import re
import threading
from functools import cache

import Stemmer

from fadewell.runtime.caches import cache_of_words
from fadewell.runtime.forking import no_fork

# Snowball finds the article only on some words, and cuts those that lack it differently.
_ARABIC_ARTICLE = re.compile("^[وف]?(?:[بك]?ال|لل)(?=..)")

_lock = threading.Lock()


@cache_of_words(50_000)
def stem_with(stemmer: str, word: str) -> str:
    if stemmer == "arabic":
        word = _ARABIC_ARTICLE.sub("", word)
    with no_fork(), _lock:
        return str(_stemmer(stemmer).stemWord(word))


@cache
def _stemmer(name: str) -> Stemmer.Stemmer:
    return Stemmer.Stemmer(name, 0)
