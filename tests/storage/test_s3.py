"""What is particular to buckets."""

import pytest

from pocketleaf.errors import NotFound, Offline
from tests.support.files import write
from tests.support.servers import kinds
from tests.support.servers.scripted import scripted


class PublicS3(kinds.RcloneS3):
    flags = ()


def listing(keys=(), prefixes=(), more=""):
    facts = "<Size>0</Size><LastModified>2023-11-14T22:13:20.500Z</LastModified>"
    items = [f"<Contents><Key>{key}</Key>{facts}</Contents>" for key in keys]
    items += [f"<CommonPrefixes><Prefix>{prefix}</Prefix></CommonPrefixes>" for prefix in prefixes]
    return 200, {}, f"<ListBucketResult>{more}{''.join(items)}</ListBucketResult>"


def bucket(address):
    return {
        "url": "s3://bucket",
        "endpoint": f"http://{address}",
        "access_key": "key",
        "secret_key": "made-up",
    }


@kinds.each(kinds.RcloneS3)
def test_prefix_is_the_root_and_its_neighbours_are_out_of_reach(server, folder, connect):
    write(folder, "my docs/plan.md", "the plan")
    write(folder, "my docs-old/other.md")
    server.publish(folder.name)
    store = connect(server.table(f"{folder.name}/my docs/"))

    assert [node.name for node in store.list("")] == ["plan.md"]
    assert b"".join(store.stream("plan.md", 0, 8)) == b"the plan"
    with pytest.raises(NotFound):
        store.stat("other.md")


@kinds.each(PublicS3)
def test_public_bucket_needs_no_keys(server, folder, connect):
    write(folder, "plan.md")
    server.publish(folder.name)
    store = connect(server.table(folder.name), access_key=None, secret_key=None, region=None)

    assert [node.name for node in store.list("")] == ["plan.md"]


def test_markers_are_folders_and_impossible_names_are_left_out(connect):
    answer = listing(["docs/", "docs/both", "docs/marked/", "docs/.."], ["docs/both/", "docs//"])
    with scripted(lambda request: answer) as address:
        nodes = connect(bucket(address)).list("docs")

    assert {(node.name, node.is_folder) for node in nodes} == {("both", True), ("marked", True)}


def test_listing_that_can_not_be_continued_is_no_listing(connect):
    answer = listing(["a.md"], more="<IsTruncated>true</IsTruncated>")
    with scripted(lambda request: answer) as address, pytest.raises(Offline, match="only a part"):
        connect(bucket(address)).list("")


def test_web_page_in_place_of_a_listing_is_not_an_empty_folder(connect):
    page = 200, {}, "<html><body><p>Sign in to the guest network</p></body></html>"
    with scripted(lambda request: page) as address, pytest.raises(Offline, match="not an S3"):
        connect(bucket(address)).list("docs")


def test_busy_server_is_asked_again_and_then_named(connect, monkeypatch):
    monkeypatch.setattr("pocketleaf.backends.s3.store._FIRST_PAUSE", 0.001)
    busy = 503, {}, "<Error><Code>SlowDown</Code></Error>"
    answers = [busy] * 4 + [listing(["a.md"])]
    with scripted(lambda request: answers.pop(0) if answers else busy) as address:
        store = connect(bucket(address))

        assert [node.name for node in store.list("")] == ["a.md"]
        with pytest.raises(Offline, match=r"busy or out of order \(SlowDown\)"):
            store.list("")
