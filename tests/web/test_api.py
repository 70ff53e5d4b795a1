from datetime import datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.files import write
from tests.support.pages import words

FIELDS = {"id", "source", "path", "title", "kind", "time", "changed", "snippet", "url"}
COUNT = 25


def fill(root):
    for number in range(COUNT):
        write(root, f"many/item{number}.log", "shared " + "x" * number, age=1000 + 100 * number)
    write(root, "plan.md", "---\ndate: 2024-03-01\n---\n# The plan\n\nOrder <b>gravel</b> & sand.", age=10)


def all_pages(served, path, **params):
    found, cursor = [], None
    while True:
        page = served.api(path, limit=7, **params, **({"cursor": cursor} if cursor else {}))
        found += [item["path"] for item in page["items"]]
        if not (cursor := page["next"]):
            return found


def test_status_names_each_source(served):
    (source,) = served.api("status")["sources"]

    assert source.items() >= {"name": "notes", "state": "online", "files": COUNT + 1, "error": None}.items()


@pytest.mark.parametrize("path", ["recent", "search?q=gravel", "files/notes"])
def test_item_has_its_fields_and_its_page_opens(served, path):
    (item,) = [item for item in served.api(path)["items"] if item["path"] == "plan.md"]

    assert item.keys() >= FIELDS
    assert (item["title"], item["kind"], item["time"][:10]) == ("The plan", "note", "2024-03-01")
    assert all(datetime.fromisoformat(item[name]).tzinfo for name in ("time", "changed"))
    assert "<mark>" not in item["snippet"]
    assert "gravel" in words(served.client.get(item["url"]).text)
    assert "gravel" in served.api(f"entries/{item['id']}")["text"]


def test_pages_give_everything_once_and_in_order(served):
    numbered = [f"many/item{number}.log" for number in range(COUNT)]

    assert all_pages(served, "recent") == ["plan.md", *numbered]
    assert all_pages(served, "files/notes/many") == numbered
    assert all_pages(served, "files/notes/many", sort="size") == numbered[::-1]
    assert sorted(all_pages(served, "search", q="shared")) == sorted(numbered)


def test_kind_narrows_and_a_subfolder_is_a_folder(served):
    assert served.paths("recent", kind="note", source="notes") == ["plan.md"]
    assert [item["kind"] for item in served.api("files/notes")["items"]] == ["folder", "note"]


@pytest.mark.parametrize(
    ("path", "status", "cause"),
    [
        ("recent?limit=0", 400, "limit"),
        ("recent?limit=201", 400, "200"),
        ("search?q=a&limit=ten", 400, "limit"),
        ("recent?kind=poem", 400, "memory"),
        ("recent?cursor=nonsense", 400, "cursor"),
        ("recent?source=attic", 404, "attic"),
        ("files/notes/absent", 404, "absent"),
        ("files/notes/plan.md", 400, "/raw/notes/plan.md"),
        ("entries/0000", 404, "entry"),
        ("unheard-of", 404, "address"),
    ],
)
def test_error_names_its_cause(served, path, status, cause):
    response = served.client.get(f"/api/v1/{path}")

    assert response.status_code == status
    assert cause in response.json()["error"]


@settings(max_examples=60)
@given(st.text() | st.text('"-:#*()[]\\/ akind') | st.just("x " * 3000))
def test_no_query_causes_an_error(served, query):
    for path in ("/api/v1/search", "/search", "/files/notes/plan.md"):
        assert served.client.get(path, params={"q": query}).status_code == 200


@settings(max_examples=25)
@given(st.sampled_from(["cursor", "rows", "at", "sort", "since", "oldest", "folder", "kind"]), st.text())
def test_no_option_causes_a_fault(served, name, value):
    for path in ("/", "/news", "/changes", "/search?q=shared", "/files/notes/many/", "/api/v1/recent"):
        url = served.client.build_request("GET", path).url.copy_merge_params({name: value})
        assert served.client.get(url).status_code < 500
