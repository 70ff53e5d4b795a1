"""No write may overlap another connection's checkpoint, which corrupts a database before SQLite 3.51.3."""

import multiprocessing
import sqlite3
from contextlib import closing

import pytest

from pocketleaf.database import Database


@pytest.fixture
def path(tmp_path):
    with closing(Database(tmp_path / "a.db", durable=False)) as made:
        made.create()
        made.execute("CREATE TABLE rows (text)")
    return tmp_path / "a.db"


def test_no_write_starts_until_another_connections_commit_has_returned(path):
    with closing(Database(path, durable=False)) as first, closing(Database(path, durable=False)) as second:
        second.patience = 0.05
        with first.transaction() as connection:
            # SQLite's own lock is free from here on, as it is during the checkpoint that ends a commit.
            connection.commit()
            with pytest.raises(sqlite3.OperationalError, match="locked"):
                second.execute("INSERT INTO rows VALUES ('early')")
            assert second.value("SELECT count(*) FROM rows") == 0
        second.execute("INSERT INTO rows VALUES ('late')")
        assert first.value("SELECT text FROM rows") == "late"


def write_rows(path):
    with closing(Database(path, durable=False)) as own:
        for number in range(200):
            own.execute("INSERT INTO rows VALUES (?)", ("x" * 5000,))
            if number % 10 == 0:
                own.checkpoint()


def test_processes_that_write_and_checkpoint_lose_nothing(path):
    with multiprocessing.get_context("spawn").Pool(3) as pool:
        pool.map(write_rows, [path] * 3)
    with closing(Database(path, durable=False)) as check:
        assert (check.value("SELECT count(*) FROM rows"), check.value("PRAGMA integrity_check")) == (
            600,
            "ok",
        )
