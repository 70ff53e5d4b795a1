"""The catalog's file may go at any moment, as it lies in a cache."""

import sqlite3

import pytest

from pocketleaf.catalog.file import CatalogDamaged, CatalogFile


def test_a_catalog_that_goes_while_it_is_being_opened_is_made_again(tmp_path, monkeypatch):
    file = CatalogFile(tmp_path / "catalog/catalog.db")
    file.recreate()
    error = sqlite3.OperationalError("disk I/O error")
    error.sqlite_errorcode = sqlite3.SQLITE_IOERR_FSTAT

    def connect(*_arguments, **_options):
        raise error

    monkeypatch.setattr(sqlite3, "connect", connect)
    with pytest.raises(CatalogDamaged):
        file.query("SELECT id FROM sources")
    assert file.problem() == "is damaged (disk I/O error)"
