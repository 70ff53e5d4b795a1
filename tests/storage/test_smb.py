"""What is particular to shares."""

from contextlib import closing

import pytest

from pocketleaf.backends.parsing import FORMS, parse_argument
from pocketleaf.errors import BadInput, NotFound, Offline
from tests.support.files import write
from tests.support.servers import kinds, nas

with_samba = kinds.each(nas.Samba)


@with_samba
def test_no_other_spelling_leads_out_of_the_source_or_to_a_hidden_file(server, folder, connect):
    write(folder, "inside/.env", "hidden")
    write(folder, "inside/my~notes.md", "shown")
    write(folder, "outside.md", "outside")
    store = connect(server.table(f"{folder.name}/inside"))

    assert store.real_path("my~notes.md") == "my~notes.md"
    for path in ("..\\outside.md", ".env::$DATA", ".env.", "ENV~1", ".e*"):
        with pytest.raises(NotFound):
            store.stat(store.real_path(path))


@with_samba
def test_a_source_without_a_login_does_not_get_anothers(server, folder, connect):
    connect(server.table(folder.name)).check()

    with pytest.raises(Offline, match="refused the login"):
        connect(server.table(folder.name), username=None, password=None).check()


@with_samba
def test_a_file_that_is_being_read_can_be_read_by_others(server, folder, connect):
    write(folder, "film.bin", bytes(3 << 20))
    one, other = (connect(server.table(folder.name)) for _ in range(2))

    with closing(one.stream("film.bin", 0, 3 << 20)) as chunks:
        next(chunks)
        assert b"".join(other.stream("film.bin", 0, 2)) == b"\0\0"


@with_samba
def test_a_login_may_stand_in_the_options_and_a_wrong_share_is_named(server, connect):
    options = {"username": kinds.USERNAME, "password": kinds.PASSWORD, "port": server.port}

    connect({"url": "smb://127.0.0.1/shared", "options": options}).check()
    with pytest.raises(Offline, match="no share called absent"):
        connect({"url": "smb://127.0.0.1/absent", "options": options}).check()


@pytest.mark.parametrize(
    "typed", [r"\\nas\docs\tax", "//nas/docs/tax", "nas/docs/tax", "cifs://nas/docs/tax"]
)
def test_an_address_is_taken_as_people_write_it(typed):
    assert FORMS["smb"].to_url(typed) == "smb://nas/docs/tax"


def test_an_address_needs_a_share():
    with pytest.raises(BadInput, match="name the share"):
        parse_argument("smb://nas/")
