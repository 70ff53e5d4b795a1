"""These tests serve a home folder with real repositories, and agents' folders beside them."""

import json
import os
import re
import time
from datetime import UTC, datetime, timedelta

import pytest

from pocketleaf.content.folder_paths import encode
from tests.support.files import write
from tests.support.household import add_person, join
from tests.support.pages import next_page, row_links, words
from tests.support.server import Server, eventually
from tests.support.servers import kinds
from tests.support.servers.kinds import git

HOUR = 3600
DAY = 24 * HOUR


def repository(folder, remote="", *commits):
    folder.mkdir(parents=True, exist_ok=True)
    git(folder, "init")
    if remote:
        git(folder, "remote", "add", "origin", remote)
    for subject, age in commits:
        git(folder, "commit", "--allow-empty", "-m", subject, time=int(time.time() - age))


def talk(home, folder, name, age, *said):
    def line(number, text):
        role = ("user", "assistant")[number % 2]
        stamp = datetime.now(UTC) - timedelta(seconds=age + len(said) - number)
        record = {"type": role, "uuid": f"{name}{number}", "sessionId": name, "cwd": str(folder)}
        return (
            json.dumps(record | {"timestamp": stamp.isoformat(), "message": {"role": role, "content": text}})
            + "\n"
        )

    path = f".claude/projects/{encode(str(folder))}/{name}.jsonl"
    write(home, path, "".join(line(*each) for each in enumerate(said)), age=age)


def fill(home):
    for parent, port in (("job", 8100), ("hobby", 8200)):
        write(home, f"code/{parent}/api/CLAUDE.md", f"- Work for {parent}.", age=40 * DAY)
        memory = f".claude/projects/{encode(f'{home}/code/{parent}/api')}/memory/port.md"
        write(home, memory, f"The server listens on port {port}.", age=40 * DAY)
    shop = home / "code/shop"
    commits = [("Start", 30 * DAY), ("Add the basket", 2 * HOUR), ("Fix the total", HOUR)]
    repository(shop, "https://sam:hunter2@example.org/team/shop.git", *commits)
    git(shop, "worktree", "add", home / "code/shop-fix")
    repository(home / "backup/store", "git@example.org:team/shop.git")
    for number in range(300):
        write(shop, f"part{number % 9}/internal/config/file{number}.go", "package config", age=HOUR + number)
    for day in range(2, 40):
        write(shop, f"old/day{day}.go", "package old", age=day * DAY)
    talk(home, home / "code/shop-fix", "fix", 3 * HOUR, "Mend the basket.", "It is mended.")
    talk(home, "/srv/boat/.worktrees/1", "ask", 600, "Paint the hull.", "Should it be red, or blue?")
    repository(home / "vault", "", ("Back up", HOUR))
    for path in ("CLAUDE.md", ".obsidian/app.json", "Plan.md"):
        write(home, f"vault/{path}", "# Plan", age=1800)


def start(folder):
    home = folder / "me"
    sources = [home / name for name in ("code", "vault", "backup")]
    server = Server(folder, *sources, "--agents", env={"HOME": str(home)})
    server.home = home
    fill(home)
    try:
        yield server.start().idle()
    finally:
        server.stop()


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """Tests leave this one as it is."""
    yield from start(tmp_path_factory.mktemp("projects"))


@pytest.fixture(scope="module")
def changing(tmp_path_factory):
    yield from start(tmp_path_factory.mktemp("projects"))


def projects(server, **options):
    return {each["name"]: each for each in server.api("projects", **options)["items"]}


def screen(server, url, **params):
    return server.client.get(url, params=params or None).raise_for_status().text


def test_projects_are_folders_joined_by_remote_and_worktree(server):
    found = projects(server)

    assert set(found) == {"job/api", "hobby/api", "shop", "boat"}
    assert {os.path.relpath(path, server.home) for path in found["shop"]["paths"]} == {
        *("code/shop", "code/shop-fix", "backup/store")
    }
    assert found["shop"]["remotes"] == ["example.org/team/shop"]
    assert (found["job/api"]["memories"], found["job/api"]["waiting"]) == (1, 0)


def test_projects_come_in_pages(server):
    first = server.api("projects", limit=3)
    assert [*first["items"], *server.api("projects", cursor=first["next"])["items"]] == [
        *projects(server).values()
    ]


def test_project_narrows_lists_by_name_or_id(server):
    for named in ("job/api", projects(server)["job/api"]["id"]):
        assert len(server.paths("recent", project=named)) == 2
        for options in ({"q": "port", "project": named}, {"q": f"project:{named} port"}):
            assert ["8100" in each["snippet"] for each in server.api("search", **options)["items"]] == [True]
    assert [each["project"] for each in server.api("conversations", project="shop")["items"]] == ["shop"]


def test_unclear_name_is_refused_with_the_choices(server):
    unknown, twice = (server.client.get("/api/v1/recent", params={"project": name}) for name in ("x", "api"))

    assert (unknown.status_code, twice.status_code) == (404, 400)
    assert "job/api" in twice.json()["error"]


@pytest.mark.parametrize(("parent", "port"), [("job", "8100"), ("hobby", "8200")])
def test_hook_gives_each_folder_its_own_memory(server, parent, port):
    event = {"prompt": "Which port does the server listen on?", "cwd": f"{server.home}/code/{parent}/api/src"}
    reply = server.client.post("/api/v1/hook", json=event).text
    assert re.findall(r"port (\d+)", reply) == [port]


def test_checkout_on_a_server_and_its_git_source_are_one_project(serve, tmp_path):
    hub, laptop = kinds.GitHttp(tmp_path / "hub"), kinds.OpenSsh(tmp_path / "laptop")
    write(hub.folder, "farm/main.py", "pass")
    with hub, laptop:
        hub.publish("farm")
        repository(
            laptop.folder / "work/barn", hub.table("farm")["url"].removeprefix("git+"), ("Not pushed", 60)
        )
        tables = {"hub": hub.table("farm"), "laptop": laptop.table("work")}
        config = "".join(
            f"[sources.{name}]\n" + "".join(f"{key} = '{value}'\n" for key, value in table.items())
            for name, table in tables.items()
        )
        server = serve("--config", write(tmp_path, "config.toml", config))

        assert len(projects(server)) == 1
        assert re.search(r"2 commits \w{7} Change \w{7} Not pushed", words(screen(server, "/")))


def test_work_is_one_card_that_opens_to_all_of_it(server):
    feed = screen(server, "/")
    boat, *_, shop = row_links(feed)[:4]

    assert re.search(r"boat .*? Waiting for your answer Should it be red, or blue\?", words(feed))
    assert re.search(
        r"Mend the basket\.? \w{7} Fix the total \w{7} Add the basket 2 commits 300 files", words(feed)
    )
    assert "/files/vault/Plan.md" in row_links(feed)
    assert boat.endswith("ask.jsonl")
    assert "shop / … / internal / config" in words(screen(server, shop))
    assert len(row_links(screen(server, f"{shop}&rows=400"))) == 301


def test_notes_fold_only_where_agents_work(serve, root):
    for folder in ("shop", "notes"):
        repository(root / folder)
        for name in "ab":
            write(root, f"{folder}/{name}.md", "Words", age=HOUR)
    write(root, "shop/CLAUDE.md", "- A rule.", age=9 * DAY)
    rows = [link.partition("?")[0].rpartition("/")[2] for link in row_links(screen(serve(root), "/"))]

    assert sorted(rows) == ["CLAUDE.md", "a.md", "b.md", "work"]


def test_paging_gives_each_stretch_once(server):
    url, links = "/?project=shop", []
    while url:
        page = server.client.get(url, headers={"HX-Request-Type": "partial"}).text
        links, url = links + row_links(page), next_page(page)
    assert len(links) == len(set(links)) == 39


def test_diary_tells_of_a_day_and_of_its_week(server):
    day = (datetime.now() - timedelta(days=30)).date()
    on_day, in_week = (screen(server, "/diary", **{name: day}) for name in ("day", "week"))

    assert re.search(r"shop .*? 1 commit \w{7} Start 1 file", words(on_day))
    assert re.search(r"1 commit \w{7} Start 7 files", words(in_week))
    assert "day30.go" in screen(server, row_links(on_day)[0])
    assert not row_links(screen(server, "/diary", day=day, project="boat"))


def test_page_of_a_project(server):
    page = words(screen(server, projects(server)["job/api"]["url"]))

    assert re.search("Recent work.*Memory · 1.*8100.*Loaded at each start.*CLAUDE.md", page)
    assert "8200" not in page


def test_member_learns_nothing_of_a_hidden_repository(server):
    with server.stranger() as member:
        join(server, add_person(server, "kim", claude="read"), member)
        seen = member.get("/").text + member.get("/api/v1/projects").text

    assert "Mend the basket" in seen
    assert not re.search("Fix the total|example.org/team|300", words(seen))


def test_rename_merge_and_hide_change_nothing_in_review(changing):
    def post(project, action, **form):
        return changing.client.post(
            f"{(projects(changing) | projects(changing, hidden='true'))[project]['url']}/{action}", data=form
        )

    assert post("job/api", "rename", name="shop").status_code == 400
    post("job/api", "rename", name="Work <b>")
    assert "Work &lt;b&gt;" in screen(changing, "/projects")
    post("api", "merge", into="Work <b>")
    assert projects(changing)["Work <b>"]["memories"] == 2
    post("Work <b>", "separate")
    post("Work <b>", "rename", name="")
    post("boat", "hide", hidden="true")

    assert set(projects(changing)) == {"job/api", "hobby/api", "shop"}
    assert "boat" not in screen(changing, "/")
    assert changing.paths("search", q="hull")
    assert changing.api("review")["items"] == []


def test_side_bar_counts_what_waits_in_each_project(changing):
    write(changing.home, "code/hobby/api/CLAUDE.md", "- Push to main.")
    bar = words(screen(changing.sync(), "/tree/"))

    assert (bar.count("to review"), bool(re.search(r"hobby/api ?1 to review", bar))) == (1, True)


def test_muted_folder_leaves_the_feed_and_stays_searchable(changing):
    for folder in ("vault", "code/shop/part0"):
        changing.client.post(f"/mute/{folder}", data={"muted": "true"})
    feed = screen(changing, "/")

    assert "266 files" in words(feed)
    assert "Plan.md" not in feed
    assert "Plan.md" in screen(changing, "/", source="vault")
    assert "Plan.md" in changing.paths("search", q="plan")
    changing.client.post("/mute/vault", data={"muted": "false"})
    assert "Plan.md" in screen(changing, "/")


def test_commit_shows_without_a_scan(changing):
    git(changing.home / "code/shop", "commit", "--allow-empty", "-m", "Ship it")
    eventually(lambda: "Ship it" in screen(changing, "/"), 30)


def test_renamed_file_counts_as_changed_now(changing):
    (changing.home / "code/shop/old/day20.go").rename(changing.home / "code/shop/renamed.go")
    assert changing.sync().paths("recent", limit=1) == ["shop/renamed.go"]


def test_agent_s_folder_that_appears_later_is_picked_up(changing):
    write(changing.home, ".gemini/GEMINI.md", "- Answer in haiku.")
    eventually(lambda: changing.client.get("/api/v1/search?q=haiku").json().get("items"))


def test_worktree_that_no_source_holds_gets_its_repository_s_memory(changing):
    shop = changing.home / "code/shop"
    write(changing.home, f".claude/projects/{encode(str(shop))}/memory/till.md", "Never run `make till`.")
    changing.sync()
    worktree = changing.home / ".cursor/worktrees/shop/x1"
    git(shop, "worktree", "add", worktree)
    call = {"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": {"command": "make till"}}

    eventually(
        lambda: "Never" in changing.client.post("/api/v1/hook", json=call | {"cwd": f"{worktree}/src"}).text,
        30,
    )


def test_what_nested_sources_both_show_counts_once(tmp_path):
    shop = tmp_path / "code/job/shop"
    repository(shop, "", ("Start", HOUR))
    git(shop, "worktree", "add", tmp_path / "code/job/shop-fix")
    for name in "abc":
        write(shop, f"{name}.go", "package shop", age=HOUR)
    server = Server(tmp_path / "server", tmp_path / "code", tmp_path / "code/job", f"again={tmp_path}/code")
    try:
        talk(tmp_path / "code/job", tmp_path / "code/job/shop-fix", "fix", HOUR, "Mend it.", "It is mended.")
        feed = screen(server.start().idle(), "/")

        assert set(projects(server)) == {"shop"}
        assert "3 files" in words(feed)
        [link] = set(re.findall(r'href="(/projects/\w+/work[^"]*)"', feed))
        card = words(screen(server, link.replace("&amp;", "&")))
        assert (card.count("a.go"), card.count("Mend it.")) == (1, 1)
    finally:
        server.stop()


def test_cursor_without_a_folder_gets_no_project_s_memory(server):
    def answer(*roots):
        event = {"hook_event_name": "beforeSubmitPrompt", "prompt": "Which port does the server listen on?"}
        return server.client.post("/api/v1/hook", json=event | {"workspace_roots": roots}).text

    assert "8100" in answer(f"{server.home}/code/job/api")
    assert answer() == "{}"


def test_memory_for_a_name_that_two_projects_have_is_refused_with_the_choices(tmp_path):
    for parent in ("job", "hobby"):
        write(tmp_path, f"code/{parent}/api/CLAUDE.md", "- Be brief.")
    server = Server(tmp_path / "server", tmp_path / "code", "--writable")
    try:
        server.start().idle()
        unclear, clear = (
            server.client.post("/api/v1/remember", json={"text": "The cache is on 9.", "project": name})
            for name in ("api", "job/api")
        )
        assert (unclear.status_code, "hobby/api" in unclear.text, clear.status_code) == (400, True, 201)
    finally:
        server.stop()
