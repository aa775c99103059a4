"""Reading a URL, without ever repeating the password in it."""

import math
import re
from contextlib import suppress
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict

from fadewell.errors import InvalidInputError

# After a bare "@" or "/", the rest of a password would pass for a host, which errors do show.
_UNAMBIGUOUS = re.compile(r"\w+://([^@/?:\0]*(:[^@/\0]*)?@)?[^@\0]*")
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
        if _UNAMBIGUOUS.fullmatch(url) and _PORTS.fullmatch(str(options.get("port", ""))):
            return options
    raise InvalidInputError(
        "The PostgreSQL URL is malformed. Write postgresql://user:password@host:port/database, "
        "add only libpq's parameters, and percent-encode any @ / ? & % or space within a value."
    )
