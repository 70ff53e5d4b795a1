import pytest

from pocketleaf.settings.allow_list import AllowList

ONLY = AllowList(["CLAUDE.md", "skills/**", "projects/*/*.jsonl", "projects/*/memory/**/*.md"])


@pytest.mark.parametrize(
    ("path", "folder", "allowed"),
    [
        ("", True, True),
        ("CLAUDE.md", False, True),
        ("CLAUDE.md", True, False),
        ("settings.json", False, False),
        ("debug", True, False),
        ("skills", False, False),
        ("skills/a/b/run.py", False, True),
        ("projects/app", True, True),
        ("projects/app", False, False),
        ("projects/app/one.jsonl", False, True),
        ("projects/app/deep/one.jsonl", False, False),
        ("projects/app/memory/MEMORY.md", False, True),
        ("projects/app/memory/team/a.md", False, True),
        ("projects/app/memory/team/a.json", False, False),
    ],
)
def test_only_named_files_and_the_folders_above_them_are_allowed(path, folder, allowed):
    assert ONLY.allows(path, folder=folder) is allowed


def test_no_patterns_allow_everything():
    assert AllowList([]).allows("any/thing", folder=False)
