import io
import json
import zipfile
from datetime import date, datetime

import pytest

from tests.support.files import write
from tests.support.formats import API_KEY, read

JRNL = "[2026-03-01 09:05:00 PM] Sowed beans. *\nBy the @fence.\n[ ] twine\n\n[2026-03-02 07:00] Frost.\n"
DAY_ONE = {
    "metadata": {"version": "1.0"},
    "entries": [
        {
            "uuid": "A1",
            "creationDate": "2026-03-14T23:30:00Z",
            "timeZone": "Asia/Tokyo",
            "text": r"Blossom\!",
        },
        {"uuid": "B2", "creationDate": "2026-03-16T08:00:00Z", "timeZone": "Nowhere", "tags": ["trip"]},
        {"uuid": "C3", "creationDate": "soon"},
    ],
}


@pytest.mark.parametrize(
    "path",
    [
        *(
            "2026-03-14.md",
            "journals/2026_03_14.md",
            "journals/2026_03_14.org",
            "2026/03/14.md",
            "20260314.md",
        ),
        *("2026/03-March/2026-03-14 Saturday.md", "14.03.2026.md", "March 14th, 2026.md", "2026.03.14.txt"),
        *("diary/2026-03-14 first frost.md", "2026年3月14日.md"),
    ],
)
def test_a_note_named_after_its_day(root, path):
    entry = read(root, path, "Sowed beans.\n").entry
    assert (entry.kind, entry.time) == ("diary", datetime(2026, 3, 14))


def test_a_name_that_could_be_two_days_is_not_guessed(root):
    result = read(root, "03-04-2026.md", "Sowed beans.\n")
    assert result.entry.kind == "note"
    assert "two days" in result.notices[0]

    write(root, ".obsidian/daily-notes.json", '{"format": "DD-MM-YYYY"}')
    assert read(root, "03-04-2026.md").entry.time == datetime(2026, 4, 3)


def test_logseqs_bookkeeping_is_no_snippet(root):
    text = "- DONE Sowed beans\n  id:: 12ab\n  :LOGBOOK:\n  CLOCK: [2026-03-14]\n  :END:\n"
    assert read(root, "journals/2026_03_14.md", text).entry.snippet == "Sowed beans"


def test_one_file_with_dated_headings(root):
    text = "---\ntags: a\n---\n# Log\n\n## 2026-03-01 Beans\n\nSowed.\n\n## 2 March 2026\n\nFrost.\n"
    beans, frost = read(root, "log.md", text).entries
    assert (beans.title, beans.text, beans.facts.position.lines) == ("Beans", "Sowed.", (6, 8))
    assert (frost.kind, frost.time) == ("diary", datetime(2026, 3, 2))

    longer = text.replace("# Log\n", "# Log\n\n## 2026-02-28\n\nDug.\n")
    assert [entry.id for entry in read(root, "log.md", longer).entries[1:]] == [beans.id, frost.id]


@pytest.mark.parametrize("name", ["2026-03-01.md", "diary.md"])
def test_a_key_is_masked_in_an_agents_diary_but_not_in_a_persons(root, name):
    text = f"## 2026-03-01\n\nUsed {API_KEY}\n"
    assert API_KEY not in repr(read(root, f".claude/diary/{name}", text).items)
    assert API_KEY in read(root, f"diary/{name}", text).entry.text


def test_jrnl(root):
    beans, frost = read(root, "journal.txt", JRNL).entries
    assert (beans.title, beans.time, beans.tags) == ("Sowed beans.", datetime(2026, 3, 1, 21, 5), ("fence",))
    assert (beans.facts.by_name, beans.facts.position.lines) == ({"starred": True}, (1, 3))
    assert frost.title == "Frost."


def test_a_programs_log_is_no_journal(root):
    log = "[2026-03-01 09:05:00] started\n[2026-03-01 09:05:01] listening\n"
    assert read(root, "server.txt", log).format == "plain"


@pytest.mark.parametrize("zipped", [False, True])
def test_day_one(root, zipped):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as export:
        export.writestr("Journal.json", json.dumps(DAY_ONE))
    result = read(root, "export.zip", archive.getvalue()) if zipped else read(root, "Journal.json", DAY_ONE)
    blossom, wordless = result.entries
    assert (blossom.text, blossom.time.date()) == ("Blossom!", date(2026, 3, 15))
    assert (wordless.title, wordless.tags) == ("Monday 16 March 2026", ("trip",))
    assert result.notices == ["1 record could not be read."]
