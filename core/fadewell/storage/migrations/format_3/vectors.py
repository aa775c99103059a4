"""The step that packs SQLite's vectors from four bytes a number into one."""

import numpy as np

from fadewell.storage.database import Connection

_PAGE = 2_000


def pack_vectors(db: Connection) -> None:
    if db.column_types["vector"] != "BLOB":
        return
    sql, last = f"SELECT seq, vector FROM passages WHERE seq > ? ORDER BY seq LIMIT {_PAGE}", 0
    while page := db.run(sql, last):
        cells = [(_packed(cell), seq) for seq, cell in page]
        db.run_many("UPDATE passages SET vector = ? WHERE seq = ?", cells)
        last = page[-1][0]


def _packed(cell: bytes) -> bytes:
    numbers = np.frombuffer(cell, "<f4")
    return bytes(np.rint(127 * numbers / max(np.abs(numbers).max(), 1e-12)).astype(np.int8))
