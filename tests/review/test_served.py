"""Review through a real server: its API, its pages without script, and its restarts."""

import shutil

from tests.support.files import write
from tests.support.pages import row_links, words
from tests.support.reviewing import INDEX, TOPIC

RULES = "# Rules\n\n- Use tabs.\n"


def write_all(root, files):
    for path, text in files.items():
        write(root, path, text)


def decide(server, item, action, **options):
    return server.client.post(f"/api/v1/entries/{item['id']}/{action}", **options)


def test_the_api_lists_and_decides(serve, root):
    write_all(root, {"CLAUDE.md": RULES, "memory/MEMORY.md": INDEX, "memory/deploys.md": TOPIC})
    server = serve(root, "--writable")
    assert server.api("review") == {"items": [], "next": None, "total": 0}

    write_all(root, {"CLAUDE.md": RULES + "- Prefer quinces.\n- Prefer <b>medlars</b>.\n- Prefer sloes.\n"})
    server.sync()
    page = server.api("review", limit=2, kind="instructions")
    quinces, medlars = page["items"]
    (sloes,) = server.api("review", cursor=page["next"])["items"]
    assert (quinces["snippet"], quinces["change"], quinces["path"]) == (
        "Prefer quinces.",
        "added",
        "CLAUDE.md",
    )
    assert server.api(f"entries/{quinces['id']}")["text"] == "- Prefer quinces."
    assert "Prefer &lt;b&gt;medlars" in server.client.get(medlars["url"]).text
    assert server.api("review", kind="skill")["items"] == []

    assert decide(server, quinces, "keep").status_code == 200
    assert decide(server, quinces, "forget").status_code == 409
    assert decide(server, {"id": "0" * 20}, "keep").status_code == 404
    assert decide(server, sloes, "correct", json={"text": 3}).status_code == 400
    assert (
        decide(server, sloes, "correct", json={"text": "Prefer plums."}).json()["original_unchanged"] is False
    )
    forgotten = decide(server, medlars, "forget").json()
    assert (root / "CLAUDE.md").read_text() == RULES + "- Prefer quinces.\n- Prefer plums.\n"
    assert server.idle().paths("search", q="medlars") == []
    assert server.api(f"entries/{quinces['entry']}")["review"] == "corrected"

    server.client.post(f"/api/v1/decisions/{forgotten['decision']}/undo").raise_for_status()
    assert [item["id"] for item in server.api("review")["items"]] == [medlars["id"]]

    reply = server.client.post(
        f"/review/{medlars['id']}/keep", data={"back": "//example.com/"}, follow_redirects=True
    )
    assert (reply.url.path, server.api("review")["total"]) == ("/", 0)


def test_deleting_the_cache_loses_no_decision_and_no_version(serve, root):
    files = {"CLAUDE.md": RULES, "AGENTS.md": RULES, "memory/MEMORY.md": INDEX, "memory/deploys.md": TOPIC}
    write_all(root, files)
    server = serve(root)
    changed = RULES + "- Prefer quinces.\n- Prefer medlars.\n- Prefer sloes.\n- Prefer figs.\n"
    write_all(root, {"CLAUDE.md": changed})
    quinces, medlars, sloes, figs = server.sync().api("review")["items"]
    (topic,) = server.api("search", q="roll back")["items"]
    decide(server, quinces, "keep")
    decide(server, sloes, "correct", json={"text": "Prefer plums."})
    assert (
        "The original is unchanged: notes is read-only" in decide(server, medlars, "forget").json()["message"]
    )
    forgotten = decide(server, topic, "forget").json()

    server.stop()
    shutil.rmtree(server.data_dir / "cache")
    (root / "AGENTS.md").unlink()
    write(root, "GEMINI.md", RULES)
    server.start().idle()

    waiting = server.api("review")["items"]
    assert sorted((item["path"], item["change"]) for item in waiting) == [
        ("AGENTS.md", "removed"),
        ("CLAUDE.md", "added"),
        ("GEMINI.md", "added"),
    ]
    assert figs["id"] in [item["id"] for item in waiting]
    found = {
        word: server.paths("search", q=word) for word in ("quinces", "plums", "medlars", "sloes", "deploys")
    }
    assert found == {
        "quinces": ["CLAUDE.md"],
        "plums": ["CLAUDE.md"],
        "medlars": [],
        "sloes": [],
        "deploys": [],
    }
    assert "Deploy routine" not in words(server.client.get("/memory").text)
    assert "You forgot this, but the file is unchanged" in words(server.client.get(topic["url"]).text)
    assert (root / "CLAUDE.md").read_text() == changed

    newest, oldest = row_links(server.client.get("/history/notes/CLAUDE.md").text)
    assert "Prefer medlars." in words(server.client.get(newest).text)
    assert "Use tabs." in words(server.client.get(oldest).text)
    server.client.post(f"/api/v1/decisions/{forgotten['decision']}/undo").raise_for_status()
    assert server.api(f"entries/{topic['id']}")["text"] == TOPIC
