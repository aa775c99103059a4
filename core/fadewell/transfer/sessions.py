"""A coding agent's session goes to the project that it began in."""

from collections import Counter
from collections.abc import Iterator

from fadewell.calls.namespaces import in_namespace, projects_of
from fadewell.calls.operation import Operation
from fadewell.projects.routing import store_turns, take_back
from fadewell.projects.scopes import namespace_for
from fadewell.records import Turn
from fadewell.text.digest import digest
from fadewell.transfer.formats.content import LONGEST_LABEL, FoundChat, turn_id
from fadewell.transfer.formats.sessions import FOLDER, live_id, rewound_live_ids
from fadewell.transfer.job import Job
from fadewell.writing.replays import locate

_PAGE = 256


def folder_of(chat: FoundChat) -> str | None:
    folder = (chat.turns[0][1].metadata or {}).get(FOLDER)
    return folder if isinstance(folder, str) and chat.name else None


def project_for(job: Job, person: Operation, chat: FoundChat) -> Operation | None:
    """None if a namespace was named, or the person's memory has had the session before."""
    if job.namespace is not None or not chat.folder:
        return None
    with person.read() as tables:
        if locate(tables, _thread(chat), [turn.id or "" for _, turn in chat.turns]):
            return None
    for project in projects_of(person):  # Its folder may have gone since it was first stored.
        with project.read() as tables:
            if tables.threads.find(digest(_thread(chat))).length:
                return project
    return in_namespace(person, namespace_for(person, chat.folder))


def store_in_project(job: Job, project: Operation, chat: FoundChat) -> None:
    turns = list(_unheard(project, chat))
    job.count(0, len(chat.turns) - len(turns))
    for start in range(0, len(turns), _PAGE):
        page = turns[start : start + _PAGE]
        job.count_saved(store_turns(project, page, _thread(chat), wait=True).saved)


def end_rewound(op: Operation, chat: FoundChat) -> None:
    """An earlier import or the hooks may have stored a turn before it was rewound."""
    if chat.rewound:
        imported = [turn_id(turn.id or "", Counter()) for turn in chat.rewound]
        live = rewound_live_ids(chat.rewound, (turn for _, turn in chat.turns))
        take_back(op, _thread(chat), imported + live)


def _unheard(project: Operation, chat: FoundChat) -> Iterator[Turn]:
    """Without the exchanges that the hooks stored as they were said."""
    with project.read() as tables:
        heard = locate(tables, _thread(chat), [live_id(turn) for _, turn in chat.turns])
    is_heard = False
    for _, turn in chat.turns:
        is_heard = live_id(turn) in heard if turn.role == "user" else is_heard
        if not is_heard:
            yield turn


def _thread(chat: FoundChat) -> str:
    return (chat.name or "")[:LONGEST_LABEL]
