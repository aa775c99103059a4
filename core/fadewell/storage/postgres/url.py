"""Reading a URL or a connection string, without ever repeating the password in it."""

import math
import re
from contextlib import suppress
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict

from fadewell.errors import InvalidInputError
from fadewell.runtime.location import is_url

# After a bare "@" or "/", the rest of a password would pass for a host, which errors do show.
_UNAMBIGUOUS = re.compile(r"\w+://([^@/?:\0]*(:[^@/\0]*)?@)?[^@\0]*")
_PASSWORD = re.compile(r"(?:password|pwd)\s*=", re.IGNORECASE)
_PORTS = re.compile(r"[\d,]*")


def connection_options(url: str, timeout: float) -> dict[str, Any]:
    """The URL's settings, over defaults that notice a server which has silently gone."""
    defaults = {
        "fallback_application_name": "fadewell",
        "connect_timeout": math.ceil(min(timeout, 10)),
        "keepalives_idle": 10,
        "keepalives_interval": 5,
        "tcp_user_timeout": milliseconds(max(timeout, 10)),
    }
    return defaults | _parsed(url) | {"client_encoding": "utf8", "autocommit": True}


def milliseconds(seconds: float) -> int:
    """Within the range of PostgreSQL's time limits."""
    return math.ceil(min(seconds * 1_000, 2**31 - 1))


def _parsed(url: str) -> dict[str, Any]:
    with suppress(psycopg.ProgrammingError, UnicodeError):  # Their messages quote the URL.
        options = conninfo_to_dict(url)
        is_clear = _UNAMBIGUOUS.fullmatch(url) if is_url(url) else _has_clear_values(url, options)
        if is_clear and _PORTS.fullmatch(str(options.get("port", ""))):
            return options
    if not is_url(url):
        raise InvalidInputError(
            "The PostgreSQL connection string is malformed. Write host=... dbname=... user=..., "
            "with libpq's parameters only, and put a value that is empty or has spaces in quotes."
        )
    raise InvalidInputError(
        "The PostgreSQL URL is malformed. Write postgresql://user:password@host:port/database, "
        "add only libpq's parameters, and percent-encode any @ / ? & % or space within a value."
    )


def _has_clear_values(text: str, options: dict[str, Any]) -> bool:
    """In `user= password=x` or `host=db;password=x`, the password is part of another value."""
    shown = (str(value) for name, value in options.items() if "password" not in name)
    return "\0" not in text and not any(_PASSWORD.search(value) for value in shown)
