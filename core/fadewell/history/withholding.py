"""Keeping some words of a memory from being told, while the rest of it stays.

The words are blank in `Row.text`, so nothing that reads or searches a memory can pass them on.
"""

from collections.abc import Sequence

from fadewell.history.changes import links_found_in, withdraw
from fadewell.history.following import moved_span
from fadewell.history.links import ABANDONED, ALONG, FORGOTTEN, unlink
from fadewell.history.removal import delete, remove, with_derived, with_wordings
from fadewell.history.standing import settle
from fadewell.records import State
from fadewell.storage.ledger import Tables
from fadewell.storage.row import EDITED, UNREAD, Gist, Row
from fadewell.storage.tables.links import Effect, LinkRow, MadeBy
from fadewell.storage.task_names import ANALYSE
from fadewell.text.clauses import with_joints
from fadewell.text.spans import Span, blank, has_words
from fadewell.text.speakers import ASSISTANT


def withholding(reason: str, at: float, made_by: MadeBy = MadeBy.PERSON) -> LinkRow:
    return LinkRow(Effect.WITHHOLDS, made_by, reason, at)


def withhold(
    tables: Tables, seq: int, spans: Sequence[Span], link: LinkRow, *, erase: bool = False
) -> None:
    """It reaches the memory's earlier wordings too. With `erase`, the words leave the disk."""
    # It may have gone along with another memory just now.
    for row in tables.memories.with_seqs([seq]) if spans else ():
        versions = with_wordings(tables, [row])
        if erase and not has_words(blank(row.full_text, with_joints(row.text, spans))):
            remove(tables, versions)
            drop_questions(tables, [row])
            return
        for version in versions:
            same = (moved_span(row.full_text, version.full_text, span) for span in spans)
            if found := with_joints(
                version.text, spans if version is row else [*filter(None, same)]
            ):
                tables.links.insert(link.on(version.seq, span) for span in found)
                settle(tables, [version.seq])
                _drop_what_tells(tables, stored := tables.memories.get(version.id), found)
                if erase:
                    _erase_words(tables, stored, found)


def erase_withheld(tables: Tables, links: Sequence[LinkRow]) -> None:
    """The words that these links withhold leave the disk, and a memory with no others goes."""
    for target in dict.fromkeys(link.target for link in links):
        own = [link for link in links if link.target == target]
        for row in tables.memories.with_seqs([target]):
            tables.links.delete(own)
            tables.links.insert(link._replace(reason=FORGOTTEN) for link in own)
            if not has_words(_erase_words(tables, row, [link.span for link in own])):
                delete(tables, with_derived(tables, [row]))


def restorable(tables: Tables, rows: Sequence[Row]) -> list[LinkRow]:
    """The links that withhold words which are still there, in these or their earlier wordings."""
    texts = {row.seq: row.full_text for row in with_wordings(tables, rows)}
    links = (each for each in tables.links.onto(texts) if each.effect == Effect.WITHHOLDS)
    return [each for each in links if texts[each.target][slice(*each.span)].strip()]


def release(tables: Tables, links: list[LinkRow]) -> None:
    """Undo these links. The words are read again, and make their entries again.

    A request to forget that is released is not acted on a second time.
    """
    restored = (each for each in links if each.reason == ALONG)
    tables.links.insert(each._replace(effect=Effect.RESTORES) for each in restored)
    unlink(tables, links)
    for row in tables.memories.with_seqs({each.target for each in links}):
        tables.prompts.note_reworded(row.seq)
        read_again(tables, row)


def read_again(tables: Tables, row: Row) -> None:
    """Queue a memory's analysis. Every read of its scope waits for that."""
    tables.memories.update(row, reader_version=UNREAD)
    tables.jobs.add(ANALYSE, row.id)


def drop_questions(tables: Tables, replies: Sequence[Row]) -> None:
    """These replies have lost words, so the answers that quote their questions are checked."""
    numbers = [e.turn_number for e in replies if e.turn_number and e.speaker.id == ASSISTANT]
    for answer in tables.memories.turns_after(numbers) if numbers else ():
        check_question(tables, answer)


def check_question(tables: Tables, answer: Row) -> None:
    """A turn is read again without its question, if the reply before it has that no longer."""
    rows = with_wordings(tables, with_derived(tables, [answer]))
    reply = " ".join(e.readable(e.text) for e in tables.memories.turns_before(answer, 1))
    for row in rows:
        if row.findings.question and row.findings.question not in reply:
            tables.passages.delete([row.seq])
            tables.prompts.note_reworded(row.seq)
            read_again(tables, tables.memories.update(row, question=None))


def _erase_words(tables: Tables, row: Row, spans: list[Span]) -> str:
    """Returns the full text that is left."""
    rest = blank(row.full_text, spans)
    erased = [each._replace(words=rest[slice(*each.span)]) for each in row.standing.withheld]
    tables.memories.update(row, withheld=erased)
    tables.memories.deleted += 1  # The words may linger in the ledger's files.
    return rest


def _drop_what_tells(tables: Tables, row: Row, spans: list[Span]) -> None:
    """Delete all that was made from the words, but for an entry that a person has reworded."""
    statements = tables.statements.of([row.seq])
    tables.statements.delete([each for each in statements if row.standing.withholds(each.span)])
    claims = [each for each in tables.memories.derived_from([row.id]) if not each.edited]
    remove(tables, [claim for claim in claims if any(map(claim.rests_on, spans))])
    tables.passages.delete([row.seq])
    tables.edges.drop_mentions(row.seq)
    drop_questions(tables, [row])
    tables.memories.update(row, dates={}, **Gist()._asdict())
    tables.prompts.note_reworded(row.seq)
    tables.memories.deleted += 1  # Its old words may linger in the ledger's files.
    if row.state == State.WITHHELD:
        links = tables.links.made_from([row.id])
        withdraw(tables, [each for each in links if each.reason not in (ABANDONED, EDITED)])
    else:
        withdraw(tables, [e for e in links_found_in(tables, [row.id]) if e.effect == Effect.ENDS])
        read_again(tables, row)
