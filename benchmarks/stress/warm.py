"""Imported once by the process that forks the workers, so that each starts with models loaded."""

from functools import cache

import chromadb  # noqa: F401
import spacy

from fadewell import Config

spacy.load = cache(spacy.load)
spacy.load(Config().writing.spacy_model)("Warm up.")
