import pytest

from pocketleaf.model import Node, NodeType
from pocketleaf.storage.sync_conflicts import original_names
from pocketleaf.storage.visibility import Visibility, is_clutter


@pytest.mark.parametrize(
    "name", ["@eaDir", "THUMBS.DB", "Desktop.ini", "a.pdf:Zone.Identifier", "~syncthing~a.md.tmp"]
)
def test_clutter_is_ignored_in_any_letter_case(name):
    assert is_clutter(name)
    assert Visibility((), (), ()).ignores(name, Node(name, NodeType.FILE))


@pytest.mark.parametrize(
    "name", ["snapshot", "#1 plans", "@home", "Icon", "~ideas.md", "my_Thumbs.db", ".claude", "node_modules"]
)
def test_a_persons_own_names_are_no_clutter(name):
    assert not is_clutter(name)


def test_ignore_pattern_may_start_with_a_hash():
    assert Visibility((), ["#old/"], ()).ignores("#old", Node("#old", NodeType.FOLDER))


@pytest.mark.parametrize(
    ("name", "originals"),
    [
        ("plan.sync-conflict-20250301-101500-ABCDEF7.md", ["plan.md"]),
        ("Makefile.sync-conflict-20250301-101500", ["Makefile"]),
        ("plan (Sam's conflicted copy 2025-03-01).md", ["plan.md"]),
        ("plan (v2) (Sam's conflicted copy 2025-03-01 (1)).md", ["plan (v2).md"]),
        ("plan (conflicted copy 2025-03-01 101500).tar.gz", ["plan.tar.gz"]),
        ("plan (In Konflikt stehende Kopie von Sam 2025-03-01).md", ["plan.md"]),
        ("plan (SFConflict sam@example.org 2025-03-01-10-15-00).md", ["plan.md"]),
        ("plan_conflict-20250301-101500.md", ["plan.md"]),
        ("my_plan_Sam-PC_Mar-01-101500-2025_Conflict.md", ["my_plan.md", "my.md"]),
        ("plan_Sam-PC_Mar-01-1015-2025_CaseConflict_1.md", ["plan.md"]),
        ("conflict.md", []),
        ("On the conflicted copy problem.md", []),
        ("sync-conflict-notes.md", []),
        (".sync-conflict-20250301-101500", []),
    ],
)
def test_conflict_copy_names_its_original(name, originals):
    assert original_names(name) == originals
