import sqlite3
from functools import partial

import pytest

from fadewell import StorageError


def test_an_old_sqlite_is_told_the_version_needed(open_bank, monkeypatch, tmp_path):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 31, 1))
    monkeypatch.setattr(sqlite3, "sqlite_version", "3.31.1")
    with pytest.raises(StorageError, match=r"needs SQLite 3\.35 or newer.* has 3\.31\.1\."):
        open_bank(tmp_path / "new")
    assert not (tmp_path / "new").exists()


def test_a_missing_extension_is_named(open_bank, monkeypatch):
    class WithoutFts5(sqlite3.Connection):
        def execute(self, sql, *values):
            return super().execute(sql.replace("USING fts5", "USING absent"), *values)

    monkeypatch.setattr(sqlite3, "connect", partial(sqlite3.connect, factory=WithoutFts5))
    with pytest.raises(StorageError, match="without FTS5"):
        open_bank()
