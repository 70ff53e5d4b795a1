"""These tests give the directory of projects what a scan would find."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pocketleaf.catalog.projects import Clue, Root
from pocketleaf.content import folder_paths
from pocketleaf.facts import Facts
from pocketleaf.formats.reading.projects import in_project
from pocketleaf.library.projects.choices import ProjectChoices
from pocketleaf.library.projects.directory import Directory
from pocketleaf.library.projects.folders import KnownFolders
from pocketleaf.storage import repositories
from pocketleaf.storage.repositories import GitFolder
from tests.support.files import at

GIT = GitFolder()


def clue(folder, remote="", branch=False):
    facts = in_project(Facts(), folder)
    return Clue("agents", None, facts.project_folder, facts.project, remote, branch, False)


def directory(*clues, roots=(), folders=(), **choices):
    def decode(name):
        return [path for path in folders if folder_paths.encode(path) == name]

    located = {at(f"disk{root.path}"): root for root in roots}
    clues = [clue(each) if isinstance(each, str) else each for each in clues]
    return Directory(KnownFolders(located, decode), dict(enumerate(clues)), ProjectChoices(**choices))


def names(found):
    """Return the name of each clue's project, in the clues' order."""
    return [project and project.name for _, project in sorted(found.by_stored_clue.items())]


def names_at(found, folder):
    return [project.name for project in found.at(folder)]


def test_two_folders_of_one_name_are_two_projects():
    found = directory("/home/dev/job/api", "-home-dev-hobby-api", "/home/dev/hobby/api", "api")

    assert names(found) == ["job/api", "hobby/api", "hobby/api", "api"]
    assert names_at(found, "/home/dev/job/api/src") == ["job/api"]
    assert names_at(found, "/home/dev/third/api") == []
    assert len(found.matching("api")) == 3
    assert [each.name for each in found.matching("Job/API")] == ["job/api"]


@pytest.mark.parametrize(
    ("encoded", "path"),
    [
        ("-home-dev-code-xray", "/home/dev/code/xray"),
        ("-srv-home-assistant-config", "/srv/home-assistant/config"),
        ("C--Users-dev-my-app", "c:\\Users\\dev\\my_app"),
    ],
)
def test_project_keeps_its_id_and_its_memory_when_a_transcript_arrives(encoded, path):
    before, after = directory(encoded), directory(encoded, path)

    assert before.projects == after.projects == before.at(f"{path}/src")
    assert after.projects[0].paths == (folder_paths.normalise(path),)


@pytest.mark.parametrize(
    ("encoded", "name"),
    [
        ("-home-dev-code-xray", "xray"),
        ("-srv-home-assistant-config", "home-assistant-config"),
        ("-Users-dev-workspace-cli--worktrees-1", "cli"),
        ("-home-dev-code", "code"),
        ("-home-dev", None),
        ("-", None),
    ],
)
def test_name_of_an_encoded_folder_that_is_known_nowhere(encoded, name):
    assert names(directory(encoded)) == [name]


def test_encoded_name_is_matched_against_the_folders_of_the_sources():
    found = directory(
        *("-home-dev-a-b-docs", "-home-dev-a-b-old", "-srv-web-site"),
        roots=[Root("/home/dev/a/b", GIT)],
        folders=["/home/dev/a/b/docs", "/srv/web/site"],
    )
    assert names(found) == ["b", "a-b-old", "site"]


def test_folders_that_encode_alike_stay_apart():
    found = directory("/home/dev/a/b", "/home/dev/a-b", "-home-dev-a-b")
    assert len(set(found.by_stored_clue.values())) == 3


@pytest.mark.parametrize(
    "worktree",
    [
        "/home/dev/cli/.worktrees/1",
        "/home/dev/cli/.claude/worktrees/brave-otter/src",
        "/home/dev/cli.worktrees/fix",
        "-home-dev-cli--claude-worktrees-brave-otter",
        "/home/dev/apart",
        "/home/dev/apart/src",
    ],
)
def test_worktree_folds_into_its_repository(worktree):
    roots = [Root("/home/dev/apart", GitFolder(main="/home/dev/cli")), Root("/home/dev/cli", GIT)]
    found = directory(worktree, roots=roots)

    assert [each.name for each in found.projects] == names(found) == ["cli"]


def test_remote_joins_clones_and_parts_folders_of_one_path():
    found = directory(
        clue("/Users/sam/w/shop", "example.org/a/shop"),
        clue("/home/dev/.codex/worktrees/ab12/shop", "example.org/a/shop"),
        clue("/workspace", "example.org/a/one"),
        clue("/workspace", "example.org/a/two"),
        roots=[Root("/home/dev/store", GitFolder("example.org/a/shop"))],
    )
    assert names(found) == ["store", "store", "example.org/a/one", "example.org/a/two"]
    assert names_at(found, "/Users/sam/w/shop/src") == ["store"]
    assert names_at(found, "/workspace") == []


def test_remote_that_only_one_agent_notes_joins_all_that_is_in_that_folder():
    clues = ("/home/sam/shop", clue("/home/sam/shop", "example.org/shop"), "-home-sam-shop")
    found = directory(*clues, roots=[Root("/home/dev/store", GitFolder("example.org/shop"))])
    assert names(found) == ["store"] * 3


def test_same_place_in_another_home_is_the_same_project_unless_it_is_another_person_s():
    roots = [Root("/home/dev/code/xray", GIT), Root("/backup/laptop/code/site", GIT)]
    found = directory("/Users/dev/code/xray", "/home/kim/code/xray", "-home-dev-code-site", roots=roots)

    assert names(found) == ["dev/code/xray", "kim/code/xray", "site"]
    assert len(found.projects) == 3


def test_subfolder_belongs_to_a_repository_but_not_to_a_folder_of_projects():
    found = directory(
        "/home/dev/code", clue("/home/dev/code/shop", branch=True), "/home/dev/code/shop/server"
    )
    assert names(found) == ["code", "shop", "shop"]


def test_instructions_within_a_repository_make_no_project_but_a_repository_within_does():
    roots = [
        Root("/w", has_instructions=True),
        Root("/w/app", has_instructions=True, has_readme=True),
        Root("/w/app/docs", has_instructions=True),
        Root("/w/app/vendor/lib", GIT),
    ]
    assert [each.name for each in directory(roots=roots).projects] == ["w", "app", "lib"]


def test_bare_name_means_the_one_project_of_that_name_or_any_folder_so_called():
    found = directory("-home-dev-code-garden-api", "Garden API", "code-garden-api", "boat")

    assert names(found) == ["garden-api", "garden-api", "garden-api", "boat"]
    assert names_at(found, "/anywhere/boat/src") == ["boat"]
    assert names_at(found, "/anywhere/garden-api") == []


def test_merged_and_renamed_projects_keep_their_memories_and_ids():
    clues = ("/home/dev/old", "/home/dev/new", "old", "first name")
    old, new, *_ = (project for _, project in sorted(directory(*clues).by_stored_clue.items()))
    found = directory(*clues, merged={old.id: new.id}, names={new.id: ("first name", "Shop")})

    assert names(found) == ["Shop"] * 4
    assert found.matching(old.id) == found.matching("shop") == found.at("/home/dev/old") == [new]


@pytest.mark.parametrize(
    "url",
    [
        "git@example.org:Team/shop.git",
        "https://sam:se@cret@example.org/team/shop",
        "ssh://git@example.org:2222/team/shop.git/",
        "https://example.org/team/shop.git?token=secret",
    ],
)
def test_remote_is_read_without_its_login(url):
    config = f'[remote "up"]\r\n\turl = /other\r\n[remote "origin"]\r\n\turl = {url}\r\n[branch "main"]\r\n'
    assert repositories.from_config(config.encode("utf-8-sig")).remote == "example.org/team/shop"


@pytest.mark.parametrize(
    ("link", "main"),
    [
        ("gitdir: /home/dev/cli/.git/worktrees/fix\n", "/home/dev/cli"),
        ("gitdir: ../cli/.git/worktrees/fix\r\n", "/home/dev/cli"),
        ("gitdir: ../.git/modules/lib\n", ""),
    ],
)
def test_worktree_names_its_repository_and_a_submodule_does_not(link, main):
    assert repositories.from_link(link.encode(), "/home/dev/fix").main == main


_PATHS = st.lists(st.sampled_from(["home", "dev", "a", "a-b", "b", ".worktrees", "é", " "]), max_size=5).map(
    lambda parts: "/" + "/".join(parts)
)


@given(st.lists(_PATHS | _PATHS.map(folder_paths.encode) | st.text(max_size=8), max_size=6))
def test_any_folders_give_projects_that_their_ids_find(folders):
    found = directory(*folders)

    assert len({each.id for each in found.projects}) == len(found.projects)
    assert all(each in found.matching(each.id) for each in found.projects)


def test_reflog_gives_the_commits_made_there_and_only_the_last_of_an_amended_one():
    steps = ["commit (initial): One", "checkout: moving", "commit: Tow", "commit (amend): Two", "pull: Fast"]
    lines = (
        f"{at:040} {at + 1:040} Sam <s@example.org> {100 + at} +0100\t{step}\r\n"
        for at, step in enumerate(steps)
    )
    commits = repositories.from_reflog(f"cut short\n{''.join(lines)}".encode())

    assert [(each.time, each.subject) for each in commits] == [(100, "One"), (103, "Two")]


def test_worktree_that_only_its_repository_names_is_found_but_not_shown():
    found = directory(roots=[Root("/home/dev/cli", GitFolder(worktrees=("/home/dev/private/fix",)))])

    assert names_at(found, "/home/dev/private/fix/src") == ["cli"]
    assert [each.paths for each in found.projects] == [("/home/dev/cli",)]
