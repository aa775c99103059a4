"""Small exports in the shape that each app writes, as {path: text, or a value to save as JSON}."""

import json
import zipfile

NOON = 1_707_825_600  # 2024-02-13 12:00 UTC
STAMP = "2024-02-13T12:00:00Z"
KEY = "9f86d081" + "884c7d65" * 3


def text_of(content):
    return (
        content if isinstance(content, str) else json.dumps(content, indent=1, ensure_ascii=False)
    )


def save(files, path):
    """As a zip, a folder, or with one file as that file in the folder."""
    if path.suffix == ".zip":
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in files.items():
                archive.writestr(name, content if isinstance(content, bytes) else text_of(content))
        return path
    for name, content in files.items():
        (path / name).parent.mkdir(parents=True, exist_ok=True)
        (path / name).write_bytes(
            content if isinstance(content, bytes) else text_of(content).encode()
        )
    return path / next(iter(files)) if len(files) == 1 else path


def chatgpt_conversation(id, *said):
    mapping = {"0": {"parent": None, "message": None}}
    for number, parts in enumerate(said, start=1):
        message = {
            "author": {"role": "user" if number % 2 else "assistant"},
            "create_time": NOON + number - 1,
            "content": {"content_type": "multimodal_text", "parts": parts},
        }
        mapping[str(number)] = {"parent": str(number - 1), "message": message}
    return {"id": id, "title": "Trip", "current_node": str(len(said)), "mapping": mapping}


CHATGPT = {
    "conversations-000.json": [
        chatgpt_conversation(
            "c1",
            [{"content_type": "image_asset_pointer"}, "whats this café"],
            [
                'It is in \ue200entity\ue202["city",0,"Lisbon","capital"]\ue201. '
                "\ue200cite\ue202turn0search1\ue201\ue200image_group\ue202{}\ue201【4†source】"
            ],
        )
    ],
    "conversations-001.json": [
        chatgpt_conversation("c2", [{"content_type": "audio_transcription", "text": "Thanks."}])
    ],
    "user.json": {"id": "user-1", "name": "Ana", "description": "No note."},
    "chat.html": "<html></html>",
    "file-abc-recipe.md": "I am a text that was uploaded.",
}


def claude_message(id, parent, sender, text, *blocks):
    return {
        "uuid": id,
        "parent_message_uuid": parent,
        "sender": sender,
        "text": text,
        "content": list(blocks),
        "created_at": f"2024-02-13T12:00:0{id}Z",
    }


CLAUDE = {
    "conversations.json": [
        {
            "uuid": "k1",
            "name": "Bread",
            "account": {"uuid": "acc"},
            "chat_messages": [
                claude_message("0", "root", "human", "", {"type": "text", "text": "rye or café?"}),
                claude_message("1", "0", "assistant", "An answer that was tried again."),
                claude_message(
                    *("2", "0", "assistant", "They want bread.Rye."),
                    {"type": "thinking", "thinking": "They want bread."},
                    {"type": "tool_use", "name": "search"},
                    {"type": "text", "text": "Rye."},
                ),
                claude_message("3", "2", "human", "ok"),
            ],
        }
    ],
    "memories.json": [
        {
            "conversations_memory": "**Work context**\n\nAna bakes for a living.",
            "project_memories": {"p1": "The oven is electric."},
            "account_uuid": "acc",
        }
    ],
    "users.json": [{"uuid": "acc", "full_name": "Ana"}],
}


def transcript_line(role, content, **more):
    message = {"role": role, "content": content}
    return {"parentUuid": None, "sessionId": "s1", "type": role, "message": message} | {
        "timestamp": STAMP,
        **more,
    }


TRANSCRIPT = [
    {"type": "summary", "summary": "Tabs", "leafUuid": "x"},
    {"type": "file-history-snapshot", "snapshot": {}, "isSnapshotUpdate": False},
    transcript_line("user", "Caveat: local commands follow.", isMeta=True),
    transcript_line("user", "<command-name>/clear</command-name>\n<command-args></command-args>"),
    transcript_line("user", "<local-command-stdout>Done</local-command-stdout>"),
    transcript_line("user", "<bash-input>ls</bash-input>"),
    transcript_line(
        "user", "use tabs in café.py<system-reminder>Be brief.</system-reminder>", uuid="u"
    ),
    transcript_line("assistant", [{"type": "thinking", "thinking": "Hm."}]),
    transcript_line("user", [{"type": "tool_result", "content": "I am a file."}]),
    transcript_line("user", "You are a subagent.", isSidechain=True),
    transcript_line("user", "This session is continued.", isCompactSummary=True),
    transcript_line("user", [{"type": "text", "text": "[Request interrupted by user]"}]),
    transcript_line("assistant", [{"type": "text", "text": "Tabs it is."}]),
    transcript_line("user", "<user-memory-input>lint first</user-memory-input>"),
    {
        "type": "attachment",
        "sessionId": "s1",
        "timestamp": STAMP,
        "attachment": {"type": "queued_command", "prompt": "and no semicolons"},
    },
]
CLAUDE_CODE = {
    "projects/shop/s1.jsonl": "".join(json.dumps(line) + "\n" for line in TRANSCRIPT),
    "projects/shop/s2.jsonl": json.dumps(TRANSCRIPT[6] | {"sessionId": "s2"}) + '\n{"parentU',
    "settings.json": {"description": "No note."},
}

REPLY = '<details type="reasoning" done="true">\n> Hm.\n</details>\n<think>Hm.</think>At six.'
OPEN_WEBUI = {
    "chat-export.json": [
        {
            "id": "w1",
            "user_id": "5d1c",
            "chat": {
                "title": "Hours",
                "history": {
                    "currentId": "b",
                    "messages": {
                        "a": {"parentId": None, "role": "user", "content": "café shuts when"},
                        "b": {"parentId": "a", "role": "assistant", "content": REPLY},
                        "c": {"parentId": "a", "role": "assistant", "content": "Not shown."},
                    },
                },
            },
            "created_at": NOON,
        }
    ]
}


def slack_message(user, text, second=0, **more):
    return {"type": "message", "user": user, "text": text, "ts": f"{NOON + second}.000000"} | more


SLACK = {
    "general/2024-02-13.json": [
        slack_message("U1", "<@U1> has joined the channel", subtype="channel_join"),
        slack_message("U1", "I live in Oslo."),
        slack_message("U2", "I live in Lima.", 1),
        slack_message("U2", "", 2, files=[{"name": "map.png"}]),
        slack_message("U2", "<@U1> do *not* book <https://a.example|the café> &amp; co", 3),
    ],
    "users.json": [
        {"id": "U1", "name": "mara", "profile": {"real_name": "Mara"}},
        {"id": "U2", "name": "ben", "real_name": "Ben"},
    ],
    "channels.json": [{"id": "C1", "name": "general", "purpose": {"value": "All"}}],
}


def discord_message(name, content, type="Default"):
    author = {"id": name[0], "name": name.lower(), "nickname": name}
    return {"type": type, "timestamp": STAMP, "content": content, "author": author}


DISCORD = {
    "Club - trips [7].json": {
        "guild": {"id": "1", "name": "Club"},
        "channel": {"id": "7", "name": "trips"},
        "messages": [
            discord_message("Mara", "Pinned a message.", "ChannelPinnedMessage"),
            discord_message("Mara", "I live in Oslo."),
            discord_message("Ben", "I live in Lima.", "Reply"),
            discord_message("Ben", ""),
            discord_message("Ben", "do **not** book the café <:sad:123>"),
        ],
    }
}
DISCORD_CSV = {
    "Club - trips [7].csv": "AuthorID,Author,Date,Content,Attachments,Reactions\n"
    f"1.2E+17,Mara,{STAMP},I live in Oslo.,,\n1.2E+17,Ben,{STAMP},I live in Lima.,,\n"
    f"1.2E+17,Ben,{STAMP},Pinned a message.,,\n1.2E+17,Ben,{STAMP},do not book the café,,\n"
}
DISCORD_PACKAGE = {
    "Messages/c7/messages.json": [
        {"ID": 2, "Timestamp": "2024-02-13 12:05:00", "Contents": "a café!", "Attachments": ""},
        {"ID": 1, "Timestamp": "2024-02-13 12:00:00", "Contents": "hi <@!5>", "Attachments": ""},
    ],
    "Messages/c7/channel.json": {"id": "7", "name": "trips"},
    "Account/user.json": {"id": "1", "username": "mara_l", "global_name": "Mara"},
    "README.txt": "Welcome to your data.",
}


def telegram_message(name, text, **more):
    times = {"date": "2024-02-13T13:00:00", "date_unixtime": str(NOON)}
    return {"type": "message", **times, "from": name, "from_id": name[0], "text": text} | more


TELEGRAM_CHAT = {
    "name": "Trips",
    "type": "private_group",
    "id": 7,
    "messages": [
        {"type": "service", "actor": "Mara", "action": "create_group", "text": ""},
        telegram_message("Mara", "I live in Oslo."),
        telegram_message("Ben", "I live in Lima."),
        telegram_message("Ben", "", photo="photos/1.jpg"),
        telegram_message("Ben", ["", {"type": "bold", "text": "do not"}, " book the café"]),
        telegram_message("Mara", "I live in Rome.", forwarded_from="Ben"),
    ],
}
TELEGRAM = {"result.json": TELEGRAM_CHAT}
TELEGRAM_ACCOUNT = {"result.json": {"about": "Your data.", "chats": {"list": [TELEGRAM_CHAT]}}}

WHATSAPP = {
    "WhatsApp Chat with Ben.txt": """\
13/02/2024, 11:59 - Messages and calls are end-to-end encrypted.
13/02/2024, 11:59 - Mara changed the subject to "Trip: 2024"
13/02/2024, 12:00 - Mara: I live in Oslo.
13/02/2024, 12:01 - Ben: I live in Lima. <This message was edited>
13/02/2024, 12:02 - Ben: <Media omitted>
13/02/2024, 12:02 - Ben: This message was deleted
13/02/2024, 12:03 - Ben: IMG-20240213-WA0001.jpg (file attached)
do not book

the café: it is shut
"""
}
WHATSAPP_IPHONE = {
    "_chat.txt": """\
[2/13/24, 11:59:00\u202fAM] Trip: \u200eMessages and calls are end-to-end encrypted.
[2/13/24, 12:00:00\u202fPM] Mara: I live in Oslo.
[2/13/24, 12:01:00\u202fPM] ~\u202fBen: I live in Lima. \u200e<This message was edited>
\u200e[2/13/24, 12:02:00\u202fPM] ~\u202fBen: \u200eimage omitted
\u200e[2/13/24, 12:02:30\u202fPM] Mara: plan.pdf • \u200e3 pages \u200e<attached: 0003-plan.pdf>
\u200e[2/13/24, 1:03:00\u202fPM] ~\u202fBen: do not book \u200e<attached: 0001-PHOTO.jpg>
""",
    "0002-list.txt": "I am an attachment.",
}

VAULT = {
    "Daily/2023-11-02.md": "Met [[People/Mara|Mara]] at the café. ^a1b2\n\n![[photo.png]]\n",
    "People/Mara.md": "---\ncreated: 2023-05-01\ntags: [friend]\n---\n- Phone is 555 0101.\n",
    "People/Ben.md": f"- Phone is 555 0202.\n%% a\ncomment %%\n\nAPI key:\n\n{KEY}\n",
    "Empty.md": "",
    "Templates/Person.md": "- Phone is {{phone}}",
    ".obsidian/templates.json": {"folder": "Templates"},
    ".trash/Old.md": "I was deleted.",
}


def mem0_memory(user, text, **more):
    return {
        "id": text[:9],
        "memory": text,
        "hash": "0",
        "created_at": STAMP,
        "user_id": user,
    } | more


MEM0 = {
    "mem0.json": {
        "results": [
            mem0_memory("ana", "Is allergic to peanuts", categories=["health"], metadata=None),
            mem0_memory("ben", "Has asthma", agent_id="nurse", metadata={"source": "café"}),
            mem0_memory("ben", "I am a model.", role="assistant"),
        ]
    }
}
