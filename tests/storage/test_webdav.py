"""The ways in which WebDAV servers differ."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pocketleaf.errors import Offline, Refused
from pocketleaf.storage.chunks import cut_range
from tests.support.files import write
from tests.support.servers import kinds, nas
from tests.support.servers.scripted import multistatus, scripted


def test_server_that_ignores_range_still_gives_the_right_bytes(connect):
    with scripted(lambda request: (200, {}, "0123456789")) as address:
        assert b"".join(connect({"url": f"webdav://{address}"}).stream("a.txt", 3, 6)) == b"345"


@given(st.lists(st.binary(max_size=9)), st.integers(0, 40), st.integers(1, 40))
def test_any_reply_is_cut_to_its_range(pieces, start, length):
    cut = cut_range(pieces, 0, start, start + length)

    assert b"".join(cut) == b"".join(pieces)[start : start + length]


def test_without_etags_the_time_tells_versions_apart(connect):
    times = ["Tue, 14 Nov 2023 22:13:20 GMT", "2023-11-14T22:13:20Z", "Tue, 14 Nov 2023 22:13:21 GMT"]
    with scripted(lambda request: multistatus("/", "/a.md", tag="", modified=times.pop(0))) as address:
        store = connect({"url": f"webdav://{address}"})
        first, same, later = (store.list("")[0].version for _ in range(3))

    assert first == same != later


@pytest.mark.parametrize("base", ["/dav", "https://inner.invalid:8443/moved/by/proxy", "/d%61v"])
def test_names_are_found_however_the_server_spells_its_addresses(connect, base):
    with scripted(lambda request: multistatus(f"{base}/a%20%231.md", f"{base}/", f"{base}/sub/")) as address:
        nodes = connect({"url": f"webdav://{address}/dav"}).list("")

    assert {(node.name, node.is_folder) for node in nodes} == {("a #1.md", False), ("sub", True)}


@pytest.mark.parametrize(
    ("answer", "reason"),
    [
        ((200, {}, "<html>Welcome</html>"), "Nextcloud's is /remote.php/dav"),
        ((302, {"Location": "/login?token=abc"}, ""), r"on to http://[\d.:]+/login\. "),
        ((503, {}, "Maintenance"), "503, Service Unavailable"),
        ((207, {}, '<multistatus xmlns="DAV:"/>'), "does not describe one folder"),
    ],
)
def test_answer_that_is_no_listing_is_explained(connect, answer, reason):
    with scripted(lambda request: answer) as address, pytest.raises(Offline, match=reason):
        connect({"url": f"webdav://{address}"}).check()


def test_download_is_followed_to_another_server_without_the_login(connect):
    logins = []

    def cdn(request):
        logins.append(request.headers["Authorization"])
        return 200, {}, "a note"

    def dav(request):
        if not request.headers["Authorization"]:
            return 401, {"WWW-Authenticate": "Basic"}, ""
        return 302, {"Location": f"http://{elsewhere}/a.md"}, ""

    with scripted(cdn) as elsewhere, scripted(dav) as address:
        store = connect({"url": f"webdav://me:made-up@{address}"})

        assert b"".join(store.stream("a.md", 0, 6)) == b"a note"
    assert logins == [None]


class ApacheWithIndex(nas.Apache):
    directory_index = "index.html"


@kinds.each(ApacheWithIndex)
def test_folder_that_apache_answers_with_its_web_page_gets_the_remedy(server, folder, connect):
    write(folder, "site/index.html")
    store = connect(server.table(folder.name))

    with pytest.raises(Refused, match=r"does not list site\. .*DirectoryIndex disabled"):
        store.list("site")
    assert [node.name for node in store.list("")] == ["site"]
    with pytest.raises(Offline, match="DirectoryIndex disabled"):
        connect(server.table(f"{folder.name}/site")).check()
