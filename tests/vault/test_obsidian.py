import json
import re
from datetime import datetime
from unicodedata import normalize

import pytest

from pocketleaf.content.moment import format_moment
from pocketleaf.content.note import Note
from pocketleaf.content.vault import App, Vault, obsidian_vault
from pocketleaf.content.vault_note import without_comments
from pocketleaf.formats.reading.slugs import memory_title
from tests.vault.test_following import capture

BASE = "views:\n  - type: table\n    name: Last seen\n"


def settings(**files):
    return {f".obsidian/{name.replace('_', '-')}.json": json.dumps(value) for name, value in files.items()}


def article(html):
    return re.search(r"<article.*</article>", html, re.DOTALL)[0]


def test_a_note_in_a_vault_is_titled_by_its_name_and_others_by_an_opening_top_level_heading(place):
    notes = {
        "Restic.md": "# Links\n",
        "b.md": "## Install\n",
        "c.md": "```\nx\n```\n# Late\n",
        "d.md": "Hi\n# Late\n",
    }
    place.put(notes | {"v/.obsidian/app.json": "{}", "v/Restic.md": "---\ntitle: Other\n---\n# Links\n"})

    titles = {path: item["title"] for path, item in place.items("recent").items()}
    assert titles == {"Restic.md": "Links", "b.md": "b", "c.md": "c", "d.md": "d", "v/Restic.md": "Restic"}
    assert "<h1>Restic</h1>" in place.page("v/Restic.md")


@pytest.mark.parametrize(
    ("name", "description", "title"),
    [
        (
            "closes-n-required-in-pr-bodies",
            "PR bodies need Closes #N — or it stays open",
            "PR bodies need Closes #N",
        ),
        ("feedback-pr-review", "How to review", "PR review"),
        ("reference_github_bot", "Bots on GitHub", "Reference GitHub bot"),
        ("never-push", "NEVER push. Push is for people", "Never push"),
        ("A name with spaces", "x", "A name with spaces"),
    ],
)
def test_a_slug_reads_well_or_its_description_stands_in(name, description, title):
    assert (
        memory_title(Note({"name": name, "description": description, "type": "feedback"}, ""), "x") == title
    )


def test_a_line_end_breaks_the_line_except_in_a_strict_vault_a_repository_and_a_memory(place):
    folders = {"v": True, "strict": False, "repo": False, "plain": True, ".claude/projects/-x/memory": False}
    marks = {"v/.obsidian/app.json": "{}", "strict/.obsidian/app.json": "{}", "repo/.git/config": ""}
    place.put(marks | {f"{folder}/a.md": "one\ntwo\n" for folder in folders})
    place.put({"strict/.obsidian/app.json": '\ufeff{"strictLineBreaks": true}'})

    assert {folder: "one<br>" in place.page(f"{folder}/a.md") for folder in folders} == folders


def test_properties_show_with_their_links_and_stand_in_for_a_snippet(vault):
    header = 'genre:\n  - "[[Sci-fi]]"\nbare: [[Sci-fi]]\nsite: https://example.org/a_b_\n'
    header += 'note: "<b>*x*</b>"\nseen:\nyear: 1982'
    vault.put({"Film.md": f"---\n{header}\n---\n", "Genres/Sci-fi.md": ""})

    shown = article(vault.page("Film.md"))
    assert shown.count('/Genres/Sci-fi.md"') == 2
    assert all(each in shown for each in (" open>", 'href="https://example.org/a_b', "&lt;b&gt;*x*", "Empty"))
    assert vault.items("recent")["Film.md"]["snippet"].startswith("Sci-fi · ")
    assert "Film" in vault.page("Genres/Sci-fi.md").partition("Linked from")[2]


def test_comments_stay_out_of_the_page_the_snippets_and_the_tags(vault):
    text = "%%\nhush #private\n\n- [ ] hush\n%%\nQuince %%hush%% jam `%%kept%%`\n\n"
    text += "- [ ] Pick\n\n%% hush to the end\n"
    vault.put({"a.md": "Quince\n"}).put({"a.md": text, "b.md": "![[a]]"})

    shown = article(vault.page("a.md"))
    found = json.dumps([vault.items("search", q="quince"), vault.items("recent")])
    assert "%%kept%%" in shown
    assert "hush" not in vault.client.get("/").text
    assert not re.search("hush|private", shown + found + article(vault.page("b.md")))
    vault.post(
        "tick", "a.md", task=re.search(r'data-task="(\w+)"', shown)[1], position=0, among=1, done="true"
    )
    assert (vault / "a.md").read_text() == text.replace("[ ] Pick", "[x] Pick")


def test_a_list_that_is_indented_under_a_line_of_text_is_a_list(vault):
    vault.put({"a.md": "Steps:\n\t- one\n\t\t- two\n\t- three\n"})
    assert article(vault.page("a.md")).count("<li>") == 3


def test_outside_a_vault_a_lone_mark_hides_nothing():
    text = "Use %% for a percent sign.\n\nAnd 5%% here.\n"
    assert without_comments(text, None) == text


def test_excluded_files_leave_feed_and_search_but_still_open_and_have_their_links_rewritten(vault):
    files = {
        "House.md": "boiler [[Old]]",
        "Archive/Old.md": "boiler [[House]]",
        "x/draft 1.md": "boiler",
        "Archive/damaged.pdf": b"%PDF-1.4",
    }
    vault.put(files).put(settings(app={"userIgnoreFilters": ["archive/", "/draft \\d/", "/(/"]}))

    assert list(vault.items("search", q="boiler")) == list(vault.items("recent")) == ["House.md"]
    assert '/Archive/Old.md"' in vault.page("House.md")
    vault.move("House.md", "Home.md")
    assert "Home</a>" in vault.page("Archive/Old.md")
    assert len(vault.put(settings(app={})).items("search", q="boiler")) == 3


def test_a_filter_that_would_run_for_hours_and_damaged_settings_exclude_nothing():
    assert not Vault(App.OBSIDIAN, "", excluded=("/^(a|a)*$/",)).excludes("a" * 60 + "!")
    for text in ("", "[", "[1]", '{"userIgnoreFilters": [1, null], "folder": 3, "newFileLocation": []}'):
        assert not obsidian_vault("", "v", lambda _, text=text: text).excludes("a.md")


def test_a_base_is_a_card_that_opens_in_obsidian(vault):
    vault.put({"B/My films.base": BASE, "a.md": f"![[My films.base#Last seen]]\n\n```base\n{BASE}```\n"})

    url = f"obsidian://open?vault={vault.name}&amp;file="
    for path, urls in (
        ("B/My films.base", ["B%2FMy%20films.base"]),
        ("a.md", ["B%2FMy%20films.base", "a.md"]),
    ):
        shown = article(vault.page(path))
        assert re.findall(f'href="{re.escape(url)}([^"]*)"', shown) == urls
        assert "Last seen" in shown
        assert "type:" not in shown


def test_a_files_exact_name_wins_and_a_link_stays_within_its_vault(vault):
    vault.server.root.joinpath("Elsewhere.md").write_text("x")
    vault.put(
        {
            "042.jpg.md": "![[042.jpg]] [[Elsewhere]] [[sub/a]]",
            "img/042.jpg": b"x",
            "sub/a.md": "",
            "x/sub/a.md": "",
        }
    )

    shown = article(vault.page("042.jpg.md"))
    assert f'src="/rendition/{vault.at("img/042.jpg")}' in shown
    assert f'href="/files/{vault.at("sub/a.md")}"' in shown
    assert f'href="/edit/{vault.at("Elsewhere.md")}"' in shown


def test_a_link_to_nothing_makes_its_note_where_the_vault_wants_new_ones(vault):
    vault.put(
        settings(app={"newFileLocation": "folder", "newFileFolderPath": "Inbox"})
        | {"x/a.md": "[[New]] [[y/Z]] ![[gone.png]]"}
    )

    assert re.findall(rf'href="/edit/{vault.at()}/([^"]*)"', article(vault.page("x/a.md"))) == [
        "Inbox/New.md",
        "y/Z.md",
    ]


def test_names_that_differ_only_in_unicode_form_are_one_name(vault):
    stored = normalize("NFD", "Été/Café.md")
    vault.put({stored: "Open", "a.md": "[[Café]] [b](Été/Café.md)", "b.md": ""})

    assert len(re.findall(r'href="/files/[^"]*Cafe%CC%81.md"', article(vault.page("a.md")))) == 2
    assert "Linked from" in vault.page(stored)
    assert vault.client.get(f"/files/{vault.at('Été/Café.md')}", follow_redirects=True).status_code == 200
    assert vault.move("b.md", "Été/Café.md").status_code == 409
    made = vault.client.put(f"/api/v1/files/{vault.at('Été/Café.md')}", headers={"If-None-Match": "*"})
    assert made.status_code == 412
    vault.move("b.md", "Été/b.md")
    assert sorted(vault.files()) == sorted(["a.md", stored, normalize("NFD", "Été/b.md")])


def test_the_editor_is_offered_names_aliases_headings_and_tags(vault):
    kyoto = "---\naliases: [Old capital]\n---\n## Temples\n#travel/japan #tea"
    vault.put({"a.md": "#tea", "R/Kyoto.md": kyoto, "x/Plan.md": "", "y/Plan.md": "", "kyoto 042.jpg": b"x"})

    def offered(**typed):
        return [
            each["text"]
            for each in vault.client.get(f"/suggestions/{vault.at('a.md')}", params=typed).json()["items"]
        ]

    assert offered(link="kyo") == ["[[Kyoto]]", "[[kyoto 042.jpg]]"]
    assert sorted(offered(link="plan")) == ["[[x/Plan]]", "[[y/Plan]]"]
    assert offered(link="capital") == ["[[Kyoto|Old capital]]"]
    assert offered(link="Kyoto#te") == ["[[Kyoto#Temples]]"]
    assert offered(link="042") == ["[[kyoto 042.jpg]]"]
    assert offered(tag="t") == ["#tea", "#travel/japan"]
    assert offered(link="'%_\0") == []


def test_a_diary_line_starts_the_daily_note_from_its_template_also_after_the_folder_is_renamed(vault):
    daily = {"folder": "Daily/", "format": "YYYY/MM-MMM/[Day] Do", "template": "T/Day"}
    vault.put(
        settings(daily_notes=daily) | {"T/Day.md": "# {{title}}, {{date:dddd}}\n[[{{yesterday}}]] {{time}}\n"}
    )

    assert capture(vault, "Dentist at 3", to=vault.at("Daily")) == "Daily/2026/03-Mar/Day 14th.md"
    vault.move("Daily", "Days")
    assert capture(vault, "Tea") == "Days/2026/03-Mar/Day 14th.md"
    expected = "# Day 14th, Saturday\n[[Day 13th]] 09:05\n\n- 09:05 Dentist at 3\n- 09:05 Tea\n"
    assert (vault / "Days/2026/03-Mar/Day 14th.md").read_text() == expected


def test_a_diary_line_goes_into_a_repository_only_when_it_was_chosen(serve, root):
    (root / ".git").mkdir()
    (root / "log.md").write_text("## 2026-03-01\n\nSprint.\n\n## 2026-03-02\n\nMore.\n")
    server = serve(root, "--writable")

    def sent(**fields):
        fields = {"kind": "diary", "text": "Dentist at 3", "at": "2026-03-14T09:05:00+01:00", **fields}
        return server.client.post("/capture", data=fields, headers={"Accept": "application/json"}).json()

    assert "Choose where" in sent()["error"]
    assert "Choose a place" in server.client.get("/capture").text
    assert [sent(to="notes/log.md")["path"], sent()["path"]] == ["log.md", "log.md"]


@pytest.mark.parametrize(
    ("letters", "written"),
    [("YYYY-MM-DD", "2027-01-02"), ("D.M.YY ddd", "2.1.27 Sat"),
     ("gggg-[W]ww GGGG-[W]WW", "2027-W01 2026-W53"), ("MMMM Do, [Q]Q h:mm a", "January 2nd, Q1 3:04 pm")],
)  # fmt: skip
def test_a_day_is_named_as_moment_names_it(letters, written):
    assert format_moment(datetime.fromisoformat("2027-01-02T15:04"), letters) == written


def test_a_new_note_gets_its_ending_and_a_rename_keeps_one_unless_it_is_changed_on_purpose(place):
    def new(name):
        return (
            place.client.get(f"/new-file/{place.at()}", params={"name": name})
            .json()["url"]
            .rpartition("/")[2]
        )

    assert [new(each) for each in ("Dr. Smith", "v1.2", "a.txt", ".gitignore")] == [
        "Dr.%20Smith.md",
        "v1.2.md",
        "a.txt",
        ".gitignore",
    ]
    name = "a.md"
    place.put({name: "", "Trip.d/x": ""})
    for typed, expected in [
        ("Dr. Smith", "Dr. Smith.md"),
        ("b.PDF", "b.PDF"),
        ("c", "c.PDF"),
        ("Makefile.", "Makefile"),
        ("d", "d"),
    ]:
        name = place.post("rename", name, name=typed)["location"].rpartition("/")[2]
        assert name == expected
    assert place.post("rename", "Trip.d", name="Japan")["location"] == place.at("Japan")
