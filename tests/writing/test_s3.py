"""Against moto, which has S3's conditions and folder markers. rclone has neither."""

import gzip
import io
import itertools
import sys
import zipfile

import botocore.session
import httpx2
import pytest

from pocketleaf.backends.s3 import writer
from pocketleaf.errors import Conflict, Offline
from pocketleaf.library import archives, files, writing
from pocketleaf.library.writing import organising, saving, trash
from tests.support.disk import on_disk
from tests.support.files import at
from tests.support.servers.following import following
from tests.support.servers.kinds import ACCESS_KEY, SECRET_KEY, Server
from tests.support.servers.scripted import scripted

KEYS = {"access_key": ACCESS_KEY, "secret_key": SECRET_KEY, "region": "us-east-1"}


class Moto(Server):
    def command(self):
        return [sys.executable, "-m", "moto.server", "-H", "127.0.0.1", "-p", self.port]


@pytest.fixture
def bucket(servers, open_library, request, root):
    """The bucket as the source `s3`, and a call of another program's on it."""
    endpoint, name = f"http://127.0.0.1:{servers(Moto).port}", f"bucket-{abs(hash(request.node.name))}"
    client = botocore.session.Session().create_client(
        "s3",
        "us-east-1",
        endpoint_url=endpoint,
        aws_access_key_id=ACCESS_KEY,
        aws_secret_access_key=SECRET_KEY,
    )
    client.create_bucket(Bucket=name)
    yield (
        open_library(
            s3={"url": f"s3://{name}", "endpoint": endpoint, **KEYS},
            other={"url": f"s3://{name}/other", "endpoint": endpoint, **KEYS},
            notes={"url": str(root)},
        ),
        lambda method, **fields: getattr(client, method)(Bucket=name, **fields),
    )
    client.close()


@pytest.mark.parametrize("exists", [True, False])
def test_a_write_after_the_last_check_is_still_a_conflict(bucket, monkeypatch, exists):
    access, outside = bucket
    tag = writing.write(access, at("s3/a.md"), b"old", replacing=None).tag if exists else None
    monkeypatch.setattr(
        saving, "_require_unchanged", lambda *_: outside("put_object", Key="a.md", Body=b"theirs")
    )

    # moto heeds If-Match only on a plain PUT, which is how an empty file goes up.
    with pytest.raises(Conflict):
        writing.write(access, at("s3/a.md"), b"" if exists else b"mine", replacing=tag)

    assert files.open_file(access, at("s3/a.md")).text == "theirs"
    assert "Uploads" not in outside("list_multipart_uploads")


def test_metadata_and_marked_folders_survive_a_save_and_a_move(bucket):
    access, outside = bucket
    outside("put_object", Key="p/", Body=b"")
    outside("put_object", Key="p/a #1?.md", Body=b"old", ContentType="text/x-own", Metadata={"by": "me"})

    writing.change_text(access, at("s3/p/a #1?.md"), str.upper)
    organising.move(access, at("s3/p"), at("s3/q"))

    assert [item["Key"] for item in outside("list_objects_v2")["Contents"]] == ["q/a #1?.md"]
    head = outside("head_object", Key="q/a #1?.md")
    assert (head["ContentType"], head["Metadata"]) == ("text/x-own", {"by": "me"})


ATTRIBUTES = {
    "ContentType": "text/x-own",
    "Metadata": {"by": "me"},
    "StorageClass": "STANDARD_IA",
    "ServerSideEncryption": "aws:kms",
    "SSEKMSKeyId": "made-up-key",
}


@pytest.mark.parametrize(
    "change", ["rename", "large rename", "trash", "overrule", "save", "empty", "copy", "move"]
)
def test_an_object_keeps_its_encryption_class_type_metadata_and_tags(bucket, monkeypatch, change):
    access, outside = bucket
    outside("put_object", Key="p/a.md", Body=b"old", Tagging="keep=10%20years", **ATTRIBUTES)
    note, key = at("s3/p/a.md"), "p/a.md"

    if change == "large rename":
        monkeypatch.setattr(writer, "_LARGEST_COPY", 1)
    if change in ("rename", "large rename", "copy"):
        (organising.copy if change == "copy" else organising.move)(access, at("s3/p"), at("s3/q"))
        key = "q/a.md"
    elif change == "move":
        organising.move(access, note, at("other/a.md"))
        key = "other/a.md"
    elif change == "trash":
        writing.restore(access, writing.move_to_trash(access, note).id)
    elif change == "overrule":
        trash.keep_copy(access, note, b"given up", "Replaced")
        key = f".pocketleaf-trash/{trash.in_trash(access)[0].id}/a.md"
    else:
        writing.change_text(access, note, lambda _: "new" if change == "save" else "")

    head = outside("head_object", Key=key)
    assert {name: head.get(name) for name in ATTRIBUTES} == ATTRIBUTES
    assert outside("get_object_tagging", Key=key)["TagSet"] == [{"Key": "keep", "Value": "10 years"}]


def table_of(access, **changes):
    settings = access.source("s3").settings
    return {"url": settings.url, "endpoint": settings.endpoint, **KEYS} | changes


def keys_in(outside):
    return [item["Key"] for item in outside("list_objects_v2")["Contents"]]


def test_a_write_gets_through_when_each_request_is_first_told_to_slow_down(
    bucket, open_library, tmp_path, monkeypatch
):
    monkeypatch.setattr("pocketleaf.backends.s3.store._FIRST_PAUSE", 0.001)
    (access, outside), turns = bucket, itertools.cycle([True, False])
    table = table_of(access)

    def throttle(request):
        if next(turns):
            return 503, {}, "<Error><Code>SlowDown</Code></Error>"
        answer = moto.request(
            request.command, request.path, headers=dict(request.headers), content=request.body
        )
        return (
            answer.status_code,
            {name.title(): value for name, value in answer.headers.items()},
            answer.content,
        )

    with httpx2.Client(base_url=table["endpoint"], trust_env=False) as moto, scripted(throttle) as address:
        throttled = open_library(tmp_path / "other", s3=table | {"endpoint": f"http://{address}"})
        writing.write(throttled, at("s3/p/a.md"), b"plan", replacing=None)
        organising.move(throttled, at("s3/p"), at("s3/q"))

    assert keys_in(outside) == ["q/a.md"]


@pytest.mark.parametrize("failing", ["copy_object", "delete_object"])
def test_a_folders_rename_that_broke_off_is_finished_by_the_next(bucket, monkeypatch, failing):
    (access, outside), request, calls = bucket, writer.WritableS3Store._request, itertools.count()
    for key in ("p/a.md", "p/deep/b.md", "p/deep/c.md", "r/a.md"):
        outside("put_object", Key=key, Body=key.encode())

    def breaking(store, method, *arguments, **fields):
        if method == failing and next(calls) == 1:
            raise Offline("The connection was lost.")
        return request(store, method, *arguments, **fields)

    monkeypatch.setattr(writer.WritableS3Store, "_request", breaking)
    with pytest.raises(Offline, match="Only a part of p was moved"):
        organising.move(access, at("s3/p"), at("s3/q"))
    with pytest.raises(Conflict, match="already exists"):
        organising.move(access, at("s3/r"), at("s3/q"))
    organising.move(access, at("s3/p"), at("s3/q"))

    assert keys_in(outside) == ["q/a.md", "q/deep/b.md", "q/deep/c.md", "r/a.md"]
    assert files.open_file(access, at("s3/q/deep/b.md")).text == "p/deep/b.md"


def test_an_object_with_a_content_encoding_is_read_searched_copied_and_saved_as_its_text(
    bucket, root, tmp_path
):
    (access, outside), text = bucket, "The heron waits. " * 500
    packed = gzip.compress(text.encode())
    for key in ("p/a.md", "p/log.gz"):
        outside("put_object", Key=key, Body=packed, ContentEncoding="gzip")
    outside("put_object", Key="p/wrong.md", Body=b"plain", ContentEncoding="gzip")
    expected = {"a.md": text.encode(), "log.gz": packed, "wrong.md": b"plain"}

    with following(tmp_path / "followed", remote=table_of(access)) as leaf:
        leaf.first_scan()
        assert leaf.text("p/a.md").strip() == text.strip()
    organising.move(access, at("s3/p"), at("s3/q"))
    with zipfile.ZipFile(io.BytesIO(b"".join(archives.zip_folder(access, at("s3/q"), [])))) as archive:
        assert {name: archive.read(f"q/{name}") for name in expected} == expected

    organising.copy(access, at("s3/q/a.md"), at("s3/b.md"))
    writing.change_text(access, at("s3/b.md"), str.upper)
    assert outside("get_object", Key="b.md")["Body"].read().decode() == text.upper()
    assert "ContentEncoding" not in outside("head_object", Key="b.md")

    organising.move(access, at("s3/q"), at("notes/q"))
    assert on_disk(root / "q") == expected
