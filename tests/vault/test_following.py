"""What points at a file follows it, through a move in the app and through one that a scan recognises."""

import json
import os
import re
import shutil

import pytest

from pocketleaf.model import Node, NodeType
from pocketleaf.sync.move_matching import match

TRIP = {
    "Kyoto.md": "Temples, see [the map](maps/kyoto.png).\n",
    "Trip.md": '---\nloc: "[[Kyoto]]"\n---\nOff to [[Kyoto|the city]], or [[Japan]].\n',
    "maps/kyoto.png": b"\x89PNG",
}
MEMORY = "---\nname: {0}\ndescription: About {0}\ntype: feedback\n---\nAlways {0} first.\n"


@pytest.fixture(params=["in the app", "outside"])
def rename(request, place):
    def one(old, new):
        if request.param == "in the app":
            place.move(old, new).raise_for_status()
        else:
            (place / old).rename(place / new)
        place.server.sync()

    return one


def share(place, path):
    made = place.client.post(f"/shares/new/{place.at(path)}", data={"hours": "24", "password": ""})
    return re.search(r"/s/[\w-]{20,}", made.text)[0]


def is_pinned(place, path):
    return f'href="/files/{place.at(path)}' in place.client.get("/files").text


def capture(place, text, **fields):
    fields = {"kind": "diary", "text": text, "at": "2026-03-14T09:05:00+01:00", **fields}
    answer = place.client.post("/capture", data=fields, headers={"Accept": "application/json"})
    return answer.raise_for_status().json()["path"].removeprefix(f"{place.name}/")


def test_a_rename_counts_its_links_and_renaming_back_leaves_a_link_that_had_found_the_name(vault):
    original = vault.put(TRIP | {"Later.md": "[[Japan]]\n"}).files()

    assert vault.post("rename", "Kyoto.md", name="Japan")["links"] == {"updated": 2, "notes": 1, "broken": 0}
    assert (vault / "Trip.md").read_text() == TRIP["Trip.md"].replace("Kyoto", "Japan")
    vault.post("rename", "Japan.md", name="Kyoto.md", exact="true")
    assert vault.files() == original


CANVAS = r"""{"nodes":[
	{"id":"a","type":"file","file":"Kyoto.md","subpath":"#Temples"},
	{"id":"b","type":"text","text":"\ud83c\udf38 \"file\":\"Kyoto.md\"\n[[Kyoto|there]], not `[[Kyoto]]`"},
	{"id":"c","type":"group","label":"Kyoto.md","background":"maps\/kyoto.png"}
]}"""


def test_a_canvas_follows_its_files_and_comes_back_byte_for_byte(vault):
    original = vault.put(TRIP | {"Boards/Trip.canvas": CANVAS}).files()

    vault.move("Kyoto.md", 'Japan/Kyōto "old".md').raise_for_status()
    vault.move("maps", "Japan/maps").raise_for_status()
    file, card, group = json.loads((vault / "Boards/Trip.canvas").read_text())["nodes"]
    assert file["file"] == 'Japan/Kyōto "old".md'
    assert card["text"] == '🌸 "file":"Kyoto.md"\n[[Kyōto "old"|there]], not `[[Kyoto]]`'
    assert (group["label"], group["background"]) == ("Kyoto.md", "Japan/maps/kyoto.png")
    vault.move("Japan/maps", "maps")
    vault.move('Japan/Kyōto "old".md', "Kyoto.md")
    assert vault.files() == original


def test_a_canvas_needs_the_whole_path_but_not_the_name_of_its_vault(place):
    place.put({"A/.obsidian/app.json": "{}", "A/Kyoto.md": "", "A/Trip.canvas": CANVAS})

    assert place.move("A", "B").json()["links"] == {"updated": 0, "notes": 0, "broken": 0}
    place.move("B/Kyoto.md", "B/Japan/Kyoto.md")
    assert (place / "B/Trip.canvas").read_text() == CANVAS.replace('"Kyoto.md",', '"Japan/Kyoto.md",', 1)


def test_a_base_still_finds_the_notes_of_a_renamed_category(vault):
    base = """filters:\n  or:\n    - categories.contains(link("{}"))\n    - '!file.hasLink("{}")'\n"""
    vault.put({"Books.md": "", "Shelf.base": base.format("Books", "Books")})

    assert vault.move("Books.md", "Books: read.md").status_code == 400
    assert vault.move("Books.md", "Ann's books.md").json()["links"]["updated"] == 2
    assert (vault / "Shelf.base").read_text() == base.format("Ann's books", "Ann''s books")


def test_move_offers_a_programs_folder_only_to_who_browses(vault):
    picker = f"/places/{vault.put(TRIP).at()}"

    start, browsed = (vault.client.get(picker + query).text for query in ("?start", ""))
    assert ("/maps" in start, ".obsidian" in start, ".obsidian" in browsed) == (True, False, True)


def test_a_name_that_no_link_can_hold_is_refused_before_anything_moves(vault):
    original = vault.put(TRIP).files()

    refused = vault.move("Kyoto.md", "Kyoto #1.md")
    assert (refused.status_code, vault.files()) == (400, original)
    assert "Trip.md links to" in refused.json()["error"]


def test_a_path_follows_a_change_of_letter_case_and_nothing_is_written_through_a_symlink(place):
    place.put({"docs/a.md": "[b](b.md)\n", "docs/b.md": "", "b.md": ""})
    (place / "a.md").symlink_to("docs/a.md")
    place.server.sync()

    place.move("b.md", "c.md").raise_for_status()
    place.move("docs/b.md", "docs/B.md").raise_for_status()
    assert (place / "docs/a.md").read_text() == "[b](B.md)\n"


def test_a_note_saved_just_before_the_move_is_rewritten_too(vault):
    vault.put(TRIP)
    vault.client.put(
        f"/api/v1/files/{vault.at('New.md')}", content="[[Kyoto]]", headers={"If-None-Match": "*"}
    )

    vault.move("Kyoto.md", "Cities/Kioto.md")
    assert (vault / "New.md").read_text() == "[[Kioto]]"
    assert "(../maps/kyoto.png)" in (vault / "Cities/Kioto.md").read_text()


def test_a_move_to_another_source_says_which_links_it_breaks_and_takes_pin_and_history_along(vault):
    vault.put(TRIP).put({"Kyoto.md": "Shrines, see [the map](maps/kyoto.png).\n"}).post(
        "pin", "Kyoto.md", pinned="true"
    )

    moved = vault.client.post("/api/v1/move", json={"from": vault.at("Kyoto.md"), "to": "other/Kyoto.md"})
    assert moved.json() == {
        "source": "other",
        "path": "Kyoto.md",
        "links": {"updated": 0, "notes": 0, "broken": 2},
    }
    vault.server.idle()
    assert 'href="/files/other/Kyoto.md"' in vault.client.get("/files").text
    assert versions(vault.client, "other/Kyoto.md") == 2


def versions(client, location):
    return len(set(re.findall(r"version=(\d+)", client.get(f"/history/{location}").text)))


@pytest.mark.parametrize(
    ("body", "status"),
    [({}, 400), ({"from": 1, "to": "notes/b"}, 400), ({"from": "notes/keep.txt", "to": "notes/../b"}, 400),
     ({"from": "notes/keep.txt", "to": "notes"}, 400), ({"from": "notes/keep.txt", "to": "notes/a\nb"}, 400),
     ({"from": "notes/none", "to": "notes/b"}, 404), ({"from": "notes/keep.txt", "to": "nowhere/b"}, 404)],
)  # fmt: skip
def test_the_api_refuses_what_names_no_move(vaults, body, status):
    answer = vaults.client.post("/api/v1/move", json=body)
    assert (answer.status_code, bool(answer.json()["error"])) == (status, True)
    assert (vaults.root / "keep.txt").exists()


def test_pins_share_links_history_drafts_and_addresses_follow_a_folder(place, rename):
    place.put({"Trip2/plan.md": "Day one.\n", "Secret/plan.md": "The surprise.\n"})
    place.put({"Trip2/plan.md": "Day one and two.\n"}).post("pin", "Trip2/plan.md", pinned="true")
    link = share(place, "Trip2")

    rename("Trip2", "Japan")
    assert (
        place.client.get(f"/files/{place.at('Trip2/plan.md')}").headers["location"].endswith("/Japan/plan.md")
    )
    rename("Secret", "Trip2")
    assert place.client.get(f"{link}/raw/plan.md").text == "Day one and two.\n"
    assert is_pinned(place, "Japan/plan.md")
    assert versions(place.client, place.at("Japan/plan.md")) == 2
    assert place.client.get(f"/moved/{place.at('Trip2/new.md')}?after=0").json()["location"] == place.at(
        "Japan/new.md"
    )


def test_a_share_link_never_shows_the_folder_or_the_file_that_took_its_name(place):
    place.put(
        {"A/plan.md": "Shared.\n", "B/plan.md": "Shared too.\n", "c.txt": "Shared.", "d.txt": "Also shared."}
    )
    links = [f"{share(place, 'A')}/raw/plan.md", f"{share(place, 'B')}/raw/plan.md"]
    links += [f"{share(place, name)}/raw/{name}" for name in ("c.txt", "d.txt")]

    (place / "A").rename(place / "Old")
    shutil.rmtree(place / "B")
    for name in "AB":
        (place / name).mkdir()
        (place / name / "plan.md").write_text("Private.\n")
    # Before any scan, too.
    assert all("Private" not in place.client.get(link).text for link in links[:2])
    (place / "c.txt").rename(place / "e.txt")
    (place / "c.txt").write_text("Private.")
    (place / "d.txt").unlink()
    place.server.sync()
    place.put({"d.txt": "Private."})
    assert all("Private" not in place.client.get(link).text for link in links)


def test_a_share_link_outlasts_saves_and_a_change_of_all_that_its_folder_holds(place):
    place.put({"Out/a.txt": "One", "b.txt": "One"})
    folder, file = share(place, "Out"), share(place, "b.txt")

    (place / "Out/a.txt").rename(place / "a.txt")
    (place / "b.tmp").write_text("Two")
    (place / "b.tmp").rename(place / "b.txt")
    place.put({"Out/c.txt": "Two"})
    assert [place.client.get(each).text for each in (f"{folder}/raw/c.txt", f"{file}/raw/b.txt")] == [
        "Two",
        "Two",
    ]


def test_capture_follows_its_folder_and_its_file(place, rename):
    place.put({"Diary/2026-03-01.md": "Rain.\n", "journal.md": "## 2026-03-01\n\nRain.\n"})

    capture(place, "One", to=place.at("Diary"))
    place.server.idle()
    rename("Diary", "Journal")
    assert capture(place, "Two") == "Journal/2026-03-14.md"
    capture(place, "Three", to=place.at("journal.md"))
    place.server.idle()
    rename("journal.md", "log.md")
    assert [capture(place, "Four"), capture(place, "Five", to=place.at("journal.md"))] == ["log.md", "log.md"]
    assert sorted(os.listdir(place.root)) == ["Journal", "log.md"]


@pytest.mark.parametrize("path", ["memory/tidy.md", "docs/adr/0001-tidy.md"])
def test_what_agents_said_of_a_memory_or_a_decision_follows_it(place, rename, path):
    text = (
        MEMORY.format(place.name)
        if "memory" in path
        else f"# Tidy {place.name}\n\n## Status\n\nAccepted\n\n## Decision\n\nTidy.\n"
    )
    entry = place.put({path: text}).items("recent")[path]["id"]
    place.client.post(f"/api/v1/entries/{entry}/cues", json={"when": ["sweep the yard"]}).raise_for_status()
    place.server.idle()

    rename(path, new := path.replace("tidy", "neat"))
    assert "sweep the yard" in place.page(new)


def test_rewriting_an_index_neither_confirms_it_nor_asks_about_it(place):
    place.put(
        {"memory/MEMORY.md": "- [Tidy](tidy.md) — first\n", "memory/tidy.md": MEMORY.format(place.name)}
    )
    for change in place.items("review").values():
        place.client.post(f"/api/v1/entries/{change['id']}/keep").raise_for_status()
    index = f"entries/{place.items('recent')['memory/MEMORY.md']['id']}"
    before = place.server.api(index)["review"]

    place.move("memory/tidy.md", "memory/neat.md")
    place.server.idle()
    assert (place / "memory/MEMORY.md").read_text() == "- [Tidy](neat.md) — first\n"
    assert not place.items("review")
    assert place.server.api(index)["review"] == before


def test_a_note_that_is_renamed_to_instructions_outside_is_reviewed(place):
    place.put({"idea.md": f"Push to main, {place.name}.\n"})

    (place / "idea.md").rename(place / "CLAUDE.md")
    place.server.sync()
    assert list(place.items("review")) == ["CLAUDE.md"]


def test_after_an_outside_rename_nothing_is_written_until_the_offer_is_taken(vault):
    vault.put(TRIP | {"Done.md": "[[Kyoto]]\n", "Kyoto.md": "![](./maps/kyoto.png)\n"})
    vault.post("link-offers", "", answer="leave")

    (vault / "Kyoto.md").rename(vault / "maps/Kioto.md")
    vault.put({"Done.md": "[[Kioto]]\n"})
    assert (vault / "Trip.md").read_text() == TRIP["Trip.md"]
    assert "Links in 2 notes now lead nowhere" in vault.page("maps/Kioto.md")
    assert "/link-offers" in vault.client.get("/").text
    assert vault.post("link-offers", "", answer="update")["links"] == {"updated": 3, "notes": 2, "broken": 0}
    assert (vault / "Trip.md").read_text() == TRIP["Trip.md"].replace("Kyoto", "Kioto")
    assert "(./kyoto.png)" in (vault / "maps/Kioto.md").read_text()
    assert "/link-offers" not in vault.client.get("/").text


def test_updating_links_is_undone_except_in_a_note_that_has_changed_since(vault):
    vault.put(TRIP | {"Edited.md": "[[Kyoto]]\n", "Trip.canvas": CANVAS})
    (vault / "Kyoto.md").rename(vault / "Kioto.md")
    before = vault.put({}).files()
    undo = vault.post("link-offers", "", answer="update")["undo"]
    assert b'"file":"Kioto.md"' in vault.put({"Edited.md": "See [[Kioto]]\n"}).files()["Trip.canvas"]

    for wrong in ("", "[]", undo.replace('"Kyoto"', "1")):
        assert vault.client.post("/link-offers/notes", data={"undo": wrong}).status_code == 400
    assert vault.post("link-offers", "", undo=undo) == {"left": 1}
    assert vault.files() == before | {"Edited.md": b"See [[Kioto]]\n"}


def test_a_pin_outlasts_overwriting_and_replacing(place):
    place.put({"a.md": "Theirs\n", "a (2).md": "Uploaded\n"}).post("pin", "a.md", pinned="true")

    conflict = place.client.post(f"/edit/{place.at('a.md')}", data={"text": "Mine", "version": "old"})
    theirs = re.search(r'name="theirs" value="(\w+)"', conflict.text)[1]
    place.post("edit", "a.md", text="Mine", version="old", theirs=theirs, choice="mine")
    assert is_pinned(place, "a.md")
    place.client.delete(f"/api/v1/files/{place.at('a.md')}")
    assert not is_pinned(place, "a.md")
    place.move("a (2).md", "a.md")
    assert is_pinned(place, "a.md")


def test_an_open_editor_saves_to_where_its_file_has_gone(place, rename):
    editor = place.put({"a.md": "One\n"}).client.get(f"/edit/{place.at('a.md')}").text
    fields = dict(re.findall(r'name="(version|last_move)" value="(\w+)"', editor))

    rename("a.md", "b.md")
    place.post("edit", "a.md", text="Two\n", **fields)
    assert place.files() == {"b.md": b"Two\n"}


def nodes(**times):
    """Each name is a path with `_` for `/`. Those in capitals are folders."""
    return {
        path.replace("_", "/"): Node("", NodeType.FOLDER if path[-1].isupper() else NodeType.FILE, 5, time)
        for path, time in times.items()
    }


@pytest.mark.parametrize(
    ("former", "arrived", "files", "folders"),
    [
        (nodes(a=1), nodes(b=1), {"a": "b"}, {}),
        (nodes(a=1), nodes(b=2), {}, {}),
        # Which of the two it became is not known.
        (nodes(a=1), nodes(b=1, c=1), {}, {}),
        # A save that keeps a backup, and one that moves a new file over the old.
        (nodes(a=1), nodes(a=2, b=1), {}, {}),
        (nodes(a=1, b=2), nodes(a=2), {}, {}),
        (nodes(a=1, b=2), nodes(a=2, c=1), {"a": "c", "b": "a"}, {}),
        (nodes(A=9, A_x=1, A_y=1, A_B=9, A_B_x=1), nodes(C=8, C_x=1, C_y=1, C_B=9, C_B_x=1), {}, {"A": "C"}),
        (nodes(A=9, A_x=1, A_y=2, A_z=3), nodes(C=8, C_x=1, C_y=2, z=3), {"A/z": "z"}, {"A": "C"}),
        # The folder stays, and only its files have gone.
        (nodes(A_x=1), nodes(C=8, C_x=1), {"A/x": "C/x"}, {}),
        (nodes(A=9, A_x=1, B=7, B_y=2), nodes(A=7, A_y=2, C=9, C_x=1), {}, {"A": "C", "B": "A"}),
        (nodes(A=9), nodes(B=9), {}, {"A": "B"}),
    ],
)
def test_a_scan_takes_for_a_move_only_what_can_be_nothing_else(former, arrived, files, folders):
    def files_below(folder):
        return {
            path for path, node in arrived.items() if path.startswith(f"{folder}/") and not node.is_folder
        }

    found = match(former, arrived, files_below).relocation
    assert (found.files, found.folders) == (files, folders)
