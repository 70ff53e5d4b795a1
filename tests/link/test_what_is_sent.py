"""Which files leave a laptop, and how projects are found and left out."""

import json
import re
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pocketleaf.backends import open_source
from pocketleaf.settings import Settings
from pocketleaf.settings.agent_folders import is_linked_path
from pocketleaf.settings.agent_sources import find_sources
from tests.support.files import write
from tests.support.laptops import stored_bytes, topic, turn
from tests.support.server import eventually

AGENTS_FILES = [
    *(
        ".claude/CLAUDE.md",
        ".claude/skills/a/SKILL.md",
        ".claude/skills/a/run.sh",
        ".claude/skills/a/.env.md",
    ),
    *(".claude/settings.json", ".claude/history.jsonl", ".claude/projects/-x/s/subagents/agent-1.jsonl"),
    *(".claude/projects/-x/s/tool-results/1.txt", ".codex/auth.json", ".codex/memories/MEMORY.md"),
    *(".codex/sessions/2026/10/01/rollout-1.jsonl", ".gemini/oauth_creds.json", ".gemini/tmp/a/chats/1.json"),
    *(".gemini/tmp/a/logs.json", ".cursor/mcp.json", ".cursor/rules/a.mdc", "basic-memory/a b/é.md"),
    *(".openclaw/openclaw.json", ".openclaw/workspace/SOUL.md", ".serena/memories/a.md", ".agents/AGENTS.md"),
]


def shown(source, folder=""):
    for node in source.list(folder):
        path = f"{folder}/{node.name}".lstrip("/")
        yield from shown(source, path) if node.is_folder else [f"{source.settings.url}/{path}"]


def test_it_sends_exactly_what_the_flag_agents_shows(laptop, tmp_path):
    for path in AGENTS_FILES:
        laptop.write(path, "{}")
    sources = [open_source(each, Settings(tmp_path / "data")) for each in find_sources(laptop.env, [])]

    expected = {path.removeprefix(f"{laptop.home}/") for source in sources for path in shown(source)}

    assert laptop.listed() == expected
    assert len(expected) == 11


def test_projects_are_found_from_each_agent_from_subfolders_worktrees_and_outside_home(
    homelab, laptop, tmp_path
):
    outside, moved = tmp_path / "srv/shop", tmp_path / "elsewhere/codex"
    laptop.env["CODEX_HOME"] = str(moved)
    started = {"type": "session_meta", "payload": {"id": "1", "cwd": str(outside / "src")}}
    write(moved, "sessions/2026/rollout-1.jsonl", json.dumps(started) + "\n")
    write(outside, ".git/config", '[remote "upstream"]\n\turl = https://example.com/acme/shop\n')
    write(outside, "src/AGENTS.md", "- Shop rule.\n")
    laptop.write(".gemini/tmp/blog/.project_root", str(laptop.home / "blog"))
    laptop.write(".claude/projects/-tree/1.jsonl", turn("In a worktree", laptop.home / "trees/fix"))
    laptop.write(".claude/projects/-home/1.jsonl", turn("At home", laptop.home))
    laptop.write("trees/fix/.git", "gitdir: ../../api/.git/worktrees/fix\n")
    laptop.write("api/.git/worktrees/fix/commondir", "../..\n")
    laptop.write("api/.git/config", '[remote "origin"]\n\turl = git@example.com:acme/trees.git\n')
    wanted = ["blog/GEMINI.md", "api/CLAUDE.md", "api/.cursor/rules/a.mdc", "api/docs/decisions/1-a.md"]
    for path in (*wanted, "trees/fix/CLAUDE.md", "api/docs/guide.md", "api/lib/.git/x", "api/lib/CLAUDE.md"):
        laptop.write(path, "- A rule.\n")
    laptop.write("unnamed/CLAUDE.md", "- A rule.\n")

    laptop.exchange()

    assert {each for each in laptop.listed() if each.endswith((".md", ".mdc"))} == {
        *wanted,
        f"{outside}/src/AGENTS.md",
    }
    paths = {each["name"]: sorted(each["paths"]) for each in homelab.api("projects")["items"]}
    assert paths["shop"] == [str(outside)]
    assert paths["api"] == [str(laptop.home / each) for each in ("api", "trees/fix")]
    [path] = laptop.found('"shop rule"')
    laptop.decide("correct", laptop.entry(path), text="- Better rule.")
    laptop.exchange()
    assert (outside / "src/AGENTS.md").read_text() == "- Better rule.\n"


def test_a_project_is_found_by_its_memory_alone_also_from_a_former_home(laptop):
    kept = laptop.project("code/my.app")
    (laptop.home / kept / "first.jsonl").unlink()
    former = ".claude/projects/-Users-former-code-old-shop/memory/MEMORY.md"
    sent = {f"{kept}/memory/MEMORY.md", "code/my.app/CLAUDE.md", former, "code/old-shop/CLAUDE.md"}
    for path in (*sent, "code/my/CLAUDE.md"):
        laptop.write(path, "- A rule.\n")

    assert laptop.listed() == sent
    assert laptop.listed("--leave-out", "~/code/old-shop") == sent - {former, "code/old-shop/CLAUDE.md"}


def test_a_project_that_is_left_out_later_leaves_the_server_and_gets_no_hook(homelab, laptop):
    secret = laptop.home / "code/acme"
    kept, like_named = (
        laptop.project("code/acme", "git@example.com:zanzibar.git"),
        laptop.project("code/acme-site"),
    )
    started = {"type": "session_meta", "payload": {"id": "zanzibar", "cwd": f"{secret}/src"}}
    for path, text in {
        f"{kept}/memory/plan.md": topic("plan", "Buy zanzibar."),
        f"{kept}/first/subagents/agent-1.jsonl": turn("zanzibar", secret),
        f"{kept}-docs/memory/MEMORY.md": "- zanzibar\n",
        "code/acme/CLAUDE.md": "- zanzibar\n",
        ".codex/sessions/rollout-1.jsonl": json.dumps(started) + "\n",
        ".codex/sessions/rollout-2.jsonl.zst": "zanzibar",
        ".codex/memories/rollout_summaries/1.md": f"cwd: {secret}\n\nzanzibar\n",
        ".gemini/tmp/acme/.project_root": str(secret),
        ".gemini/tmp/acme/chats/session-1.json": '{"zanzibar": 1}',
        f"{like_named}/memory/tea.md": topic("tea", "We serve green tea."),
        ".claude/CLAUDE.md": "- Water the quinces daily.\n",
    }.items():
        laptop.write(path, text, age=99 * 86400)
    laptop.exchange()
    assert "quinces" in laptop.hook("when to water the quinces", "code/acme/src", "codex")

    laptop.exchange("--leave-out", secret)

    assert laptop.listed() == {
        ".claude/CLAUDE.md",
        f"{like_named}/memory/tea.md",
        f"{like_named}/first.jsonl",
    }
    assert b"zanzibar" not in stored_bytes(homelab)
    assert (laptop.found("zanzibar"), laptop.to_review()) == ([], [])
    assert laptop.hook("when to water the quinces", "code/acme/src", "codex") == ""
    assert "quinces" in laptop.hook("when to water the quinces", "code/acme-site", "codex")

    (laptop.home / ".pocketleaf/left-out.txt").unlink()
    laptop.exchange()
    assert f"{kept}/memory/plan.md" in laptop.found("zanzibar")
    # A project's own files were there before the link, so no agent has just written them.
    assert "code/acme/CLAUDE.md" not in [each["path"] for each in laptop.to_review()]


def test_a_running_link_leaves_out_at_once_however_seldom_it_looks_at_all_files(laptop):
    laptop.script.write_text(re.sub("(?m)^(_SHARE_OF_CORE =).*", r"\1 1e-12", laptop.script.read_text()))
    path = f"{laptop.project()}/first.jsonl"
    laptop.exchange()

    with laptop.running():
        for word in ("wren", "heron", "osprey"):
            laptop.append(path, turn(word, "/x"))
            eventually(lambda word=word: laptop.found(word))
        laptop.write(".pocketleaf/left-out.txt", "~/code/api\n")

        eventually(lambda: laptop.on_server(path) is None)


def test_a_deleted_worktree_stays_in_its_project_or_left_out(homelab, laptop):
    for name in ("plums", "secret"):
        laptop.project(f"code/{name}", f"git@example.com:acme/{name}.git")
        laptop.write(f"trees/{name}/.git", f"gitdir: ../../code/{name}/.git/worktrees/fix\n")
        laptop.write(f"code/{name}/.git/worktrees/fix/commondir", "../..\n")
        laptop.write(f".claude/projects/-{name}/1.jsonl", turn(f"Graft {name}", laptop.home / "trees" / name))
    laptop.exchange("--leave-out", "~/code/secret")

    shutil.rmtree(laptop.home / "trees")
    laptop.exchange()

    assert laptop.found("graft") == [".claude/projects/-plums/1.jsonl"]
    assert homelab.paths("search", q="graft", project="plums") == laptop.found("graft")


def test_a_project_that_moves_stays_one_and_its_files_are_not_doubled(homelab, laptop):
    kept = laptop.project("code/pears", "git@example.com:acme/pears.git")
    laptop.write(f"{kept}/memory/tea.md", topic("tea", "Pick in August."))
    laptop.write("code/pears/CLAUDE.md", "- Pick by hand.\n")
    laptop.exchange()

    (laptop.home / "code/pears").rename(laptop.home / "code/moved")
    laptop.project("code/moved", "git@example.com:acme/pears.git")
    laptop.exchange()

    [project] = (each for each in homelab.api("projects")["items"] if "pears" in str(each["paths"]))
    found = homelab.paths("search", q="pick", project=project["name"])
    assert (sorted(found), laptop.to_review()) == ([f"{kept}/memory/tea.md", "code/moved/CLAUDE.md"], [])


@pytest.mark.parametrize(
    ("typed", "named", "encoded"),
    [("cafe\u0301", "caf\xe9", "caf-"), ("🚀x", "🚀x", "--x"), ("long", "long", "lo-1a2b3c")],
)
def test_a_left_out_projects_memory_stays_however_its_name_is_spelled(laptop, typed, named, encoded):
    kept = ".claude/projects/" + re.sub(r"[^A-Za-z0-9]", "-", f"{laptop.home}/") + encoded
    laptop.write(f"{kept}/memory/MEMORY.md", "- A secret.\n")
    if typed == "long":
        laptop.write(f"{kept}/1.jsonl", turn("A secret", laptop.home / named))
    laptop.write(".codex/sessions/rollout-1.jsonl", turn("A secret", laptop.home / named))

    assert laptop.listed("--leave-out", laptop.home / typed) == set()


def test_a_home_folder_that_is_a_link_is_no_project(laptop, tmp_path):
    laptop.write("code/unnamed/CLAUDE.md", "- A rule.\n")
    laptop.write(".claude/CLAUDE.md", "- A rule.\n")
    real = laptop.home.rename(tmp_path / "disk")
    laptop.home.symlink_to(real)
    for number, folder in enumerate((real, real / ".claude")):
        laptop.write(f".claude/projects/-x/{number}.jsonl", turn("At home", folder))

    assert {each for each in laptop.listed() if each.endswith(".md")} == {".claude/CLAUDE.md"}


NAMES = [
    ".claude",
    "skills",
    "rules",
    "api",
    "..",
    ".",
    "",
    ".ssh",
    ".git",
    "a.md",
    "CLAUDE.md",
    "settings.json",
    "a\\b",
]


@given(
    st.lists(st.sampled_from(NAMES) | st.text(max_size=3), max_size=4),
    st.sampled_from([".claude/skills", "api"]),
    st.sampled_from(NAMES),
)
def test_only_markdown_within_a_listed_folder_can_be_written(middle, top, last):
    path = "/".join([top, *middle, last])

    if is_linked_path(path, ["api"], to_write=True):
        assert is_linked_path(path, ["api"])
        assert path.endswith(".md")
        assert {"..", ".", "", ".ssh", ".git"}.isdisjoint(path.split("/"))
        assert not {"\\", "\0"} & set(path)
