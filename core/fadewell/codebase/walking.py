"""Which files of a project are read, and reading them."""

import os
import re
import stat
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from pathspec import GitIgnoreSpec

from fadewell.errors import InvalidInputError
from fadewell.runtime.decoding import Decoded, decode

MAX_FILE_BYTES = 1_000_000

_NEVER = GitIgnoreSpec.from_lines(
    """
    .*/ !.github/ node_modules/ __pycache__/ *.egg-info/ .git .gitignore .DS_Store
    *.lock *-lock.json *-lock.yaml go.sum *.min.js *.min.css *.map
    """.split()  # noqa: SIM905
)
_SECRET = GitIgnoreSpec.from_lines(
    """
    .env .env.* *.env .envrc .netrc _netrc .npmrc .pypirc .pgpass .htpasswd .git-credentials
    .dockercfg .s3cfg .boto .*_history id_rsa* id_dsa* id_ecdsa* id_ed25519* kubeconfig
    *.pem *.key *.p8 *.p12 *.pfx *.ppk *.jks *.keystore *.kdbx *.gpg *.asc *.ovpn
    *.tfstate *.tfstate.* *.tfvars *.secret *.secrets
    """.split()  # noqa: SIM905
)
_SECRET_DATA = re.compile(
    r"(?:.*[._-])?(?:secrets?|credentials?|passwords?|tokens?|api[_-]?keys?|service[_-]?account)"
    r"(?:(?:[._-].*)?\.(?:json|ya?ml|toml|ini|cfg|conf|txt|csv|xml|properties))?"
)
# A file may be swapped for a link or a pipe after it was listed.
_OPEN_FLAGS = sum(getattr(os, f"O_{n}", 0) for n in ("RDONLY", "NOFOLLOW", "NONBLOCK", "BINARY"))


class Skipped(Exception):
    """A file is not read. The message says why."""


class _Rules(NamedTuple):
    folder: Path
    spec: GitIgnoreSpec


def walk(root: Path) -> Iterator[Path]:
    """All that is not ignored and not a folder that can be entered. No link is followed."""
    pending = [(root, _inherited(root))]
    while pending:
        folder, rules = pending.pop()
        try:
            with os.scandir(folder) as listing:
                entries = sorted((e.name, e.is_dir(follow_symlinks=False)) for e in listing)
        except OSError:
            yield folder
            continue
        if folder != root and ("pyvenv.cfg", False) in entries:
            continue
        rules = rules + _rules(folder, folder / ".gitignore")
        kept = [(folder / n, d) for n, d in entries if not _is_ignored(folder / n, d, rules)]
        yield from (path for path, is_folder in kept if not is_folder)
        pending += [(path, rules) for path, is_folder in reversed(kept) if is_folder]


def read(path: Path) -> Decoded:
    name = path.name.lower()
    if _SECRET.match_file(name) or _SECRET_DATA.fullmatch(name):
        raise Skipped("may hold secrets")
    try:
        text, encoding = decode(_bytes(path))
    except InvalidInputError as error:
        raise Skipped("binary, or in an unknown encoding") from error
    except OSError as error:
        raise Skipped(f"unreadable: {error.strerror}") from error
    return Decoded(re.sub("\r\n?", "\n", text), encoding)


def _bytes(path: Path) -> bytes:
    mode = path.lstat().st_mode
    if not stat.S_ISREG(mode):
        reason = "unreadable folder" if stat.S_ISDIR(mode) else "not a regular file"
        raise Skipped("a link" if stat.S_ISLNK(mode) else reason)
    with os.fdopen(os.open(path, _OPEN_FLAGS), "rb") as file:
        data = file.read(MAX_FILE_BYTES + 1) or b""
    if len(data) > MAX_FILE_BYTES:
        raise Skipped(f"over {MAX_FILE_BYTES:,} bytes")
    return data


def _inherited(root: Path) -> list[_Rules]:
    """The rules from above, when the project is part of a repository that does not ignore it."""
    upwards = [root, *root.parents]
    top = next((index for index, folder in enumerate(upwards) if (folder / ".git").exists()), None)
    if top is None:
        return []
    rules = _rules(upwards[top], upwards[top] / ".git" / "info" / "exclude")
    for index in range(top, 0, -1):
        rules += _rules(upwards[index], upwards[index] / ".gitignore")
        if _git_ignores(upwards[index - 1], True, rules):
            return []
    return rules


def _rules(folder: Path, file: Path) -> list[_Rules]:
    try:
        lines = read(file).text.split("\n")
    except Skipped:
        return []
    return [_Rules(folder, GitIgnoreSpec.from_lines(filter(_is_pattern, lines)))]


def _is_pattern(line: str) -> bool:
    """Git passes over a malformed line, where pathspec would refuse the file."""
    try:
        GitIgnoreSpec.from_lines([line])
    except (ValueError, re.error):
        return False
    return True


def _is_ignored(path: Path, is_folder: bool, rules: list[_Rules]) -> bool:
    return _NEVER.match_file(path.name + "/" * is_folder) or _git_ignores(path, is_folder, rules)


def _git_ignores(path: Path, is_folder: bool, rules: list[_Rules]) -> bool:
    """The nearest file with an opinion decides."""
    for folder, spec in reversed(rules):
        verdict = spec.check_file(path.relative_to(folder).as_posix() + "/" * is_folder).include
        if verdict is not None:
            return verdict
    return False
