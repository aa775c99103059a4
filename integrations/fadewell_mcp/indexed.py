"""Code bases: which folders may be indexed, and which project a question is about."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from fadewell import ConfigError, InvalidInputError, NotFoundError, UserMemory

_MATCH = 0.5  # Among thousands of notes on code, some always match a little.
_CLOSE_SECOND = 0.75
_HOW_TO_ALLOW = (
    'The user can allow a folder with index_roots = ["/path/to/projects"] under [mcp] in the '
    "store's config.toml and a restart of this server, or run `fadewell index PATH`."
)


def confined(path: str, roots: Sequence[str]) -> Path:
    """The real folder behind a path. Of one outside the roots, not even its existence is told."""
    if not roots:
        raise ConfigError(f"No folder may be indexed over MCP. {_HOW_TO_ALLOW}")
    allowed = [_real(root) for root in roots]
    if None in allowed:
        raise ConfigError("Each of [mcp] index_roots must be an absolute path, or start with ~.")
    if (folder := _real(path)) is None:
        raise InvalidInputError("Give the absolute path of the project's folder.")
    if not any(root and folder.is_relative_to(root) for root in allowed):
        raise InvalidInputError(f"That path lies outside {', '.join(roots)}. {_HOW_TO_ALLOW}")
    return folder


def code_bases(own: UserMemory) -> list[UserMemory]:
    """The user's projects. Their other namespaces stay out of reach."""
    return [
        scope
        for scope in own.bank.users()
        if scope.user_id == own.user_id
        and scope.namespace != own.namespace
        and any(note.metadata.get("project") == scope.namespace for note in scope.memories(limit=1))
    ]


def holder_of(own: UserMemory, query: str) -> UserMemory | None:
    """The scope that has the memory behind a key, or None if the query is no key of theirs."""
    for scope in [own, *code_bases(own)]:
        with suppress(NotFoundError, InvalidInputError):
            scope.get(query)
            return scope
    return None


def best_match(own: UserMemory, query: str) -> UserMemory | None:
    """The project that answers best, unless the user's own memories answer clearly better."""
    scores = {project: best_score(project, query) for project in code_bases(own)}
    if not any(scores.values()):
        return None
    project = max(scores, key=lambda each: scores[each])
    return project if scores[project] >= best_score(own, query) * _CLOSE_SECOND else None


def best_score(memory: UserMemory, query: str) -> float:
    """Zero, if nothing in it matches well."""
    hits = memory.search(query, k=1, reinforce=False, min_score=_MATCH)
    return hits[0].score if hits else 0.0


def _real(path: str) -> Path | None:
    """None for a relative path, which would depend on where the client started the server."""
    if "\0" in path:
        return None
    expanded = Path(os.path.expanduser(path))  # noqa: PTH111 (Path's own fails on "~name".)
    return Path(os.path.realpath(expanded)) if expanded.is_absolute() else None
