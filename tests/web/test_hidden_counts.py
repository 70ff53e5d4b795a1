"""A folder, a deletion and a ZIP say how many hidden things there are, except to a guest."""

import io
import zipfile

import pytest

from pocketleaf.library.archives import LEFT_OUT
from pocketleaf.library.folders import LIVE_LISTING_LIMIT
from tests.support.disk import fill
from tests.support.household import link_in
from tests.support.pages import words

KEY = b"-----BEGIN OPENSSH PRIVATE KEY-----\nmade up\n"


@pytest.fixture
def app(serve, root):
    fill(root, {"repo/.git/HEAD": b"main", "repo/.env": b"A=1", "repo/a.md": b"a", "repo/keys/deploy": KEY})
    return serve(root, "--writable")


def archive_at(client, url):
    return zipfile.ZipFile(io.BytesIO(client.get(url).raise_for_status().content))


def test_a_folder_counts_its_hidden_things_and_is_not_called_empty(app, root):
    fill(root, {f"large/{number}.bin": b"" for number in range(LIVE_LISTING_LIMIT + 1)})
    app.sync()
    fill(root, {"large/.env": b"C=3", "gone.md": b""})
    app.client.delete("/api/v1/files/notes/gone.md").raise_for_status()
    app.sync()

    def page(path):
        return words(app.client.get(f"/files/notes/{path}").raise_for_status().text)

    assert "2 hidden things" in page("repo/")
    assert "1 hidden thing" in page("repo/keys/")
    assert "is empty" not in page("repo/keys/")
    assert "1 hidden thing" in page("large/")
    assert "hidden thing" not in page("")
    assert app.api("files/notes/repo")["hidden"] == 2


def test_a_deletion_counts_the_hidden_things_at_any_depth(app):
    assert app.client.delete("/api/v1/files/notes/repo").json()["hidden"] == 3

    # On its card, before it is deleted for good, and before the trash is emptied.
    assert words(app.client.get("/trash").text).count("3 hidden things") == 3


def test_a_zip_counts_what_it_leaves_out(app):
    assert b"3 hidden things" in archive_at(app.client, "/zip/notes/repo").read(LEFT_OUT)


def test_a_guest_is_told_of_none(app):
    link = link_in(app.client.post("/shares/new/notes/repo", data={"hours": "24"}))

    with app.stranger() as guest:
        assert "hidden thing" not in words(guest.get(link).text) + words(
            guest.get(f"{link}/files/keys/").text
        )
        assert archive_at(guest, f"{link}/zip/").namelist() == ["repo/a.md", "repo/keys/"]
