import json

from pocketleaf.cli import main
from pocketleaf.content.secrets import MASK
from tests.archive.conftest import DAY, TALK, conversation
from tests.support.files import write
from tests.support.formats import topic
from tests.support.household import give
from tests.support.remains import files_holding
from tests.support.tools import Agent

REMARK = "Zorblat is leaving for Quuxington"
# As the index has them too, stemmed and one by one.
TRACES = ("zorblat", "quuxington")
TOKEN = "ghp_Zx81Kq02LmNb7VcXa5Sd9FgH3jKl6PoIu4Yt"
OLD, MEMORY, GONE = (
    f"projects/-home-u-api/{name}" for name in ("old.jsonl", "memory/team.md", "memory/news.md")
)


def erase(server, text, **more):
    return server.client.post("/api/v1/erase", json={"text": text, **more}).raise_for_status().json()


def names(places):
    return [f"{each['source']}/{each['path']}" for each in places]


def test_erased_words_are_nowhere_in_the_data_directory_and_stay_out(serve, root, tmp_path):
    claude = tmp_path / "home/.claude"
    said = f"Keep this to yourself: {REMARK}, so plan without him."
    write(claude, TALK, conversation(said, f"Noted. {'So. ' * 42}{REMARK}.", f"Push with {TOKEN}."))
    old = write(
        claude, OLD, conversation(f"{REMARK}!", "Sad about the pelican.", session="old"), age=31 * DAY
    )
    write(claude, MEMORY, topic("Team", f"Standup is at nine.\n\n{REMARK}."))
    write(claude, GONE, topic("News", f"{REMARK.upper()} in May."))
    note = write(root, "diary.md", f"# Monday\n\n{'Rain. ' * 31}Zorblat is\nleaving for **Quuxington**.\n")
    write(root, "windows.txt", f"{REMARK}\r\n".encode("utf-16"))
    write(root, "mem.jsonl", json.dumps({"type": "entity", "name": "Bo", "observations": [REMARK]}) + "\n")
    write(root, "other.md", "The heron stays.")
    server = serve(root, "--agents", "--writable", env={"HOME": str(tmp_path / "home")})
    post, data = server.client.post, server.data_dir

    def id_of(path):
        return next(each["id"] for each in server.api("recent")["items"] if each["path"] == path)

    old.unlink()
    write(claude, MEMORY, topic("Team", f"Standup is at ten.\n\n{REMARK}."))
    write(data, "computers/9/files/.claude/projects/p/a.jsonl", conversation(said))
    write(data, f"uploads/{'a' * 32}", said)
    server.sync()
    agent, team = Agent(server), id_of(MEMORY)
    corrected = post(
        f"/api/v1/entries/{team}/correct", json={"text": f"Standup is at six.\n\n{REMARK}."}
    ).json()
    post(f"/api/v1/entries/{id_of(GONE)}/forget").raise_for_status()
    quotes = [{"conversation": id_of(TALK), "text": said}]
    post("/api/v1/proposals", json={"text": f"Plan for this: {REMARK}.", "quotes": quotes}).raise_for_status()
    post(f"/api/v1/entries/{team}/outcome", json={"success": True, "note": REMARK}).raise_for_status()
    post(f"/api/v1/entries/{team}/cues", json={"when": [f"asked why {REMARK}"]})
    post("/api/v1/hook", json={"hook_event_name": "UserPromptSubmit", "prompt": REMARK, "cwd": "/home/u/api"})
    for query in ("quuxington", REMARK):
        post("/search/recent", data={"q": query})
    assert main(["backup", str(tmp_path / "backup"), "--data-dir", str(data)]) == 0
    waiting, trust = server.idle().api("review")["total"], server.api(f"entries/{team}")["trust"]
    assert trust != "unconfirmed"

    survey = erase(server, REMARK)
    assert all(survey["touches"].values())
    assert {path.split("/")[0] for path in files_holding(data, *TRACES)} >= {"archive", "cache", "computers"}
    originals = [
        f"claude/{MEMORY}",
        f"claude/{TALK}",
        "notes/diary.md",
        "notes/mem.jsonl",
        "notes/windows.txt",
    ]
    assert (names(survey["originals"]), names(survey["trashed"])) == (originals, [f"claude/{GONE}"])

    assert erase(server, REMARK, confirm=True) == survey | {"erased": True}
    assert files_holding(data, *TRACES) == []
    assert server.idle().api("review")["total"] == waiting
    assert server.paths("search", q="pelican") == [OLD]
    after = server.api(f"entries/{team}")
    assert (MASK in after["text"], after["trust"]) == (True, trust)
    assert "Quuxington" in note.read_text()

    # A secret is masked in the catalog, so only its file tells.
    assert names(erase(server, TOKEN, confirm=True)["originals"]) == [f"claude/{TALK}"]
    post(f"/api/v1/decisions/{corrected['decision']}/undo").raise_for_status()
    assert "Standup is at ten." in (claude / MEMORY).read_text()
    write(claude, "projects/-home-u-api/again.jsonl", conversation(said, session="again"))
    write(claude, GONE, topic("News", f"{REMARK} in June."))
    note.write_text(note.read_text() + "More rain.\n")
    agent.remember(f"Mind that {REMARK}.")
    post("/search/recent", data={"q": REMARK})
    assert post(f"/api/v1/entries/{team}/correct", json={"text": REMARK}).status_code == 400
    assert server.sync().paths("search", q="more rain")[0] == "diary.md"
    assert files_holding(data, *TRACES, TOKEN) == []

    server.stop()
    assert main(["restore", str(tmp_path / "backup"), "--data-dir", str(data)]) == 0
    server.start().sync()
    assert files_holding(data, REMARK, TOKEN) == []

    page = server.client.get("/erase").text
    for digest in (data / "erased").glob("*.json"):
        assert digest.stem in page
        assert server.client.post(f"/erase/{digest.stem}/allow").status_code == 303
    assert "diary.md" in server.idle().paths("search", q="quuxington")


def test_the_screen_says_what_it_will_touch_and_names_nothing_hidden(serve, root):
    write(root, "Zorblat leaves.md", "Zorblat leaves <b>soon</b>.")
    server = serve(root)

    def page(text, **more):
        return server.client.post("/erase", data={"text": text, **more})

    assert (page("1234").status_code, page(f"password {MASK}").status_code) == (400, 400)
    assert server.client.post("/api/v1/erase", json={"text": 5}).status_code == 400
    assert not any(erase(server, "finished")["touches"].values())
    shown = page("Zorblat leaves <b>").text
    assert "1 saved version" in shown
    assert "Zorblat leaves &lt;b&gt;" in shown
    done = page("Zorblat leaves", confirm="true").text
    assert "In its name" in done
    assert server.client.get("/history/notes/Zorblat leaves.md").status_code == 200

    (root / "Zorblat leaves.md").unlink()
    write(root, "other.md", "Stays.")
    erase(server.sync(), "Zorblat leaves", confirm=True)
    assert files_holding(server.data_dir, "zorblat") == []
    assert len(list((server.data_dir / "erased").iterdir())) == 1

    write(root, "Quuxington.md", f"{REMARK}.")
    give(server.sync(), "/people/1", notes="none")
    survey = erase(server, "Quuxington")
    assert (survey["touches"], survey["originals"], survey["names"]) == (None, [], [])
    assert "Quuxington.md" not in page(REMARK, confirm="true").text
    assert files_holding(server.data_dir, "zorblat") == []
