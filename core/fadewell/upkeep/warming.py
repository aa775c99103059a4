"""Loading ahead of time all that would otherwise load during the first request."""

from fadewell.calls.operation import BankParts
from fadewell.text.secrets import mask_secrets
from fadewell.text.terms import terms

SAMPLE = "I moved to Lisbon last week. Where should I eat tomorrow?"


def warm(parts: BankParts) -> None:
    """Each model also runs once, since its first run is the slowest. No memory is written."""
    parts.check_embedder(parts.ledger.store(), parts.encoder.query(SAMPLE))
    parts.classifiers.prepare()
    parts.reader.read([mask_secrets(SAMPLE)])
    parts.counter()(SAMPLE)
    terms(SAMPLE)
    if parts.reranker:
        parts.reranker()
