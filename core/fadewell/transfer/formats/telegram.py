"""Telegram Desktop's result.json, for one chat or for the whole account."""

import textwrap
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone
from functools import partial
from typing import Any

from fadewell.errors import InvalidInputError
from fadewell.records import Turn
from fadewell.transfer.decoding import FilePlace, TextFile
from fadewell.transfer.formats import fields
from fadewell.transfer.formats.content import (
    Content,
    Format,
    Glance,
    ImportSource,
    turn_id,
    turn_key,
)
from fadewell.transfer.formats.json_values import numbered, opening_keys, records
from fadewell.transfer.formats.moments import lone_moment
from fadewell.transfer.formats.telegram_blocks import block_text, links_in

_ACCOUNT_KEYS = frozenset(
    {"personal_information", "contacts.list", "chats.list", "left_chats.list"}
)
_MESSAGE_KEYS = frozenset(
    {"messages.from_id", "messages.actor_id", "messages.text_entities", "messages.date_unixtime"}
)


def recognises(glance: Glance) -> bool:
    return (
        bool(glance.keys & _MESSAGE_KEYS)
        or glance.has("type", "messages.type", "messages.from", "messages.date")
        or glance.has("chats.list.messages")
        or (glance.has("about") and bool(glance.keys & _ACCOUNT_KEYS))
    )


def read(file: TextFile, source: ImportSource) -> Iterator[Content]:
    is_account = opening_keys(file.head(10_000)) & {"about", *_ACCOUNT_KEYS}
    for inside in ("chats.list", "left_chats.list") if is_account else ("",):
        for place, chat in records(file, inside):
            content = Content()
            with content.skipping_damage(place):
                name = f"telegram-{chat.get('id') or chat.get('name')}"
                to_turn = partial(_turn, chat.get("name"), source)
                content.add_chat(name, messages := numbered(place, chat["messages"]), to_turn)
                if not is_account:
                    content.chats[0].earlier = dict(_as_plain_log(chat, messages))
            yield content


def _as_plain_log(
    chat: Any, messages: list[tuple[FilePlace, Any]]
) -> Iterator[tuple[FilePlace, tuple[str, str]]]:
    """Stores of format 1 took such a file for a plain chat log, and named its turns so."""
    thread, seen = str(chat.get("id") or chat.get("name")), Counter[str]()
    for place, message in messages:
        with suppress(InvalidInputError, KeyError, TypeError):
            at, text = lone_moment(message["date"], None), fields.to_text(message["text"])
            yield place, (thread, turn_id(turn_key(str(message["from"]).strip(), text, at), seen))


def _turn(title: object, source: ImportSource, message: Any) -> Turn | None:
    if fields.plain(message.get("type", "message")) != "message":
        return None
    if "forwarded_from" in message:  # These are not the sender's words.
        name = f"{message['forwarded_from'] or 'Someone'} (forwarded)"
        speaker, role = source.people.identify(None, name)
    else:
        name = message.get("from") or "Deleted account"
        speaker, role = source.people.identify(message.get("from_id"), name)
    pieces = _pieces(message)
    rich = message.get("rich_message")
    text = fields.to_text(block_text(rich) or "".join(map(_as_shown, pieces)))
    links = list(dict.fromkeys(links_in([pieces, rich])))
    metadata = fields.titled(title) | ({"links": links} if links else {})
    return Turn(speaker, text, _moment(message, source), role=role, metadata=metadata)


def _pieces(message: Any) -> list[Any]:
    """Formatted text is a list of strings and objects such as {"type": "bold", "text": "not"}."""
    text = message.get("text") or message.get("text_entities") or ""
    pieces = text if isinstance(text, list) else [text]
    return [piece if isinstance(piece, dict) else {"text": piece} for piece in pieces]


def _as_shown(piece: Any) -> str:
    """A quotation is marked as in Markdown, so that it is not taken for the sender's own words."""
    text = "" if piece["text"] is None else str(piece["text"])
    if piece.get("type") == "blockquote":
        return "\n" + textwrap.indent(text, "> ") + "\n"
    return text


def _moment(message: Any, source: ImportSource) -> datetime | None:
    """`date` is the exporter's local time, and `date_unixtime` shows how far that is from UTC."""
    exact = source.moment(message.get("date_unixtime"), UTC)
    if exact is None:
        return source.moment(message.get("date"))
    with suppress(KeyError, TypeError, ValueError):
        offset = datetime.fromisoformat(message["date"]).replace(tzinfo=UTC) - exact
        if not offset % timedelta(minutes=15):
            return exact.astimezone(timezone(offset))
    return exact


FORMAT = Format("telegram", read, recognises, layout=r"result\.json")
