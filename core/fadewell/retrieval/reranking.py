"""The optional cross-encoder's second opinion on the best hits."""

import numpy as np

from fadewell.embedding.transformers import CrossEncoder
from fadewell.retrieval.query import Query
from fadewell.retrieval.ranked import Ranked
from fadewell.retrieval.signals import WEIGHTS
from fadewell.storage.ledger import Book
from fadewell.storage.tables.memories import Row

RERANKED = 20

_LEAD_IN_CHARS = 120


def rerank(model: CrossEncoder, book: Book, query: Query, ranked: list[Ranked]) -> None:
    """Hits move up or down from the middle one, so scores keep their scale.

    A turn is read after the end of the one before it, without which a reply has no topic.
    """
    slots = [hit.row.slot - 1 for hit in ranked if hit.row.slot is not None]
    earlier = book.memories.with_seqs(book.threads.memories_in(slots))
    lead_ins = {row.slot + 1: _lead_in(row) for row in earlier if row.slot is not None}
    texts = [lead_ins.get(hit.row.slot or 0, "") + _spoken(hit.row, hit.passage) for hit in ranked]
    logits = model.logits(query.text, texts)
    for hit, logit in zip(ranked, (logits - np.median(logits)).tolist(), strict=True):
        hit.why["reranker"] = WEIGHTS["reranker"] * logit


def _lead_in(row: Row) -> str:
    end = row.text[-_LEAD_IN_CHARS:]
    return _spoken(row, end if end == row.text else end.split(" ", 1)[-1]) + " "


def _spoken(row: Row, text: str) -> str:
    return f"{row.speaker}: {text}" if row.speaker else text
