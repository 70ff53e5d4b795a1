"""Uploads by the tus protocol, with a real client and request by request."""

import os
import random
import socket
from base64 import b64encode
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import pytest
from tusclient.client import TusClient

from pocketleaf.errors import BadInput, NoSpace, NotFound
from pocketleaf.library.writing import Content, trash, uploads
from pocketleaf.library.writing.uploads import IfTaken
from tests.support.disk import fill, on_disk
from tests.support.files import at
from tests.support.household import add_person, give, join
from tests.support.server import eventually
from tests.support.servers.kinds import Local, OpenSsh, RcloneS3, RcloneWebdav, each
from tests.support.tools import make_token

TUS = {"Tus-Resumable": "1.0.0"}
PIECE = TUS | {"Content-Type": "application/offset+octet-stream"}
JUNE_2019 = 1_560_000_000


def create(client, name, size, **metadata):
    fields = {"folder": "notes/up", "filename": name} | metadata
    described = ",".join(
        f"{key} {b64encode(value.encode()).decode()}".strip() for key, value in fields.items()
    )
    return client.post(
        "/api/v1/uploads", headers=TUS | {"Upload-Length": str(size), "Upload-Metadata": described}
    )


def patch(client, url, offset, data):
    return client.patch(url, content=data, headers=PIECE | {"Upload-Offset": str(offset)})


def offset_of(client, url):
    return int(client.head(url, headers=TUS).headers["upload-offset"])


def test_a_tus_client_goes_on_after_the_server_was_restarted(writable, tmp_path, monkeypatch):
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    fill(tmp_path, {"film": (data := random.Random(2).randbytes(700_000))})
    client = TusClient(
        f"{writable.url}/api/v1/uploads", {"Authorization": f"Bearer {make_token(writable, 'tus', 'notes')}"}
    )
    metadata = {"folder": "notes/new/deep", "filename": "Été #1.bin", "mtime": str(JUNE_2019)}
    with (tmp_path / "film").open("rb") as film:
        first = client.uploader(file_stream=film, chunk_size=100_000, metadata=metadata)
        first.upload(stop_at=300_000)
        assert not (writable.root / "new").exists()
        writable.stop()
        writable.start()

        second = client.uploader(file_stream=film, chunk_size=150_000, url=first.url)
        assert second.offset == 300_000
        second.upload()

    assert on_disk(writable.root / "new") == {"deep/Été #1.bin": data}
    assert (writable.root / "new/deep/Été #1.bin").stat().st_mtime == JUNE_2019
    assert "new/deep/Été #1.bin" in writable.idle().paths("recent", limit=2)


def test_the_answers_are_those_of_the_specification(writable):
    client = writable.client
    assert client.options("/api/v1/uploads").headers["tus-extension"] == "creation,expiration,termination"
    refused = client.post("/api/v1/uploads", headers={"Tus-Resumable": "0.2.2"})
    assert (refused.status_code, refused.headers["tus-version"]) == (412, "1.0.0")
    made = create(client, "spec.txt", 6)
    url = made.headers["location"]
    assert (made.status_code, made.headers["upload-expires"][-3:]) == (201, "GMT")

    assert client.patch(url, content=b"abc", headers=TUS | {"Upload-Offset": "0"}).status_code == 415
    assert [
        patch(client, url, *piece).status_code for piece in ((1, b"b"), (0, b"1234567"), (0, b"abc"))
    ] == [409, 400, 204]
    state = client.head(url, headers=TUS).headers
    assert [state[name] for name in ("upload-offset", "upload-length", "cache-control")] == [
        "3",
        "6",
        "no-store",
    ]
    assert state["upload-metadata"] == made.request.headers["upload-metadata"]
    last = client.post(
        url, content=b"def", headers=PIECE | {"Upload-Offset": "3", "X-HTTP-Method-Override": "PATCH"}
    )
    assert (last.status_code, last.headers["pocketleaf-location"]) == (204, "notes/up/spec.txt")
    assert offset_of(client, url) == 6

    assert client.delete(url, headers=TUS).status_code == 204
    gone = client.head(url, headers=TUS)
    assert (gone.status_code, gone.headers["tus-resumable"], "upload-offset" in gone.headers) == (
        404,
        "1.0.0",
        False,
    )
    assert (writable.root / "up/spec.txt").read_bytes() == b"abcdef"


@pytest.mark.parametrize(
    ("name", "size", "metadata", "status"),
    [
        ("../out.txt", 1, {}, 400),
        ("", 1, {}, 400),
        ("a", -1, {}, 400),
        ("a", 1, {"mtime": "nan"}, 400),
        ("a", 1, {"if_taken": "maybe"}, 400),
        (".env", 1, {}, 403),
        ("a", 1, {"folder": "elsewhere"}, 404),
        ("about.md", 1, {"folder": "notes"}, 409),
    ],
)
def test_a_bad_upload_is_refused_before_its_bytes_are_sent(writable, name, size, metadata, status):
    answer = create(writable.client, name, size, **metadata)

    assert (answer.status_code, bool(answer.json()["error"])) == (status, True)


def test_what_came_of_a_cut_piece_stays_and_nothing_is_replaced_before_all_has_come(writable):
    fill(writable.root, {"up/cut.txt": b"old"})
    client = writable.client
    url = create(client, "cut.txt", 10, if_taken="replace").headers["location"]
    cookie = "; ".join(map("=".join, client.cookies.items()))
    headers = PIECE | {
        "Host": urlsplit(writable.url).netloc,
        "Cookie": cookie,
        "Upload-Offset": 0,
        "Content-Length": 10,
    }
    lines = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
    with socket.create_connection(("127.0.0.1", writable.port)) as line:
        line.sendall(f"PATCH {url} HTTP/1.1\r\n{lines}\r\n0123".encode())
        eventually(lambda: offset_of(client, url) == 4)

    # As from a browser that sends a picked file as empty.
    assert patch(client, url, 4, b"").headers["upload-offset"] == "4"
    assert (writable.root / "up/cut.txt").read_bytes() == b"old"
    assert patch(client, url, 4, b"456789").status_code == 204
    assert (writable.root / "up/cut.txt").read_bytes() == b"0123456789"


def test_uploads_of_one_name_at_once_all_arrive(writable):
    client = writable.client
    urls = [create(client, "image.txt", 1, folder="notes/same").headers["location"] for _ in range(6)]

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda number: patch(client, urls[number], 0, b"%d" % number), range(6)))

    assert sorted(on_disk(writable.root / "same").values()) == [b"%d" % number for number in range(6)]


def test_an_upload_is_its_senders_alone_and_ends_with_their_right(writable):
    screen = add_person(writable, "sender", notes="write")
    with writable.stranger() as member:
        url = create(join(writable, screen, member), "theirs.txt", 2).headers["location"]
        assert patch(writable.client, url, 0, b"no").status_code == 404
        give(writable, screen, notes="read")
        assert patch(member, url, 0, b"no").status_code == create(member, "a", 1).status_code == 403
        hidden, absent = (create(member, "old.md", 1, folder=name) for name in ("archive", "absent"))
        assert hidden.text.replace("archive", "absent") == absent.text


def start(access, path, size, if_taken=IfTaken.REFUSE):
    return uploads.create(
        access, at(path), size, modified=JUNE_2019, if_taken=if_taken, metadata=""
    ).upload.id


@each(Local, OpenSsh, RcloneS3, RcloneWebdav)
def test_a_replaced_file_goes_to_the_trash(both, folder, kind):
    fill(folder, {"plan.md": b"old"})
    upload = start(both, "remote/plan.md", 3, IfTaken.REPLACE)

    for offset, byte in enumerate(b"new"):
        uploads.append(both, upload, offset, Content([bytes([byte])]))

    (replaced,) = trash.in_trash(both)
    trash.restore(both, replaced.id, at("remote/before.md"))
    assert on_disk(folder) == {"plan.md": b"new", "before.md": b"old"}
    assert kind is RcloneS3 or (folder / "plan.md").stat().st_mtime == JUNE_2019


def test_an_upload_that_could_not_be_put_in_place_needs_only_its_last_byte_again(local, root):
    upload = start(local, "notes/later/a.txt", 4)
    (root / "later").write_text("A file is in the way.")
    with pytest.raises(BadInput, match="is a file"):
        uploads.append(local, upload, 0, Content([b"abcd"]))
    (root / "later").unlink()

    assert uploads.state(local, upload).offset == 3
    assert uploads.append(local, upload, 3, Content([b"d"])).offset == 4
    assert on_disk(root) == {"later/a.txt": b"abcd"}


def test_without_room_for_pieces_a_whole_file_passes_through(local, root, monkeypatch):
    monkeypatch.setattr(uploads, "RESERVE_BYTES", 2**60)
    fill(root, {"a.txt": b"old"})
    upload = start(local, "notes/a.txt", 4, IfTaken.REPLACE)

    with pytest.raises(NoSpace, match="one request"):
        uploads.append(local, upload, 0, Content([b"ab"], 2))
    with pytest.raises(BadInput, match="2 of 4 bytes"):
        uploads.append(local, upload, 0, Content([b"ab"], 4))
    assert (on_disk(root), trash.in_trash(local)) == ({"a.txt": b"old"}, [])
    uploads.append(local, upload, 0, Content([b"ab", b"cd"], 4))
    assert on_disk(root) == {"a.txt": b"abcd"}


def test_an_upload_that_nobody_goes_on_with_is_deleted(local):
    upload = start(local, "notes/a.txt", 4)
    uploads.append(local, upload, 0, Content([b"ab"]))
    waiting = local.settings.data_dir / "uploads"
    for file in waiting.iterdir():
        os.utime(file, (JUNE_2019, JUNE_2019))

    with pytest.raises(NotFound, match="expired"):
        uploads.state(local, upload)
    uploads.sweep(local)
    assert not list(waiting.glob(f"{upload}*"))
