"""Discord's own data package, and the JSON or CSV of DiscordChatExporter."""

import re
from collections.abc import Iterator
from datetime import UTC
from functools import partial
from pathlib import PurePath
from typing import Any

from fadewell.records import Turn
from fadewell.transfer.decoding import FilePlace, TextFile, unfenced
from fadewell.transfer.formats import fields
from fadewell.transfer.formats.content import Content, Format, Glance, ImportSource
from fadewell.transfer.formats.json_values import numbered, records
from fadewell.transfer.formats.moments import settle_order, to_moment
from fadewell.transfer.formats.tables import has_columns, table_items

_SPOKEN = ("default", "reply", "0", "19", "20", "23")  # The last two answer an app's commands.
# CSV does not say which lines are the app's own.
_SERVICE_LINE = re.compile(
    r"(?:Pinned a message|Joined the server|Left the group|Started a (?:thread|call that .*)"
    r"|(?:Added|Removed) .* (?:to|from) the group|Changed the channel icon)\."
    r"|Changed the channel name(?:\.|: .*)"
)
_JSON_START = re.compile(r"\s*(?:\{|\[\s*[{\]])")
_EMOJI = re.compile(r"<a?(:\w+:)\d+>")
_MENTION = re.compile(r"<([@#])[!&]?(\d+)>")  # The package does not say whose id it is.
_CHANNEL_IN_NAME = re.compile(r"\[(\d+)\]")


def recognises(glance: Glance) -> bool:
    if glance.keys:
        return glance.has("guild", "channel", "messages") or glance.has("Timestamp", "Contents")
    return has_columns(glance.head, "authorid", "author", "date", "content") or has_columns(
        glance.head, "id", "timestamp", "contents", "attachments"
    )


def read(file: TextFile, source: ImportSource) -> Iterator[Content]:
    content = Content()
    if not _JSON_START.match(unfenced(file.head())):
        rows, content.warnings = table_items(file)
        _add_rows(content, file, [(row.place, row.fields) for row in rows], source)
    elif (found := list(records(file))) and _is_channel(found[0][1]):
        for place, export in found:
            _add_channel(content, place, export, source)
    else:
        _add_rows(content, file, found, source)
    yield content


def _is_channel(record: object) -> bool:
    return isinstance(record, dict) and "messages" in record


def _add_channel(content: Content, place: FilePlace, export: Any, source: ImportSource) -> None:
    with content.skipping_damage(place):
        channel, messages = export["channel"], numbered(place, export["messages"])
        name = f"discord-{channel.get('id') or channel['name']}"
        content.add_chat(name, messages, partial(_exported_turn, channel.get("name"), source))


def _exported_turn(channel: object, source: ImportSource, message: Any) -> Turn | None:
    if fields.plain(str(message.get("type", "default"))) not in _SPOKEN:
        return None
    author = message["author"]
    name = author.get("nickname") or author["name"]
    speaker, role = source.people.identify(author.get("id"), name, author.get("name"))
    text = message.get("content")
    if not text and author.get("isBot"):  # A person's embeds are only the previews of links.
        embeds = message.get("embeds") or []
        text = [embed.get(key) for embed in embeds for key in ("title", "description")]
    at = source.moment(message["timestamp"])
    return Turn(speaker, _shown(text), at, role=role, metadata=fields.titled(channel))


def _add_rows(
    content: Content, file: TextFile, found: list[tuple[FilePlace, Any]], source: ImportSource
) -> None:
    """Rows are either the package's or DiscordChatExporter's. Only the latter name an author."""
    rows = [(place, _plain_keys(row)) for place, row in found]
    dates = ((place, row.get("timestamp", row.get("date"))) for place, row in rows)
    order = settle_order(dates, source.date_order)
    channel = _beside(file.path.parent, "channel.json", source)
    account = _beside(file.path.parent.parent.parent, "account/user.json", source)
    owner = [account[key] for key in ("global_name", "username") if account.get(key)]
    title = fields.titled(channel.get("name"))

    def to_turn(row: dict[str, Any]) -> Turn | None:
        if "author" in row:
            return _csv_turn(row, order, source)
        speaker, role = source.people.identify(None, *owner or [source.people.me or "Account"])
        at = to_moment(row["timestamp"], order, UTC)
        return Turn(speaker, _shown(row["contents"]), at, role=role, metadata=title)

    content.add_chat(f"discord-{channel.get('id') or _channel_id(file.path)}", rows, to_turn)
    content.chats[-1].sort_by_time()  # The package has the newest first.


def _csv_turn(row: dict[str, Any], order: str, source: ImportSource) -> Turn | None:
    """People are told apart by name, since a spreadsheet rounds long ids until they are alike."""
    if _SERVICE_LINE.fullmatch(text := _shown(row["content"])):
        return None
    aliases = row["author"].partition("#")[0], row.get("authorid")
    speaker, role = source.people.identify(None, row["author"], *aliases)
    return Turn(speaker, text, to_moment(row["date"], order, None), role=role)


def _plain_keys(row: object) -> dict[str, Any]:
    return {fields.plain(key): cell for key, cell in row.items()} if isinstance(row, dict) else {}


def _beside(folder: PurePath, name: str, source: ImportSource) -> dict[str, Any]:
    """Newer packages write their folders with a capital."""
    file = source.files.get(folder / name) or source.files.get(folder / name.capitalize())
    if file not in source.cache:
        found = next(records(file), (1, None))[1] if file else None
        source.cache[file] = found if isinstance(found, dict) else {}
    record: dict[str, Any] = source.cache[file]
    return record


def _channel_id(path: PurePath) -> str:
    if path.stem == "messages":
        return path.parent.name.removeprefix("c")
    return found[1] if (found := _CHANNEL_IN_NAME.search(path.stem)) else path.stem


def _shown(text: object) -> str:
    return _MENTION.sub(r"\1\2", _EMOJI.sub(r"\1", fields.to_text(text)))


FORMAT = Format("discord", read, recognises, layout=r"[^/]+/c?\d+/messages\.(?:json|csv)")
