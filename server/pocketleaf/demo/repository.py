"""This module makes the `.git` folder of the demo's project, whose commits have subjects but no files."""

from collections.abc import Iterator

from pocketleaf.demo.files import DAY, HOUR, MINUTE, DemoFile, before_now

REMOTE = "https://git.example/demo/garden-api.git"
_COMMITS = (
    (DAY + 3 * HOUR, "Water a bed below 28% moisture"),
    (3 * HOUR, "Add the tables for beds, valves and rounds"),
    (50 * MINUTE, "Retry the valve when the hub is busy"),
    (4 * MINUTE, "Move deploys to the release branch"),
)


def repository_files() -> Iterator[DemoFile]:
    from dulwich.objects import Commit, ObjectID, ShaFile, Tree

    objects: list[ShaFile] = [tree := Tree()]
    tip: list[ObjectID] = []
    for age, subject in _COMMITS:
        commit = Commit()
        commit.tree, commit.parents, commit.message = tree.id, tip, subject.encode()
        commit.author = commit.committer = b"Demo <demo@example.org>"
        commit.author_time = commit.commit_time = int(before_now(age).timestamp())
        commit.author_timezone = commit.commit_timezone = 0
        objects.append(commit)
        tip = [commit.id]
    files = {
        "HEAD": b"ref: refs/heads/main\n",
        "config": f'[remote "origin"]\n\turl = {REMOTE}\n'.encode(),
        "refs/heads/main": tip[0],
        **{
            f"objects/{each.id[:2].decode()}/{each.id[2:].decode()}": each.as_legacy_object()
            for each in objects
        },
    }
    for path, content in files.items():
        yield DemoFile(f"garden-api/.git/{path}", _COMMITS[-1][0], content)
