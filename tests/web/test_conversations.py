import re
from datetime import UTC, datetime

import pytest

from tests.support.agents import html_of, link_in, serving, words_of
from tests.support.files import write
from tests.support.formats import API_KEY, PRIVATE_KEY, claude, jsonl, long_talk, tool

FOLDER = "claude/projects/-home-u-parent-my-app"
WORK = jsonl(
    claude("user", "Is <img src=x onerror=alert(1)> the **kestrel** back?"),
    claude("assistant", [{"type": "thinking", "thinking": "Pondering perches"}]),
    *tool("Bash", {"command": "env"}, f"zebrafinch KEY={API_KEY}\n{PRIVATE_KEY}"),
    *tool(
        "Edit",
        {"file_path": "/a/birds.py", "old_string": "a\nowl\nb", "new_string": "a\nhawk\nb"},
        "ok",
        "t2",
    ),
    *tool("Read", {"file_path": "/a/long.txt"}, "start " * 1000 + "midway " + "end " * 1000, "t3"),
    claude("assistant", "It is **back**, as a List<Bird>."),
)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    files = {
        f"{FOLDER}/work.jsonl": WORK,
        f"{FOLDER}/long.jsonl": long_talk(400),
        f"{FOLDER}/terse.jsonl": jsonl(*(claude("user", f"t{turn}t") for turn in range(300))),
        f"{FOLDER}/noisy.jsonl": jsonl(claude("user", "List them"), *tool("Bash", {}, "kestrel " * 9)),
        f"{FOLDER}/torn.jsonl": jsonl(claude("user", "Before"))
        + '{"type": "us\n'
        + jsonl(claude("user", "After")),
    }
    with serving(tmp_path_factory.mktemp("conversations"), files) as running:
        yield running


def test_messages_show_and_tool_calls_are_folded(server):
    html = html_of(server, f"/files/{FOLDER}/work.jsonl", start=0)
    unfolded = words_of(re.sub(r"</summary>.*</details>", "", html, flags=re.DOTALL))
    assert "my-app" in unfolded
    assert "Edited birds.py, read 1 file, ran 1 command" in unfolded
    assert "Pondering" not in unfolded
    assert "<del>owl</del>" in html
    assert "<ins>hawk</ins>" in html


def test_what_was_typed_stays_text(server):
    html = html_of(server, f"/files/{FOLDER}/work.jsonl")
    assert "Is &lt;img src=x onerror=alert(1)&gt; the **kestrel** back?" in html
    assert "<strong>back</strong>, as a List&lt;Bird&gt;." in html


def test_long_output_is_cut_and_can_be_seen_in_full(server):
    html = html_of(server, f"/files/{FOLDER}/work.jsonl")
    assert "midway" not in html
    assert "midway" in html_of(server, link_in(html, "Show all of it"))


def test_keys_are_masked_in_view_snippets_and_index_and_raw_is_a_tap_away(server):
    (hit,) = server.api("search", q="zebrafinch")["items"]
    html = html_of(server, hit["url"])
    for shown in (html, str(hit), str(server.api(f"entries/{hit['id']}"))):
        assert "api03" not in shown
        assert "b3Blbn" not in shown
    assert server.paths("search", q=API_KEY) == []
    assert not [path for path in server.data_dir.rglob("*.db*") if b"api03" in path.read_bytes()]
    assert API_KEY in words_of(html_of(server, link_in(html, "Raw file")))


def test_what_was_said_outranks_tool_output(server):
    assert [path.rpartition("/")[2] for path in server.paths("search", q="kestrel")] == [
        "work.jsonl",
        "noisy.jsonl",
    ]


@pytest.mark.parametrize("turn", [0, 11, 250, 399])
def test_a_hit_opens_at_its_message(server, turn):
    results = html_of(server, "/search", q=f"answer a{turn}a")
    html = html_of(server, link_in(results, "long.jsonl"))
    assert html.count('id="match"') == 1
    assert words_of(html.partition('id="match">')[2]).startswith(f"Answer a{turn}a")


@pytest.mark.parametrize("word", ["a11a", "a250a", "t0t", "t39t", "t45t", "t170t"])
def test_the_address_of_a_hit_shows_its_message_without_the_query(server, word):
    (hit,) = server.api("search", q=word)["items"]
    assert word in html_of(server, hit["url"]).partition("</header>")[2]


def test_a_long_conversation_comes_in_pages_and_is_one_row_of_the_feed(server):
    first = html_of(server, link_in(html_of(server, f"/files/{FOLDER}/long.jsonl"), "Read it all"))
    assert ("q0q" in first, "q20q" in first) == (True, False)
    assert "q20q" in html_of(server, link_in(first, 'id="show-later"'))
    assert "a399a" in html_of(server, link_in(first, ">End<"))
    assert sum(path.endswith("long.jsonl") for path in server.paths("recent")) == 1


@pytest.mark.parametrize(
    "options", ["start=7", "start=99999999999", "before=1", "show=99999999999", "entry=said-1"]
)
def test_an_address_from_before_the_file_changed_still_opens(server, options):
    assert "Raw file" in html_of(server, f"/files/{FOLDER}/long.jsonl?{options}")


def test_a_conversation_that_is_still_going_opens_at_its_end(server):
    latest = claude("assistant", "Still at it", datetime.now(UTC).isoformat())
    latest["message"]["stop_reason"] = "tool_use"
    write(server.root, f"{FOLDER}/going.jsonl", jsonl(*[claude("user", "Go on")] * 100, latest))
    digest = html_of(server.sync(), f"/files/{FOLDER}/going.jsonl")
    assert "Still at work" in digest
    assert "Still at it" in html_of(server, link_in(digest, "Read it all"))


def test_a_notice_counts_unreadable_lines(server):
    words = words_of(html_of(server, f"/files/{FOLDER}/torn.jsonl"))
    assert "1 record could not be read." in words
    assert "After" in words


def test_half_a_record_appears_once_when_completed_and_is_gone_when_deleted(server):
    path, content = (
        f"{FOLDER}/live.jsonl",
        jsonl(claude("user", "Hello"), claude("assistant", "A goldcrest.")),
    )
    write(server.root, path, content[:-12])
    assert server.sync().paths("search", q="goldcrest") == []

    file = write(server.root, path, content)
    assert len(server.sync().paths("search", q="goldcrest")) == 1
    words = words_of(html_of(server, f"/files/{path}"))
    assert (words.count("goldcrest"), "could not be read" in words) == (1, False)

    file.unlink()
    assert "is gone" in words_of(html_of(server, f"/files/{path}", 404))
    assert server.sync().paths("search", q="goldcrest") == []
