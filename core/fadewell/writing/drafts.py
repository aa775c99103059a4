"""Checked input, as rows that are not yet stored."""

import secrets
from collections.abc import Sequence
from datetime import date, datetime, time, timedelta

from fadewell.calls import checks
from fadewell.calls.operation import Operation
from fadewell.errors import InvalidInputError
from fadewell.fading.traces import Trace
from fadewell.records import Kind, MemoryType, Note, Turn
from fadewell.runtime.zones import offset_of
from fadewell.storage.columns import with_columns
from fadewell.storage.row import Row, Via
from fadewell.text.digest import digest
from fadewell.text.envelope import strip_blocks
from fadewell.text.inlined import without_files
from fadewell.text.secrets import mask_in_conversation, mask_secrets
from fadewell.text.wording import wording
from fadewell.writing.speakers import speaker_of

_UNSTORED_ROLES = frozenset({"system", "developer"})


def new_id() -> str:
    """Twelve digits cost four tokens in a recall key; as many random bits in letters cost more."""
    return f"m{secrets.randbelow(10**12):012}"


def draft_note(op: Operation, note: Note) -> Row:
    text = checks.text(note.text)
    key = None if note.key is None else checks.name(note.key, "key", checks.MAX_KEY_CHARS)
    if key is None and not (text := strip_blocks(text)):
        raise InvalidInputError("The text is only a block of recalled memories. Pass new text.")
    row = _draft(op, text := masked(op, text) if op.via is Via.TOOL else text, note)
    return with_columns(
        row,
        expires_at=_expiry(note.expires, row),
        type=MemoryType.FACT if key is None else MemoryType.DOCUMENT,
        kind=checks.choice(note.kind, Kind, "kind"),
        pinned=checks.flag(note.pinned, "pinned"),
        fades=checks.flag(note.fades, "fades"),
        source_id=key,
        fingerprint=wording(text) if key is None else digest("key", key),
    )


def draft_turn(op: Operation, turn: Turn, thread: str) -> Row | None:
    """None for what is not part of a conversation: system prompts, and our own blocks."""
    speaker = checks.name(turn.speaker, "speaker")
    role = None if turn.role is None else checks.name(turn.role, "role")
    text = strip_blocks(without_files(checks.text(turn.text)))
    if not text or (role or speaker).lower() in _UNSTORED_ROLES:
        return None
    return _draft(op, masked(op, text), turn)._replace(
        speaker=speaker_of(speaker, role, op.name.user_id),
        thread=thread,
        source_id=None if turn.id is None else checks.name(turn.id, "A turn's id"),
    )


def masked(op: Operation, text: str) -> str:
    return mask_secrets(text) if op.config.writing.mask_secrets else text


def masked_after(op: Operation, row: Row, before: Sequence[Row | Turn]) -> Row:
    """A drafted turn, less the secrets that only the turns before it give away."""
    if not (before and op.config.writing.mask_secrets):
        return row
    *_, before_last, last = "", *(turn.text for turn in before[-2:])
    return row._replace(text=mask_in_conversation(row.text, last, before_last))


def _draft(op: Operation, text: str, given: Note | Turn) -> Row:
    at = op.moment if given.at is None else op.calendar.local(checks.moment(given.at, "at"))
    return Row(
        id=new_id(),
        type=MemoryType.TURN,
        text=text,
        trace=Trace(
            Kind.EPISODE.value,
            checks.priority(given.priority),
            pinned=0,
            fades=1,
            stability=1.0,
            reinforced_at=op.now,
        ),
        at=at.timestamp(),
        utc_offset=offset_of(at),
        created_at=op.now,
        valid_from=at.timestamp(),
        via=op.via and op.via.value,
        tags=checks.tags(given.tags),
        metadata=checks.metadata(given.metadata),
    )


def _expiry(expires: object, row: Row) -> float | None:
    if expires is None:
        return None
    if isinstance(expires, date) and not isinstance(expires, datetime):
        last_day = checks.moment(datetime.combine(expires, time(), row.moment.tzinfo), "expires")
        return (last_day + timedelta(days=1)).timestamp()
    return checks.moment(expires, "expires").timestamp()
