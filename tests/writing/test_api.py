"""PUT, DELETE and the forms, over HTTP."""

import html
import re
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.disk import fill, on_disk
from tests.support.server import eventually

NEW = {"If-None-Match": "*"}


@pytest.fixture
def app(writable):
    return writable


def put(app, path, data, headers):
    return app.client.put(f"/api/v1/files/notes/{path}", content=data, headers=headers)


def test_put_and_delete_hold_to_the_stated_version(app):
    made = put(app, "api/a%20%231.md", b"zebra", NEW)
    tag = app.client.get("/raw/notes/api/a%20%231.md").headers["etag"]
    assert (made.status_code, made.headers["etag"], made.json()["path"]) == (201, tag, "api/a #1.md")
    assert app.idle().paths("search", q="zebra") == ["api/a #1.md"]

    for headers, status in (({}, 428), (NEW, 412), ({"If-Match": '"old"'}, 412), ({"If-Match": ""}, 412)):
        assert put(app, "api/a%20%231.md", b"lost", headers).status_code == status
    assert (
        put(app, "api/a%20%231.md", b"ok", {"If-Match": tag, "Content-Range": "bytes 0-1/5"}).status_code
        == 400
    )
    assert put(app, "api/absent.md", b"lost", {"If-Match": "*"}).status_code == 412
    assert put(app, "api/a%20%231.md", b"okapi", {"If-Match": f'"old", W/{tag}'}).status_code == 200

    assert app.client.delete(made.url, headers={"If-Match": tag}).status_code == 412
    trashed = app.client.delete(made.url).json()["trash"]
    assert app.client.delete(made.url).status_code == 404
    assert app.idle().paths("search", q="okapi") == []
    assert app.client.get(f"/raw/notes/.pocketleaf-trash/{trashed}/a%20%231.md").status_code == 404
    app.client.post(f"/api/v1/trash/{trashed}/restore").raise_for_status()
    assert on_disk(app.root / "api") == {"a #1.md": b"okapi"}


@pytest.mark.parametrize(
    ("path", "status"),
    [("%2e%2e/out.md", 400), (".env", 403), ("about.md/x", 400), ("", 400), ("x" * 300, 400)],
)
def test_a_bad_path_gets_its_reason(app, path, status):
    answer = put(app, path, b"x", NEW)
    assert (answer.status_code, list(answer.json())) == (status, ["error"])


def test_a_broken_upload_leaves_no_file(app):
    cookies = "; ".join(f"{name}={value}" for name, value in app.client.cookies.items())
    head = f"Host: 127.0.0.1\r\nCookie: {cookies}\r\nIf-None-Match: *\r\nContent-Length: 9000000"
    with socket.create_connection(("127.0.0.1", app.port)) as connection:
        connection.sendall(
            f"PUT /api/v1/files/notes/up/film HTTP/1.1\r\n{head}\r\n\r\n".encode() + bytes(3_000_000)
        )
        eventually(lambda: any(on_disk(app.root / "up").values()))
        assert app.paths("files/notes/up") == []

    eventually(lambda: not list((app.root / "up").iterdir()))


def test_twenty_writers_lose_no_acknowledged_line(app):
    put(app, "race.txt", b"start\n", NEW)

    def add_line(number):
        while True:
            seen = app.client.get("/raw/notes/race.txt")
            assert re.fullmatch(rb"start\n(line \d\d\n)*", seen.content)
            answer = put(
                app, "race.txt", seen.content + b"line %02d\n" % number, {"If-Match": seen.headers["etag"]}
            )
            if answer.status_code != 412:
                return answer.status_code

    with ThreadPoolExecutor(20) as pool:
        assert set(pool.map(add_line, range(20))) == {200}
    assert sorted((app.root / "race.txt").read_text().splitlines()[1:]) == [f"line {n:02}" for n in range(20)]


def test_the_editor_works_as_a_plain_form(app):
    fill(app.root, {"form.md": b"\n</textarea><b>&amp; Monday\n"})
    page = app.client.get("/edit/notes/form.md").text
    text = html.unescape(re.search(r"<textarea[^>]*>\n(.*?)</textarea>", page, re.DOTALL)[1])
    form = {"version": re.search(r'name="version" value="(\w+)"', page)[1]}

    def save(word):
        sent = text.replace("Monday", word).replace("\n", "\r\n")
        return app.client.post("/edit/notes/form.md", data=form | {"text": sent})

    assert save("Friday").status_code == 303
    clash = save("Sunday")
    assert (clash.status_code, "Friday" in clash.text, "Sunday" in clash.text) == (409, True, True)
    assert (app.root / "form.md").read_bytes() == b"\n</textarea><b>&amp; Friday\n"


def test_shared_words_fill_the_form_and_shared_photos_are_saved(app):
    words = {"title": "Rye", "text": "Rye <b> https://example.com", "url": "https://example.com"}
    assert (
        ">\nRye &lt;b&gt; https://example.com</textarea>"
        in app.client.post("/capture/shared", data=words).text
    )

    answer = app.client.post(
        "/capture/shared", files=[("photo", ("../image.jpg", b"jpeg", "image/jpeg"))] * 2
    )
    assert answer.status_code == 303
    assert list(on_disk(app.root / "Photos").values()) == [b"jpeg"] * 2


@pytest.mark.parametrize(("photos", "text"), [([], ""), ([b""], "Rye"), ([b"", b"jpeg"], "")])
def test_a_share_that_lacks_a_picture_saves_the_rest_and_says_so(app, photos, text):
    files = [("photo", ("image.jpg", content, "image/jpeg")) for content in photos]
    before = len(list(app.root.glob("Photos/*")))

    page = app.client.post("/capture/shared", data={"text": text}, files=files, follow_redirects=True).text

    assert "data-lost>" in page
    assert f">\n{text}</textarea>" in page
    assert len(list(app.root.glob("Photos/*"))) - before == photos.count(b"jpeg")


def test_a_photo_that_arrives_empty_is_refused_and_its_words_are_not_saved_alone(app):
    before = on_disk(app.root)
    form = {"kind": "photo", "text": "The meter", "photo_bytes": "4"}

    answer = app.client.post("/capture", data=form, files={"photo": ("image.jpg", b"", "image/jpeg")})

    assert answer.status_code == 400
    assert "4 bytes arrived" in answer.text
    assert on_disk(app.root) == before
