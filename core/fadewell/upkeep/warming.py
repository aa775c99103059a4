"""Loading ahead of time all that would otherwise load during the first request."""

from datetime import UTC, datetime

from fadewell.calls.operation import BankParts, Operation
from fadewell.reading.reader import Texts
from fadewell.records import Note
from fadewell.storage.ledger import NOBODY
from fadewell.text.language import is_english
from fadewell.text.secrets import mask_secrets
from fadewell.writing.drafts import draft_note

SAMPLE = "I moved to Lisbon last week. Where should I eat tomorrow?"


def warm(parts: BankParts) -> None:
    """Each model also runs once, since its first run is the slowest. No memory is written."""
    parts.embedder.check(parts.ledger.store(), parts.encoder.query(SAMPLE))
    row = draft_note(Operation(parts, NOBODY, datetime.now(UTC)), Note(mask_secrets(SAMPLE)))
    parts.reader.read(Texts([row], [], "", parts.encoder.passages))
    parts.counter()(SAMPLE)
    is_english("im vegan")  # So terse a text needs the model that identifies languages.
    if parts.reranker:
        parts.reranker()
