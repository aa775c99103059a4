"""Fitted classifiers. They belong to the whole store, and hold nothing of any user's."""

from fadewell.storage.database import Connection


def find_fit(db: Connection, name: str, signature: int) -> bytes | None:
    sql = "SELECT fit FROM classifiers WHERE name = ? AND signature = ?"
    return next((bytes(fit) for (fit,) in db.run(sql, name, signature)), None)


def keep_fit(db: Connection, name: str, signature: int, fit: bytes) -> None:
    replace = "ON CONFLICT (name) DO UPDATE SET signature = excluded.signature, fit = excluded.fit"
    db.run(f"INSERT INTO classifiers VALUES (?, ?, ?) {replace}", name, signature, fit)
