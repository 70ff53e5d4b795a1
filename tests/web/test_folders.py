"""A folder's orders, its selection as a ZIP, and the places that the picker and Go to offer."""

import html
import io
import re
import zipfile

import pytest

from pocketleaf.library.archives import LEFT_OUT
from pocketleaf.library.folders import LIVE_LISTING_LIMIT
from tests.support.disk import fill
from tests.support.files import write
from tests.support.household import add_person, join

JSON = {"Accept": "application/json"}


@pytest.fixture(scope="module")
def app(writable):
    for folder, count in (("small", 7), ("large", LIVE_LISTING_LIMIT + 20)):
        for number in range(count):
            write(writable.root, f"{folder}/{number}.bin", b"x" * (number % 5), age=100 + number % 3)
    fill(
        writable.root,
        {
            f"{path}/a.txt": b"a"
            for path in ("Tax", "Tax/2026", "Old/Syntax", "Old/Taxi", "Médecin", ".hid/tax")
        },
    )
    return writable.sync()


def listed(app, folder, order):
    names, cursor = [], ""
    while cursor is not None:
        page = app.api(
            f"files/notes/{folder}", sort=order, limit=3 if folder == "small" else 150, cursor=cursor
        )
        names, cursor = [*names, *(item["name"] for item in page["items"])], page["next"]
    return names


def offered(client, address, **query):
    return list(map(html.unescape, re.findall(r'data-here="(.*?)"', client.get(address, params=query).text)))


@pytest.mark.parametrize("folder", ["small", "large"])
def test_each_order_can_be_turned_round(app, folder):
    for forwards, backwards in (("name", "name-backwards"), ("time", "oldest"), ("size", "smallest")):
        names = listed(app, folder, backwards)
        assert names == listed(app, folder, forwards)[::-1]
        assert (
            app.client.get(f"/select/notes/{folder}?sort={backwards}", headers=JSON).json()["names"] == names
        )
        page = app.client.get(f"/files/notes/{folder}/{names[2]}?sort={backwards}").text
        assert re.findall(r'/([^/"]*)" rel="(?:prev|next)"', page) == [names[1], names[3]]


def test_a_selection_comes_as_one_zip_that_names_what_is_missing(app):
    archive = zipfile.ZipFile(io.BytesIO(app.client.get("/zip/notes?names=Tax/about.md/gone.md/..").content))

    assert archive.namelist() == [
        "notes/Tax/",
        "notes/Tax/2026/",
        "notes/Tax/2026/a.txt",
        "notes/Tax/a.txt",
        "notes/about.md",
        LEFT_OUT,
    ]
    assert b"notes/gone.md" in archive.read(LEFT_OUT)
    assert app.client.get("/zip/notes?names=gone.md").status_code == 404


def test_folders_are_found_by_their_own_name_first(app):
    assert offered(app.client, "/places/notes", q="tax") == [
        f"notes/{path}" for path in ("Tax", "Old/Taxi", "Old/Syntax", ".hid/tax", "Tax/2026")
    ]
    assert offered(app.client, "/places/notes", q="MEDEC") == ["notes/Médecin"]
    assert offered(app.client, "/places/notes", q="tax/20") == ["notes/Tax/2026"]
    assert offered(app.client, "/places/notes", q="%") == []


def test_the_picker_opens_on_recent_and_pinned_places_of_the_asker(app):
    app.client.post("/pin/notes/Old/Taxi", data={"pinned": "true"})
    for folder in ("notes/Tax/2026", "archive/gone", "archive"):
        app.client.post("/copy/notes/about.md", data={"to": folder, "remember": "1"}).raise_for_status()
    app.client.delete("/api/v1/files/archive/gone")

    assert offered(app.idle().client, "/places/notes/small", start=1)[:4] == [
        "archive",
        "notes/Tax/2026",
        "notes/Old/Taxi",
        "notes/small",
    ]
    with app.stranger() as member:
        join(app, add_person(app, "member", notes="read", archive="write"), member)
        assert offered(member, "/places/notes/small", start=1) == ["archive"]
        assert offered(member, "/places/notes/small", q="tax") == []
        assert "/files/notes/Tax/" in member.get("/go?q=tax").text


def test_an_operation_tells_its_own_account_how_it_ended(app):
    def copy(name, operation):
        headers = JSON | {"Pocketleaf-Operation": operation}
        return app.client.post(f"/copy/notes/{name}", data={"to": "archive"}, headers=headers)

    for operation, answer in (("good", copy("Médecin", "good")), ("bad", copy("nothing", "bad"))):
        again = app.client.get(f"/operations/{operation}", headers=JSON)
        assert (again.status_code, again.json()) == (answer.status_code, answer.json())
    with app.stranger() as other:
        assert join(app, add_person(app, "other"), other).get("/operations/good").status_code == 404
