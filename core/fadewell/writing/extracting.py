"""What other writes do for `extraction/`: queue turns for it, and note what it must not redo."""

import re
from collections.abc import Iterable

from fadewell.calls.operation import Operation
from fadewell.config import LlmConfig
from fadewell.history.standing import ABANDONED, REPLACED
from fadewell.reading.authorship import own_text
from fadewell.storage.ledger import Tables
from fadewell.storage.row import Row
from fadewell.storage.task_names import EXTRACT, EXTRACT_TURN
from fadewell.text.digest import digest
from fadewell.text.speakers import USER, is_tool
from fadewell.text.terms import terms
from fadewell.writing.drafts import wording

QUOTE = "quote"  # The key, in an extracted fact's metadata, of the words that it rests on.

_WITHOUT_APOSTROPHE = re.compile(
    r"\b(?:im|s?hes|theyre|(?:i|we|they)ve|(?:ca|wo|do|does|did|is|are|was|has|have)nt)\b", re.I
)


def content_terms(text: str) -> set[str]:
    """The terms by which a fact is compared with its turn, less contractions such as "dont"."""
    return set(terms(_WITHOUT_APOSTROPHE.sub(" ", text)))


def quote_of(fact: Row) -> str:
    return str(fact.metadata.get(QUOTE, fact.text))


def users_words(turn: Row) -> str:
    """What the user said for themselves: no pasted or played text, and no one else's turn.

    A named speaker with the role "user" counts, until a batch finds other people speaking nearby.
    """
    if (turn.speaker.id != USER and turn.speaker.role != "user") or is_tool(
        turn.speaker.name, turn.speaker.role
    ):
        return ""
    return re.sub(r"\n{2,}", "\n", own_text(turn.text, turn.findings.borrowed)).strip()


def may_be_sent(row: Row, settings: LlmConfig) -> bool:
    stands = row.is_turn and row.standing.reason not in (ABANDONED, REPLACED)
    return stands and row.trace.priority >= settings.min_priority and bool(users_words(row))


def queue_extraction(op: Operation, tables: Tables, row: Row, *, had_facts: bool = False) -> None:
    """An edited turn that `had_facts` is queued even by a process that has no LLM."""
    settings = op.config.llm
    if (settings.extract or had_facts) and may_be_sent(row, settings):
        queue_turn(tables, row.id, settings)


def queue_turn(tables: Tables, turn_id: str, settings: LlmConfig) -> None:
    tables.jobs.add(EXTRACT_TURN, turn_id)
    tables.jobs.add(EXTRACT, delay=settings.batch_wait)


def entries_replaced_by(tables: Tables, rows: Iterable[Row]) -> list[Row]:
    """A turn's entries for which these facts' entries stand. They are forgotten together."""
    if not (turns := {row.id: row.derived_from for row in rows if row.is_extracted}):
        return []
    turn_of = {
        entry.id: turns[entry.derived_from or ""] for entry in tables.memories.derived_from(turns)
    }
    earlier = tables.memories.succeeded_by(turn_of)
    return [row for row in earlier if row.derived_from == turn_of[row.standing.successor or ""]]


def note_forgotten(tables: Tables, rows: Iterable[Row]) -> None:
    """Keep digests of forgotten facts, so that a second look at their turn does not revive them."""
    for row in rows:
        for receipt in _receipts(row) if row.is_extracted else ():
            tables.receipts.add(receipt, row.id)


def was_forgotten(tables: Tables, fact: Row) -> bool:
    return any(tables.receipts.find(receipt) for receipt in _receipts(fact))


def _receipts(fact: Row) -> list[int]:
    texts = (fact.text, quote_of(fact))
    return [digest(fact.derived_from or "", str(wording(text))) for text in texts]
