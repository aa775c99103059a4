"""Forking a conversation, at the cost of its shorter part.

Near the end, the fork goes on in the conversation itself. The branch that was left becomes one that
has only its `own_from` on, and names the `base` that has the rest. Only if the user returns to it
does it get a copy of that.
"""

from fadewell.storage.tables.prompts import Prompts, Shown

_COLUMNS = {
    "exchanges": "position, mark, asked, reply, given, block, outcome",
    "shown": ", ".join(Shown._fields),
}


def fork(prompts: Prompts, thread: int, source: int, position: int) -> int:
    """A conversation that has the source's exchanges up to the one at `position`, and no more."""
    db, other = prompts._db, prompts.start(thread, but=source)
    [(last,)] = db.run("SELECT max(position) FROM exchanges WHERE conversation = ?", source)
    if last - position > position:
        _copy(prompts, source, other, 0, position + 1)
        return other
    _copy(prompts, source, other, position, last + 1)
    for table in _COLUMNS:
        db.run(f"DELETE FROM {table} WHERE conversation = ? AND position > ?", source, position)
    db.run(
        "UPDATE conversations SET base = ? WHERE base = ? AND own_from > ?", other, source, position
    )
    db.run(
        "UPDATE conversations SET base = ?, own_from = ?, (recency, used_at, layout) = "
        "(SELECT recency, used_at, layout FROM conversations WHERE seq = ?) WHERE seq = ?",
        source,
        position,
        source,
        other,
    )
    if (prompts.unsettled_from(source) or 0) > position:
        prompts.settle(source)
    return source


def make_whole(prompts: Prompts, conversation: int) -> bool:
    """Give a branch its start back. Says whether that is as the branch last sent it."""
    sql = "SELECT base, own_from, base_is_edited FROM conversations WHERE seq = ?"
    [(base, stop, is_edited)] = prompts._db.run(sql, conversation)
    while base is not None:
        [(next_base, start, was_edited)] = prompts._db.run(sql, base)
        _copy(prompts, base, conversation, start, stop)
        base, stop, is_edited = next_base, min(start, stop), is_edited or was_edited
    prompts._db.run(
        "UPDATE conversations SET base = NULL, own_from = 0, base_is_edited = 0 WHERE seq = ?",
        conversation,
    )
    if is_edited:
        note_edited(prompts, conversation)
    return not is_edited


def note_edited(prompts: Prompts, conversation: int) -> None:
    """Its earlier prompts have changed, and so has the start of each branch that relies on it."""
    prompts._db.run("UPDATE conversations SET base_is_edited = 1 WHERE base = ?", conversation)


def _copy(prompts: Prompts, source: int, target: int, start: int, stop: int) -> None:
    if (position := prompts.unsettled_from(source)) is not None and position < stop:
        prompts.unsettle(target, position)
    for table, columns in _COLUMNS.items():
        prompts._db.run(
            f"INSERT INTO {table} (conversation, {columns}) SELECT ?, {columns} FROM {table} "
            "WHERE conversation = ? AND position >= ? AND position < ?",
            target,
            source,
            start,
            stop,
        )
