"""Which repository a folder is part of. Git's files are read, so Git need not be installed."""

import os
import re
from pathlib import Path
from typing import NamedTuple

_REMOTE = re.compile(
    r'^\s*\[remote "([^"]*)"\][^\[]*?^\s*url\s*=\s*"?([^"\r\n]*)', re.MULTILINE | re.IGNORECASE
)
_URL = re.compile(r"(?!file:)(?:[\w+]+://)?(?:[^/]*@)?([^/:\\]{2,})(?::\d+/|[:/])/*([^?#]+).*")
_MOST_CLONES = 8  # Of a clone of a clone, on one disk.


class Origin(NamedTuple):
    """What a repository's clones and worktrees have in common."""

    folder: str
    address: str | None = None  # Such as "github.com/ana/shop", with no login and no protocol.


def origin_of(folder: str | os.PathLike[str]) -> Origin:
    """A folder that is in no repository, or no longer exists, is its own origin."""
    if (root := repository_of(folder)) is None:
        return Origin(os.path.realpath(folder) if Path(folder).is_absolute() else str(folder))
    for _ in range(_MOST_CLONES):
        git = _git_folder(root)
        root = git.parent if git.name == ".git" else git
        remotes = dict(_REMOTE.findall(_text(git / "config")))
        if not (url := remotes.get("origin", next(iter(remotes.values()), "")).strip()):
            break
        if ":" in url and (parts := _URL.fullmatch(url)):
            path = parts[2].rstrip("/").removesuffix(".git")
            return Origin(str(root), f"{parts[1]}/{path}".lower())
        root = Path(os.path.realpath(root / url.removeprefix("file://")))
    return Origin(str(root))


def repository_of(folder: str | os.PathLike[str]) -> Path | None:
    """The top of its working tree. A home folder that is kept in Git claims nothing below it."""
    if not Path(folder).is_absolute() or "\0" in str(folder):
        return None
    start, home = Path(os.path.realpath(folder)), Path.home().resolve()
    above = (each for each in [start, *start.parents] if each != home)
    return next((each for each in above if os.path.lexists(each / ".git")), None)


def _git_folder(root: Path) -> Path:
    """The one that all worktrees share. A bare repository is its own."""
    if not os.path.lexists(git := root / ".git"):
        return root
    if pointer := _text(git).removeprefix("gitdir:").strip():
        git = root / pointer
    return Path(os.path.realpath(git / _text(git / "commondir").strip()))


def _text(path: Path) -> str:
    try:
        return path.read_text("utf-8", errors="replace")
    except OSError:
        return ""
