"""The optional cross-encoder's second opinion on the best hits."""

import numpy as np

from fadewell.models.embedding.transformers import CrossEncoder
from fadewell.recall.query.understanding import Query
from fadewell.recall.search.ranked import Ranked
from fadewell.recall.tuning import RERANKER_WEIGHT
from fadewell.storage.ledger import Tables
from fadewell.storage.row import Row

RERANKED = 20

_LEAD_IN_CHARS = 120


def rerank(model: CrossEncoder, tables: Tables, query: Query, ranked: list[Ranked]) -> None:
    """Hits move up or down from the middle one, so scores keep their scale.

    A turn is read after the end of the one before it, without which a reply has no topic.
    """
    turn_numbers = [hit.row.turn_number - 1 for hit in ranked if hit.row.turn_number is not None]
    earlier = tables.memories.with_seqs(tables.threads.memories_in(turn_numbers))
    lead_ins = {(row.turn_number or 0) + 1: _lead_in(row) for row in earlier}
    texts = [lead_ins.get(h.row.turn_number or 0, "") + _spoken(h.row, h.passage) for h in ranked]
    logits = model.logits(query.text, texts)
    for hit, logit in zip(ranked, (logits - np.median(logits)).tolist(), strict=True):
        hit.why["reranker"] = RERANKER_WEIGHT * logit


def _lead_in(row: Row) -> str:
    end = row.text[-_LEAD_IN_CHARS:]
    return _spoken(row, end if end == row.text else end.split(" ", 1)[-1]) + " "


def _spoken(row: Row, text: str) -> str:
    return f"{row.speaker.name}: {text}" if row.speaker.name else text
