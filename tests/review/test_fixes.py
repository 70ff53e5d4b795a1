import json
import os
from datetime import UTC, datetime

import pytest

from pocketleaf.errors import Conflict
from pocketleaf.memory import health
from pocketleaf.memory.health import fixes
from pocketleaf.memory.health.finding import Problem
from pocketleaf.memory.review.decide import actions
from pocketleaf.memory.review.undo import undo_decision
from tests.support.reviewing import INDEX, TOPIC

NOW = datetime.now(UTC)
KEY = "sk-ant-A1b2C3d4E5f6G7h8I9j0K1l2"
HEALTHY = {"memory/MEMORY.md": INDEX, "memory/deploys.md": TOPIC}
OTHER = "---\nname: Pump wiring\ndescription: Which relay\ntype: user\n---\nRelay two drives the pump.\n"


def findings(project):
    project.running.rescan()
    found = health.findings(project.access, NOW)
    return [each for each in found if each.entry.location.parts[0] == project.name]


def fix(project, found):
    return fixes.apply(project.access, NOW, list(map(fixes.id_of, found)))


def contents(project):
    return {str(path.relative_to(project.folder)): path.read_text() for path in project.folder.rglob("*.*")}


@pytest.mark.parametrize(
    ("problem", "broken", "fixed"),
    [
        (Problem.DEAD_LINE, {"memory/MEMORY.md": INDEX + "- [Gone](gone.md) — Nothing\n"}, {}),
        (
            Problem.UNLISTED,
            {"memory/pump (2).md": OTHER},
            {
                "memory/pump (2).md": OTHER,
                "memory/MEMORY.md": INDEX + "- [Pump wiring](pump%20%282%29.md) — Which relay\n",
            },
        ),
        (Problem.SECRET, {"CLAUDE.md": f"Use {KEY} here.\n"}, {"CLAUDE.md": "Use [removed] here.\n"}),
        (
            Problem.SECRET,
            {"memories.json": json.dumps([{"id": "a", "text": f"The key is {KEY}", "importance": 1}])},
            {"memories.json": json.dumps([{"id": "a", "text": "The key is [removed]", "importance": 1}])},
        ),
    ],
)
def test_a_fix_mends_its_finding_and_is_undone(project, problem, broken, fixed):
    project.start_with(HEALTHY | broken)
    (finding,) = findings(project)
    assert finding.problem is problem

    decision = fix(project, [finding])
    assert (contents(project), findings(project), project.waiting()) == (HEALTHY | fixed, [], [])
    with pytest.raises(Conflict, match="fixed already"):
        fix(project, [finding])

    undo_decision(project.access, decision.id)
    assert (contents(project), project.waiting()) == (HEALTHY | broken, [])


def test_an_overlong_index_loses_no_line(project):
    lines = [f"- Fact number {number}." for number in range(230)]
    project.start_with({"memory/MEMORY.md": "\n".join(lines) + "\n"})

    fix(project, findings(project))

    index, rest = (project.read(f"memory/{name}.md").splitlines() for name in ("MEMORY", "more_memories"))
    assert index[:-1] + rest[2:] == lines
    assert index[-1].startswith("- [More memories](more_memories.md) — Fact number")
    assert (findings(project), project.waiting()) == ([], [])


def test_of_duplicates_one_stays(project):
    project.start_with(
        HEALTHY | {"memory/again.md": TOPIC, "memory/MEMORY.md": INDEX + "- [Again](again.md)\n"}
    )
    (finding,) = findings(project)

    fix(project, [finding])

    assert sorted(contents(project)) == ["memory/MEMORY.md", f"memory/{finding.entry.location.name}"]
    assert findings(project) == []


@pytest.mark.parametrize("source", ["project", "locked"])
def test_stale_entries_are_pruned_in_bulk_and_return_in_one_undo(request, source):
    project = request.getfixturevalue(source)
    topics = {f"memory/t{n}.md": TOPIC.replace("deploy.", f"step {n}, {n + 10}, {n + 20}.") for n in range(3)}
    files = topics | {"memory/MEMORY.md": "".join(f"- [T](t{n}.md)\n" for n in range(3))}
    project.start_with(files)
    for path in topics:
        os.utime(project.folder / path, (1e9, 1e9))
    findings(project)
    actions.keep(project.access, project.id("memory/t0.md"))
    stale = findings(project)
    assert sorted(each.entry.location.name for each in stale) == ["t1.md", "t2.md"]

    decision = fix(project, stale)
    assert [path for path in topics if project.entry(path)] == ["memory/t0.md"]
    assert project.entry("memory/MEMORY.md").text == "- [T](t0.md)\n"

    undo_decision(project.access, decision.id)
    assert (contents(project), len(findings(project)), project.waiting()) == (files, 2, [])


def test_of_a_sentence_only_the_dead_link_goes_and_the_diff_comes_first(project):
    sentence = "Never deploy on Fridays, as [the outage](outage.md) showed."
    project.start_with(HEALTHY | {"memory/MEMORY.md": f"{INDEX}- {sentence}\n"})
    [finding] = findings(project)

    _, [change] = fixes.preview(project.access, NOW, [fixes.id_of(finding)])
    assert sentence in project.read("memory/MEMORY.md")

    fix(project, [finding])
    expected = f"{INDEX}- Never deploy on Fridays, as the outage showed.\n"
    assert (change.after.text, project.read("memory/MEMORY.md")) == (expected, expected)


@pytest.mark.parametrize("denial", ["must not", "mustn't", "must never"])
def test_a_rule_and_its_denial_are_no_duplicates(project, denial):
    rule = "The database migrations {} be run before every deploy to the staging server, by hand.\n"
    project.start_with({f"memories/{n}.md": rule.format(verb) for n, verb in enumerate(("must", denial))})

    assert findings(project) == []
