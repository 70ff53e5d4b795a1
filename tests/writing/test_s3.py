"""Against moto, which has S3's conditions and folder markers. rclone has neither."""

import sys

import botocore.session
import pytest

from pocketleaf.backends.s3 import writer
from pocketleaf.errors import Conflict
from pocketleaf.library import files, writing
from pocketleaf.library.writing import organising, saving, trash
from tests.support.files import at
from tests.support.servers.kinds import ACCESS_KEY, SECRET_KEY, Server


class Moto(Server):
    def command(self):
        return [sys.executable, "-m", "moto.server", "-H", "127.0.0.1", "-p", self.port]


@pytest.fixture
def bucket(servers, open_library, request):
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
    keys = {"access_key": ACCESS_KEY, "secret_key": SECRET_KEY, "region": "us-east-1"}
    yield (
        open_library(
            s3={"url": f"s3://{name}", "endpoint": endpoint, **keys},
            other={"url": f"s3://{name}/other", "endpoint": endpoint, **keys},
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
