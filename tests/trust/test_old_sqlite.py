import sqlite3

import pytest

from fadewell import StorageError
from fadewell.storage import sqlite_dialect


def test_an_old_sqlite_is_told_the_version_needed(open_bank, monkeypatch, tmp_path):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 31, 1))
    monkeypatch.setattr(sqlite3, "sqlite_version", "3.31.1")
    with pytest.raises(StorageError, match=r"needs SQLite 3\.35 or newer.* has 3\.31\.1\."):
        open_bank(tmp_path / "new")
    assert not (tmp_path / "new").exists()


def test_a_missing_extension_is_named(open_bank, monkeypatch):
    monkeypatch.setitem(sqlite_dialect._EXTENSIONS, "FTS5", "CREATE VIRTUAL TABLE t USING absent")
    with pytest.raises(StorageError, match="without FTS5"):
        open_bank()
