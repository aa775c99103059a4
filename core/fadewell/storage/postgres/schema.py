"""Which schema holds the store, and who may read it.

A database is often shared, and services such as Supabase publish what is in `public`. So a store
keeps to a schema that holds no other application's tables, and makes one if need be.
"""

from typing import NamedTuple

from fadewell.errors import StorageError
from fadewell.storage.postgres.errors import TAKEN
from fadewell.storage.postgres.session import Session

# Format 1 put these in the role's current schema, whatever else was there.
_FORMAT_1_TABLES = frozenset(
    {"active_days", "edges", "keywords", "labels", "memories", "mentions", "migrations", "passages"}
    | {"removals", "scopes", "speakers", "statements", "store", "threads", "topics", "turns"}
)
_SURVEY = """
    SELECT has_schema_privilege(n.oid, 'USAGE'),
        array(SELECT relname::text FROM pg_class
            WHERE relnamespace = n.oid AND relkind IN ('r', 'p', 'v', 'm', 'f')),
        array(SELECT attname::text FROM pg_attribute JOIN pg_class c ON c.oid = attrelid
            WHERE relnamespace = n.oid AND relname IN ('store', 'memories'))
    FROM pg_namespace n WHERE quote_ident(nspname) = ?"""
_NAMES = """
    SELECT quote_ident(current_schema()),
        quote_ident(('fadewell' || coalesce('_' || nullif(current_schema(), 'public'), ''))::name),
        has_database_privilege(current_database(), 'CREATE'),
        (SELECT extnamespace::regnamespace::text FROM pg_extension WHERE extname = 'vector')"""
# Tables and sequences of ours, each with a role that holds rights to it by default.
_DEFAULT_GRANTS = """
    WITH ours AS (
        SELECT oid FROM pg_class WHERE relnamespace = ?::regnamespace AND relkind = 'r'
        AND (relname IN ? OR xmin = pg_current_xact_id()::xid))
    SELECT DISTINCT c.oid::regclass::text,
        CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END
    FROM pg_class c, aclexplode(relacl)
    WHERE c.oid IN (SELECT oid FROM ours UNION
        SELECT objid FROM pg_depend WHERE deptype = 'i' AND refobjid IN (SELECT oid FROM ours))
    AND grantee != relowner
    AND grantee IN (SELECT 0::oid UNION SELECT (aclexplode(defaclacl)).grantee FROM pg_default_acl)
"""


class Home(NamedTuple):
    """Names are quoted for use in SQL."""

    schema: str
    vector_schema: str
    former_schema: str | None = None  # Where a store of format 1 lies, if it has to move.

    @property
    def search_path(self) -> str:
        return f"{self.schema}, {self.vector_schema}"


class _Schema(NamedTuple):
    name: str
    exists: bool = False
    is_usable: bool = False
    tables: frozenset[str] = frozenset()
    columns: frozenset[str] = frozenset()  # Of the tables `store` and `memories`.

    @property
    def has_store(self) -> bool:
        return "scopes" in self.tables and {"reembedded", "reinforced_at"} <= self.columns

    @property
    def has_format_1(self) -> bool:
        return self.has_store and "slot" in self.columns


def find_home(session: Session) -> Home:
    """Where the store is, or will be. Nothing is changed."""
    [(current_name, own_name, may_create, vector_schema)] = session.fetch(_NAMES)
    if current_name is None:
        raise StorageError("The role's search_path names no schema that exists and is open to it.")
    current, own = _survey(session, current_name), _survey(session, own_name)
    has_choice = own.is_usable or may_create
    if own.has_store:
        chosen = own
    elif current.has_store:
        is_crowded = current.has_format_1 and current.tables > _FORMAT_1_TABLES
        chosen = own if is_crowded and has_choice else current
    else:
        was_set_aside = current.name != "public" and not current.tables
        chosen = current if was_set_aside or not has_choice else own
    _check(chosen)
    moves = current.has_store and not chosen.has_store
    return Home(chosen.name, vector_schema or current.name, current.name if moves else None)


def move_in(session: Session, home: Home, version: int) -> None:
    """Make the schema ready for a migration to this version. The caller holds the store's lock."""
    schema = _survey(session, home.schema)
    if not schema.exists:
        session.send(f"CREATE SCHEMA {home.schema}")
    session.send(f"CREATE EXTENSION IF NOT EXISTS vector SCHEMA {home.vector_schema}")
    if home.former_schema and not schema.has_store:
        for table in sorted(_FORMAT_1_TABLES):
            session.send(f"ALTER TABLE {home.former_schema}.{table} SET SCHEMA {home.schema}")
        # An older Fadewell will then refuse to open the store, and not start an empty one.
        session.send(f"CREATE TABLE {home.former_schema}.migrations AS SELECT {version} AS version")
        _revoke_default_grants(session, home.former_schema, [])


def protect(session: Session, home: Home) -> None:
    """Take back what default privileges gave away. A grant that someone made on purpose stays."""
    _revoke_default_grants(session, home.schema, sorted(_FORMAT_1_TABLES))


def _revoke_default_grants(session: Session, schema: str, older_tables: list[str]) -> None:
    """On the tables that this transaction made, and on the older ones that are named."""
    for relation, role in session.fetch(_DEFAULT_GRANTS, schema, older_tables):
        session.send(f"REVOKE ALL ON {relation} FROM {role} CASCADE")


def _survey(session: Session, name: str) -> _Schema:
    for is_usable, tables, columns in session.fetch(_SURVEY, name):
        return _Schema(name, True, is_usable, frozenset(tables), frozenset(columns))
    return _Schema(name)


def _check(schema: _Schema) -> None:
    if schema.exists and not schema.is_usable:
        raise StorageError(
            f"This role may not use the schema {schema.name}. Connect as the role that owns the "
            "store, or as a member of that role."
        )
    if not schema.has_store and (taken := schema.tables & _FORMAT_1_TABLES):
        raise StorageError(f"The schema {schema.name} has a table named {min(taken)}. {TAKEN}.")
