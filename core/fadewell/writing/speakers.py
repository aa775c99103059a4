"""Who the user is. It is decided here, at the write, and kept as `Speaker.is_user`."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from fadewell.storage.ledger import Tables
from fadewell.storage.row import Row, Speaker
from fadewell.text.speakers import ASSISTANT, USER, calling_words, speaker_id_of

_NEARBY = 20  # Turns.


def is_user(speaker: Speaker, nearby: Iterable[Speaker]) -> bool:
    """Applications may name their user: that is whoever talks alone with the assistant."""
    if not speaker.is_person or speaker.id == USER:
        return speaker.is_person
    others = [each for each in nearby if each.id != speaker.id]
    is_assisted = speaker.role is None and any(each.id == ASSISTANT for each in others)
    has_role = (speaker.role or "").lower() == "user"
    return (has_role or is_assisted) and not any(each.is_person for each in others)


def speaker_of(name: str, role: str | None, user_id: str) -> Speaker:
    speaker = Speaker(name, role, speaker_id_of(name, role, user_id))
    return speaker._replace(is_user=int(is_user(speaker, ())))


def among_others(rows: Sequence[Row], before: Sequence[Row]) -> list[Row]:
    """New turns, each with its speaker judged by the turns that it came with."""
    said = [*before, *rows]
    judged = []
    for place, row in enumerate(rows, start=len(before)):
        if row.is_turn and not row.seq:
            around = said[max(0, place - _NEARBY) : place + _NEARBY + 1]
            verdict = is_user(row.speaker, (e.speaker for e in around if e.thread == row.thread))
            row = row._replace(speaker=row.speaker._replace(is_user=int(verdict)))
        judged.append(row)
    return judged


def note_speaker(tables: Tables, row: Row) -> None:
    """A stored turn makes its speaker's name known, and may show whose the turns near it are."""
    if row.speaker.name is None or row.turn_number is None:
        return
    tables.threads.add_speaker(calling_words(row.speaker.name), row.speaker.id)
    own = row.turn_number
    speakers = tables.memories.speakers_between(own - 2 * _NEARBY, own + 2 * _NEARBY)
    places = defaultdict(list)
    for number, speaker in speakers.items():
        places[speaker].append(number)
    for number, speaker in speakers.items():
        nearby = (s for s, at in places.items() if any(abs(n - number) <= _NEARBY for n in at))
        if abs(number - own) <= _NEARBY and is_user(speaker, nearby) != speaker.is_user:
            turns = tables.memories.with_seqs(tables.threads.memories_in([number]))
            for each in turns + tables.memories.derived_from(turn.id for turn in turns):
                if not each.is_extracted:
                    tables.memories.update(each, is_user=1 - speaker.is_user)
