"""From a turn or a fact to its profile entries: whose words it holds, and what they tell."""

import re
from collections.abc import Iterator, Sequence
from functools import partial

from fadewell.calls.operation import Operation
from fadewell.models.embedding.base import Vectors
from fadewell.reading.authorship import Borrowed, borrowed_spans, ends_in_play, own_text
from fadewell.reading.authorship_cues import ENDS_PLAY
from fadewell.reading.grammar import Statement
from fadewell.reading.profile.judging import by_label
from fadewell.reading.profile.selection import Choice, Embed, Selector
from fadewell.reading.profile.topics import ESSENTIAL, INSTRUCTION
from fadewell.reading.profile.voice import Voice, ends_of
from fadewell.records import Kind, MemoryType, State
from fadewell.storage.columns import with_columns
from fadewell.storage.row import Row
from fadewell.text.chunks import chunk_spans
from fadewell.text.speakers import ASSISTANT, USER, is_tool
from fadewell.text.terms import fold
from fadewell.writing.drafts import new_id, told_end

_LOOK_BACK = 4  # Turns.
_PAUSE_THAT_ENDS_PLAY = 6 * 3_600
_SIGN_OF_ESSENTIAL = 0.15
_MOST_ENTRIES = 12
_FIRST_PERSON = re.compile(r"\b(?:I|[Mm]y)\b")
_UNSURE_KINDS = (Kind.ASSUMPTION, Kind.FAILURE)


def with_entries(op: Operation, rows: Sequence[Row], embed: Embed) -> list[tuple[Row, list[Row]]]:
    """Each row with its borrowed spans and its end date, and drafts of its entries."""
    threads = _turns_before(op, rows)
    said = [*rows, *(row for turns in threads.values() for row in turns)]
    assisted = {row.thread for row in said if row.speaker.id == ASSISTANT}
    tellers = [row for row in rows if _may_have_entries(op, row)]
    others = [row for row in tellers if not _is_users(row) and row.thread not in assisted]
    passed_over = _without_essentials(op, others, embed)
    selectors = {r.id: _selector(op, r, embed) for r in tellers if r.id not in passed_over}
    _embed_together(rows, selectors, embed)
    found = []
    for row in rows:
        before = threads.setdefault(row.thread, [])
        previous = _previous(row, before[-_LOOK_BACK:])
        if _is_by_a_person(row):
            row = _with_borrowed(row, previous, before)
        choices: list[Choice] = []
        if row.id in selectors:
            set_up = partial(_set_up, op, row, previous, embed)
            choices, borrowed = selectors[row.id].select(row.text, _borrowed(row), set_up)
            row = with_columns(row, borrowed=borrowed) if row.is_turn else row
        elif row.is_entry:
            row = _with_topic(op, row, embed)
        if row.expires_at is None and (row.is_fact or row.is_entry or _is_by_a_person(row)):
            row = with_columns(row, expires_at=told_end(row))
        before.append(row)
        found.append((row, choices))
    return [(row, list(_drafts(row, chosen, row.thread in assisted))) for row, chosen in found]


def statements_in(entry: Row, statements: Sequence[Statement]) -> list[Statement]:
    """Those of its source's statements that an entry makes. One may borrow its first word."""
    words = set(re.findall(r"\w+", entry.text))
    return [each for each in statements if words.issuperset(_telling_words(each.text))]


def _telling_words(text: str) -> list[str]:
    words = re.findall(r"\w+", text)
    return words[1:] or words


def _is_by_a_person(row: Row) -> bool:
    return (
        row.is_turn
        and row.speaker.id != ASSISTANT
        and not is_tool(row.speaker.name, row.speaker.role)
    )


def _is_users(row: Row) -> bool:
    """Whether it may be the user's. `Entries.own` has the last word, on reading."""
    return row.speaker.id == USER or row.speaker.role == "user"


def _may_have_entries(op: Operation, row: Row) -> bool:
    tells = _is_by_a_person(row) or (row.is_fact and row.trace.kind not in _UNSURE_KINDS)
    tells = tells and not _is_about_another(op, row)
    return tells and op.config.writing.profile and op.parts.encoder.can_read(row.text)


def _is_about_another(op: Operation, row: Row) -> bool:
    """An imported note opens with its file's name, and "Mara: Is vegan" is not about the user."""
    title = row.metadata.get("note")
    if not row.is_fact or not isinstance(title, str) or fold(title) == fold(op.name.user_id):
        return False
    has_subject = row.text.startswith(title) or row.text.partition(":")[0] in title
    return has_subject and not _FIRST_PERSON.search(row.text)


def _borrowed(row: Row) -> Sequence[Borrowed]:
    """A fact is shown as its caller wrote it, so its spans are not stored."""
    return row.findings.borrowed if row.is_turn else borrowed_spans(row.text)


def _selector(op: Operation, row: Row, embed: Embed) -> Selector:
    name = op.name.user_id if row.is_fact else None
    voices = op.parts.classifiers["voice"] if row.is_turn else None
    return Selector(op.parts.classifiers["profile"], embed, _is_users(row), name, voices)


def _without_essentials(op: Operation, rows: Sequence[Row], embed: Embed) -> set[str]:
    """The ids of other people's short turns that, as a whole, show no sign of an essential.

    Only their essentials are kept, so this spares embedding each sentence of their small talk.
    """
    short = [row for row in rows if len(chunk_spans(row.text)) == 1]
    if not (texts := [row.text for row in short]):
        return set()
    chances = by_label(op.parts.classifiers["profile"], embed(texts), texts)
    signs = (sum(each[topic] for topic in ESSENTIAL) for each in chances)
    return {row.id for row, sign in zip(short, signs, strict=True) if sign < _SIGN_OF_ESSENTIAL}


def _embed_together(rows: Sequence[Row], selectors: dict[str, Selector], embed: Embed) -> None:
    """One call for a whole batch, since a hosted embedder is slow to answer. `embed` remembers."""
    if len(selectors) > 1:
        owns = {r.id: own_text(r.text, borrowed_spans(r.text)) for r in rows if r.id in selectors}
        parts = [text for id, own in owns.items() for text in selectors[id].texts_in(own).values()]
        embed([*parts, *(end for row in rows if row.id in selectors for end in ends_of(row.text))])


def _turns_before(op: Operation, rows: Sequence[Row]) -> dict[str | None, list[Row]]:
    """For each thread, the stored turns that lead up to its first row here."""
    firsts = {row.thread: row for row in reversed(rows) if row.thread is not None}
    spoken_in = {row.thread for row in rows if _is_by_a_person(row)}
    if not spoken_in:
        return {}
    with op.read() as tables:
        return {
            each: tables.entries.turns_before(firsts[each or ""], _LOOK_BACK) for each in spoken_in
        }


def _previous(row: Row, before: list[Row]) -> Row | None:
    """The same speaker's last turn, unless the thread has rested since."""
    recent = (each for each in reversed(before) if row.at - each.at < _PAUSE_THAT_ENDS_PLAY)
    return next((each for each in recent if each.speaker.id == row.speaker.id), None)


def _with_borrowed(row: Row, previous: Row | None, before: list[Row]) -> Row:
    if previous is None:
        return with_columns(row, borrowed=borrowed_spans(row.text))
    spans = previous.findings.borrowed or borrowed_spans(previous.text)  # It may not be read yet.
    playing = ends_in_play(previous.text, spans)
    reply = before[-1].text if before[-1].speaker.id == ASSISTANT else ""
    return with_columns(
        row, borrowed=borrowed_spans(row.text, previous.text, reply, playing=playing)
    )


def _set_up(op: Operation, row: Row, previous: Row | None, embed: Embed) -> float:
    """The chance that the previous turn began a game or an exercise that is still going on."""
    if previous is None or not op.parts.encoder.can_read(previous.text):
        return 0
    if ENDS_PLAY.search(previous.text) or ENDS_PLAY.search(row.text):
        return 0
    opening = ends_of(previous.text)[:1]
    vectors = _stored_opening(op, previous)
    if vectors is None:
        vectors = embed(opening)
    return Voice.of(op.parts.classifiers["voice"], vectors, opening).sets_up


def _stored_opening(op: Operation, row: Row) -> Vectors | None:
    """The vector of its first chunk. A turn of the batch under way has none yet."""
    if not row.seq:
        return None
    with op.read() as tables:
        _, vectors = tables.passages.first_vectors([row.seq])
    return vectors if len(vectors) else None


def _with_topic(op: Operation, entry: Row, embed: Embed) -> Row:
    """An entry that was edited, or made by an earlier release. It never starts to fade here."""
    _, _, topic, tells_change, is_essential = _selector(op, entry, embed).topic_of(entry.text)
    fades = int(entry.trace.fades and not is_essential)
    return with_columns(entry, topic=topic, tells_change=int(tells_change), fades=fades)


def _drafts(source: Row, choices: list[Choice], is_assisted: bool) -> Iterator[Row]:
    """Someone who talks with the assistant has the role of its user, whatever their name."""
    role = source.speaker.role or ("user" if is_assisted and source.speaker.id != USER else None)
    for start, stop, topic, tells_change, is_essential in choices[:_MOST_ENTRIES]:
        entry = with_columns(
            source,
            id=new_id(),
            seq=0,
            type=MemoryType.PROFILE,
            text=source.text[start:stop],
            kind=Kind.FACT.value,
            pinned=0,
            fades=int(source.trace.fades and not is_essential),
            tags=["profile"],
            metadata={},
            role=role,
            thread=None,
            source_id=None,
            turn_number=None,
            fingerprint=None,
            derived_from=source.id,
            state=State.ACTIVE.value,
            borrowed=(),
            topic=topic,
            tells_change=int(tells_change),
            successor=None,
            reason=None,
            outdated=(),
            condenser=None,
            summary=None,
            essence=None,
        )
        if _is_users(entry) or (is_essential and topic != INSTRUCTION):
            was_given = source.expires_at != told_end(source)
            yield with_columns(
                entry, expires_at=source.expires_at if was_given else told_end(entry)
            )
