"""What the server's errors mean to Fadewell's user."""

import psycopg

from fadewell.errors import StorageError

TAKEN = "Other tables are in the way. Give Fadewell a database or a schema of its own"

_LOST = (
    "Check that the server is running, then try again. "
    "A write that was under way is stored wholly or not at all"
)
_ADVICE = {  # By SQLSTATE, or by its first two characters.
    "08": _LOST,
    "57": _LOST,
    "57014": "The server cancelled it. If its statement_timeout did, raise that for this role",
    "0A000": "Install pgvector on the server",
    "22P05": "Create the database with the encoding UTF8",
    "25006": "It is read-only. Connect to the primary server",
    "42501": "The role must be able to create and use tables, and a superuser may have to run "
    "CREATE EXTENSION vector in this database",
    "42703": TAKEN,
    "42P07": TAKEN,
    "42704": "Grant the role USAGE on the schema of the vector extension",
    "53100": "The server's disk is full. Free some space and try again",
    "55P03": "Another worker kept it busy. Try again, or raise storage.timeout",
}


def explained(error: psycopg.Error) -> StorageError:
    state = error.sqlstate or "08"  # With no code, the server never answered.
    advice = _ADVICE.get(state) or _ADVICE.get(state[:2], "See the server's log")
    return StorageError(f"Cannot use the ledger on PostgreSQL ({reason(error)}). {advice}.")


def reason(error: psycopg.Error) -> str:
    return error.diag.message_primary or str(error).partition("\n")[0]
