"""A turn has profile entries in its own words, and so may its facts. The profile needs only one."""

from collections.abc import Sequence

from fadewell.reading.labels import Act, Topic
from fadewell.storage.ledger import Tables
from fadewell.storage.row import Row
from fadewell.text.speakers import USER
from fadewell.writing.extraction.turns import content_terms, quote_of
from fadewell.writing.preparing import READ_BY_LLM, Prepared


def settle_overlaps(
    tables: Tables, items: Sequence[Prepared]
) -> tuple[list[Prepared], list[tuple[Row, Row]]]:
    """Where facts restate a turn's entry, keep their entries if no word is lost, else the turn's.

    Returns the facts, and each of the turn's entries that is to be replaced, with its replacement.
    """
    giving_way, without_entries = [], set[str]()
    for entry in tables.memories.derived_from({item.row.derived_from or "" for item in items}):
        if not entry.is_entry or not entry.standing.holds:
            continue
        of_turn = [item for item in items if item.row.derived_from == entry.derived_from]
        rivals = [item for item in of_turn if restates(item.row, entry)]
        quoting = [item for item in of_turn if entry.text in quote_of(item.row)]
        facts = [item for item in (*rivals, *quoting) if item.row.id not in without_entries]
        drafts = [draft.row for item in facts for draft in item.entries]
        if drafts and _can_stand_for(drafts, entry):
            giving_way.append((entry, drafts[0]))
        else:
            without_entries.update(item.row.id for item in rivals)
    kept = [each._replace(entries=()) if each.row.id in without_entries else each for each in items]
    return kept, giving_way


def restates(fact: Row, entry: Row) -> bool:
    own = content_terms(fact.text)
    return quote_of(fact) in entry.text or 2 * len(own & content_terms(entry.text)) > len(own)


def _keeps_labels(draft: Row, entry: Row) -> bool:
    """The reader has labelled the fact's entry, and may have missed what the LLM saw."""
    own, given = draft.findings, entry.findings
    has_topic = given.topic in (own.topic, Topic.OTHER) and given.act != Act.REMEMBER
    is_as_lasting = draft.expires_at == entry.expires_at
    return has_topic and is_as_lasting and own.is_serious >= given.is_serious


def _can_stand_for(drafts: Sequence[Row], entry: Row) -> bool:
    """An instruction is obeyed only in the user's own words, and an essential must not fade."""
    if (
        entry.edited
        or entry.trace.pinned
        or any(row.findings.topic in (Topic.INSTRUCTION, Topic.TODO) for row in (entry, *drafts))
    ):
        return False
    if entry.speaker.id != USER:  # A fact has no speaker, so the name would be lost.
        return False
    if entry.findings.reader_version == READ_BY_LLM and not _keeps_labels(drafts[0], entry):
        return False
    kept = content_terms(" ".join([*(draft.text for draft in drafts), *entry.findings.dates]))
    return content_terms(entry.text) <= kept and all(
        d.trace.fades <= entry.trace.fades for d in drafts
    )
