"""Telling a folder from a server's address, so that no folder is ever named after a password."""

import re

# libpq's other way to name a server: "host=db dbname=memory".
_CONNECTION_STRING = re.compile(
    r"(?=\s*\w+\s*=)(?:.*\s)?(?:host|hostaddr|dbname|service|password)\s*=", re.DOTALL
)
_OTHER_ADDRESS = re.compile(
    r"""
    .*://                                          # mysql://db
    | \s*(?:postgres|postgresql)(?:\+\w+)?:[/\\]   # A URL that went through Path().
    | [^/\\:\s]{2,}:[^/\\\s]*@                     # user:secret@db/memory
    | (?=[\w ]+=)(?:.*[;&,\s])?(?:password|pwd)\s*=  # Server=db;Password=secret
    """,
    re.VERBOSE | re.IGNORECASE | re.DOTALL,
)
_LOGIN = re.compile(r"(://[^:/@]*):[^/]*@")
_SETTING = re.compile(r"(\w+)\s*=\s*(?:'(?:\\.|[^'\\])*'|(?:\\.|[^\s\\])*)")


def is_url(location: str) -> bool:
    return location.startswith(("postgresql://", "postgres://"))


def is_postgres(location: str) -> bool:
    return is_url(location) or bool(_CONNECTION_STRING.match(location))


def is_address(location: str) -> bool:
    """Whether it names a server, even in a way that Fadewell cannot open."""
    return is_postgres(location) or bool(_OTHER_ADDRESS.match(location))


def without_password(location: str) -> str:
    if _CONNECTION_STRING.match(location):
        return " ".join(m[0] for m in _SETTING.finditer(location) if "password" not in m[1])
    address, _, query = _LOGIN.sub(r"\1@", location, count=1).partition("?")
    kept = [pair for pair in query.split("&") if "password" not in pair.partition("=")[0]]
    return f"{address}?{'&'.join(kept)}".rstrip("?")
