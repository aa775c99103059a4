"""Which turns go to the LLM, and which of their words."""

import re

from fadewell.calls.operation import Operation
from fadewell.config import LlmConfig
from fadewell.history.links import ABANDONED, REPLACED
from fadewell.reading.authorship import own_text
from fadewell.storage.ledger import Tables
from fadewell.storage.row import Row
from fadewell.storage.task_names import EXTRACT, EXTRACT_TURN
from fadewell.text.terms import terms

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
    """What the user said for themselves: no pasted or played text, and no one else's turn."""
    if not turn.speaker.is_user:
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
