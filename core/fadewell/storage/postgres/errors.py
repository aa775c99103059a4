"""What the server's errors mean to Fadewell's user."""

import psycopg

from fadewell.errors import StorageError
from fadewell.runtime.causes import causes

TAKEN = "Other tables are in the way. Give Fadewell a database or a schema of its own"

_LOST = (
    "Check that the server is running, then try again. "
    "A write that was under way is stored wholly or not at all"
)
_ADVICE = {  # By SQLSTATE, or by its first two characters.
    "08": _LOST,
    "57": _LOST,
    "57P05": "The session was idle for too long. Raise idle_session_timeout for this role",
    "57014": "The server cancelled it. If its statement_timeout did, raise that for this role",
    "0A000": "Install pgvector on the server",
    "22P05": "Create the database with the encoding UTF8",
    "25006": "It is read-only. Connect to the primary server",
    "25P03": "Raise idle_in_transaction_session_timeout for this role",
    "25P04": "Raise transaction_timeout for this role",
    "40": "It collided with another transaction, and stored nothing. Try again",
    "42501": "The role must be able to create and use tables, and a superuser may have to run "
    "CREATE EXTENSION vector in this database",
    "42703": TAKEN,
    "42P07": TAKEN,
    "42704": "Grant the role USAGE on the schema of the vector extension",
    "53100": "The server's disk is full. Free some space and try again",
    "53200": "The server is out of memory",
    "55P03": "Another worker kept it busy. Try again, or raise storage.timeout",
}
_LAST_WORDS = {  # When the server hangs up, libpq may keep its words and drop their code.
    "idle-in-transaction timeout": "25P03",
    "transaction timeout": "25P04",
    "idle-session timeout": "57P05",
}


def explained(error: psycopg.Error) -> StorageError:
    """In a pipeline, the server's own error is followed by others, which only report the abort."""
    coded = [each for each in causes(error) if isinstance(each, psycopg.Error) and each.sqlstate]
    error = coded[-1] if coded else error
    named = (state for words, state in _LAST_WORDS.items() if words in _reason(error))
    state = error.sqlstate or next(named, "08")  # Failing both, the server never answered.
    advice = _ADVICE.get(state) or _ADVICE.get(state[:2], "See the server's log")
    return StorageError(f"Cannot use the ledger on PostgreSQL ({_reason(error)}). {advice}.")


def not_connected(error: psycopg.Error) -> StorageError:
    """These errors have no code, so the server's answer is known by its severity."""
    why = _reason(error)
    advice = (
        "The server answered, and turned this connection away"
        if "FATAL:" in why
        else "Check that the server is running and that the URL is right, then try again"
    )
    return StorageError(f"Cannot connect to PostgreSQL ({why}). {advice}.")


def _reason(error: psycopg.Error) -> str:
    return error.diag.message_primary or str(error).partition("\n")[0]
