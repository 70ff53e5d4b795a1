"""Against WsgiDAV, which has conditions and properties. With a file id it stands in for Nextcloud."""

import httpx2
import pytest

from pocketleaf.errors import BadInput, Conflict
from pocketleaf.library import writing
from pocketleaf.library.writing import saving
from tests.support.disk import fill, on_disk
from tests.support.files import at
from tests.support.servers.kinds import PASSWORD, USERNAME, WsgiDav, each
from tests.writing.test_backends import tag_of

pytestmark = each(WsgiDav)
NOTE = at("remote/plan.md")
FILE_ID = '<fileid xmlns="http://owncloud.org/ns">kept-42</fileid>'
COMMENT = '<comment xmlns="urn:example">kept-42</comment>'


@pytest.fixture(params=[FILE_ID, COMMENT], ids=["file id", "comment"])
def properties(request, server, folder):
    """Gives `plan.md` a property, and a call that reads them all."""
    fill(folder, {"plan.md": b"old"})
    url = f"http://127.0.0.1:{server.port}/{folder.name}/plan.md"
    update = f'<propertyupdate xmlns="DAV:"><set><prop>{request.param}</prop></set></propertyupdate>'
    with httpx2.Client(auth=httpx2.DigestAuth(USERNAME, PASSWORD), trust_env=False) as client:
        client.request("PROPPATCH", url, content=update).raise_for_status()
        yield lambda: client.request("PROPFIND", url, headers={"Depth": "0"}).text


def test_a_save_keeps_what_the_server_knows_of_a_file(both, folder, properties):
    writing.change_text(both, NOTE, str.upper)

    assert (on_disk(folder), "kept-42" in properties()) == ({"plan.md": b"OLD"}, True)


def test_a_write_after_the_last_check_is_still_a_conflict(both, folder, properties, monkeypatch):
    tag = writing.write(both, at("remote/plan.md"), b"new", replacing=tag_of(both, NOTE)).tag
    monkeypatch.setattr(saving, "_require_unchanged", lambda *_: fill(folder, {"plan.md": b"theirs"}))

    with pytest.raises(Conflict):
        writing.write(both, NOTE, b"mine", replacing=tag)
    assert on_disk(folder) == {"plan.md": b"theirs"}


def test_an_upload_that_breaks_off_never_reaches_the_file(both, folder, properties):
    def breaking():
        yield b"x" * 300_000
        raise BadInput("broke off")

    with pytest.raises(BadInput):
        writing.write(both, NOTE, writing.Content(breaking()), replacing=tag_of(both, NOTE))
    assert (folder / "plan.md").read_bytes() == b"old"
