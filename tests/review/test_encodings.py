"""A choice of encoding reaches search and review, and is no change of an agent's."""

import pytest

from pocketleaf.content.editable import EncodingGuessed
from pocketleaf.memory.review.decide import actions
from pocketleaf.memory.review.encodings import choose_encoding

RULES = "# Règles\n\n- Déploie le mardi.\n- Sois brève.\n"


def mac(text):
    return text.encode("mac-roman")


def test_the_worker_reads_a_file_again_and_after_another_programs_move(locked):
    locked.write({"menu.md": mac("# Crème brûlée\n\nTrès sucré.\n")})
    assert locked.entry("menu.md").title != "Crème brûlée"

    choose_encoding(locked.access, locked.at("menu.md"), "", "mac-roman")
    entry = locked.entry("menu.md")
    assert (entry.title, entry.snippet) == ("Crème brûlée", "Très sucré.")

    (locked.folder / "menu.md").rename(locked.folder / "dessert.md")
    locked.running.rescan()
    assert locked.entry("dessert.md").title == "Crème brûlée"


def test_other_letters_wait_for_no_review(project):
    project.start_with({"CLAUDE.md": mac(RULES)})

    choose_encoding(project.access, project.at("CLAUDE.md"), "", "mac-roman")

    assert "Déploie" in project.entry("CLAUDE.md").text
    assert project.waiting() == []


def test_a_rejection_puts_back_no_guessed_letters(project):
    project.start_with({"CLAUDE.md": mac(RULES)})
    project.write({"CLAUDE.md": (changed := mac(RULES.replace("- Sois brève.\n", "")))})
    with pytest.raises(EncodingGuessed):
        actions.forget(project.access, project.items()[0].id)
    assert (project.folder / "CLAUDE.md").read_bytes() == changed

    choose_encoding(project.access, project.at("CLAUDE.md"), "", "mac-roman")
    project.running.settle()
    assert project.waiting() == [("removed", "Sois brève.")]

    actions.forget(project.access, project.items()[0].id)
    assert (project.folder / "CLAUDE.md").read_bytes() == mac(RULES)
