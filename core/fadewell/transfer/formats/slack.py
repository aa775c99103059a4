"""Slack's export: a folder for each channel with a file for each day, and users.json."""

import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from fadewell.records import Turn
from fadewell.transfer.decoding import TextFile
from fadewell.transfer.formats.content import Content, Format, Glance, ImportSource
from fadewell.transfer.formats.json_values import records

_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_SPOKEN = (None, "me_message", "bot_message", "file_share", "thread_broadcast", "reply_broadcast")
_MARKUP = re.compile(r"<([@#!]?)([^<>|\s]+)(?:\|([^<>]*))?>")


def recognises(glance: Glance) -> bool:
    for within in ("", "messages."):
        if glance.has(within + "ts") and not glance.has(within + "role"):
            senders = {within + key for key in ("user", "bot_id", "subtype")}
            is_marked = glance.has(within + "type") or _DAY.fullmatch(glance.path.stem)
            return bool(is_marked and glance.keys & senders)
    return False


def read(file: TextFile, source: ImportSource) -> Iterator[Content]:
    content, users = Content(), _users(file, source)
    messages = list(records(file))
    if len(messages) == 1:  # Perhaps a page of the API, which has the newest first.
        messages = list(records(file, "messages")) or messages
    channel = file.path.parent.name if _DAY.match(file.path.stem) else file.path.stem
    content.add_chat(f"slack-{channel}", messages, partial(_turn, users, source))
    content.chats[0].sort_by_time()
    if not users and content.chats[0].turns and not source.cache.get("warned"):
        source.cache["warned"] = True
        content.warnings.append("With no users.json, speakers go by ids. Import the whole export.")
    yield content


def _users(file: TextFile, source: ImportSource) -> dict[str, Any]:
    """The workspace's members by id. They are listed beside the channels' folders."""
    root = file.path.parent.parent
    if root not in source.cache:
        lists = (source.files.get(root / name) for name in ("org_users.json", "users.json"))
        members = (member for each in lists if each for _, member in records(each))
        source.cache[root] = {str(m["id"]): m for m in members if isinstance(m, dict) and "id" in m}
    users: dict[str, Any] = source.cache[root]
    return users


def _turn(users: dict[str, Any], source: ImportSource, message: Any) -> Turn | None:
    if message.get("type", "message") != "message" or message.get("subtype") not in _SPOKEN:
        return None
    id = message.get("user") or message.get("username") or message["bot_id"]
    if message.get("user_profile"):
        users.setdefault(id, {"profile": message["user_profile"]})
    names = _names(users.get(id) or message.get("bot_profile") or {})
    speaker, role = source.people.identify(id, *names or [id])
    text = message.get("text") or _unprinted_text(message)
    text = _MARKUP.sub(partial(_as_shown, users), text)
    for escaped, plain in (("&lt;", "<"), ("&gt;", ">"), ("&amp;", "&")):
        text = text.replace(escaped, plain)
    metadata = {"thread_ts": str(message["thread_ts"])} if message.get("thread_ts") else {}
    at = source.moment(message["ts"])
    return Turn(speaker, text.strip(), at, role=role, metadata=metadata)


def _names(user: Any) -> list[str]:
    """All that a member goes by, the fullest name first."""
    keys = ("real_name", "display_name", "name")
    return [own[key] for key in keys for own in (user.get("profile") or {}, user) if own.get(key)]


def _unprinted_text(message: Any) -> str:
    """Apps write in blocks and attachments. A person's attachment quotes someone else."""
    parts = [_block_text(block) for block in message.get("blocks") or []]
    if message.get("bot_id"):
        attached = message.get("attachments") or []
        parts += [each.get("text") or each.get("fallback") for each in attached]
    return "\n".join(filter(None, parts))


def _block_text(block: Any) -> str:
    if block.get("type") == "user":
        return f"<@{block['user_id']}>"
    if "elements" in block:
        joint = "" if block.get("type") == "rich_text_section" else "\n"
        return joint.join(map(_block_text, block["elements"]))
    text = block.get("text") or block.get("url") or ""
    return text if isinstance(text, str) else _block_text(text)


def _as_shown(users: dict[str, Any], markup: re.Match[str]) -> str:
    """Mentions are written <@U123>, <#C123|general> and <!here>, and links <address|label>."""
    sign, target, label = markup.groups()
    if sign == "@":
        names = _names(users.get(target) or {})
        return f"@{names[0] if names else label or target}"
    if sign == "#":
        return f"#{label or target}"
    if sign == "!":
        return label or f"@{target}"
    return f"{label} ({target})" if label and not target.endswith(label) else label or target


FORMAT = Format("slack", read, recognises, layout=rf"[^/]+/{_DAY.pattern}\.json")
