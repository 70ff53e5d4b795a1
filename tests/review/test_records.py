"""Decisions about one record of a store."""

import json
import sqlite3
from contextlib import closing

import pytest

from pocketleaf.memory.review.decide import actions
from pocketleaf.memory.review.decide.corrections import Correction
from pocketleaf.memory.review.undo import undo_decision

TEA = {"id": "tea", "text": "Likes green tea.", "importance": 0.5}
CAT = {"id": "cat", "text": "Has a cat called Zoë.", "importance": 1e-07}
CAR = {"id": "car", "text": "Drives a van.", "importance": 0.25}
LAYOUTS = {
    "indented": ("memories.json", lambda records: json.dumps(records, indent=2, ensure_ascii=False) + "\n"),
    "nested": ("memories.json", lambda records: json.dumps({"version": 1.50, "memories": records})),
    "by id": (
        "memories.json",
        lambda records: json.dumps({each["id"]: each for each in records}, indent="\t"),
    ),
    "lines": ("memories.jsonl", lambda records: "".join(json.dumps(each) + "\r\n" for each in records)),
}
layouts = pytest.mark.parametrize(("name", "store"), LAYOUTS.values(), ids=LAYOUTS)


def graph(*records):
    return "\n".join(json.dumps(record, separators=(",", ":")) for record in records)


def entity(name, *observations):
    return {"type": "entity", "name": name, "entityType": "thing", "observations": observations}


def relation(start, verb, end):
    return {"type": "relation", "from": start, "to": end, "relationType": verb}


@layouts
def test_only_the_record_changes_and_undo_keeps_what_came_since(project, name, store):
    project.start_with({name: store([TEA])})
    project.write({name: store([TEA, CAT])})

    corrected = actions.correct(project.access, project.items()[0].id, Correction('Has a "dog" called Zoë.'))
    assert project.read(name) == store([TEA, CAT | {"text": 'Has a "dog" called Zoë.'}])
    forgotten = actions.forget(project.access, project.id(name, "tea"))
    assert project.read(name) == store([CAT | {"text": 'Has a "dog" called Zoë.'}])
    assert project.waiting() == []

    project.write({name: store([CAT | {"text": 'Has a "dog" called Zoë.'}, CAR])})
    undo_decision(project.access, corrected.id)
    undo_decision(project.access, forgotten.id)
    assert project.read(name) == store([TEA, CAT, CAR])
    assert sorted(project.waiting()) == [("added", CAR["text"]), ("added", CAT["text"])]


@layouts
def test_a_removed_record_is_put_back_in_its_place(project, name, store):
    project.start_with({name: store([TEA, CAT, CAR])})
    project.write({name: store([TEA, CAR])})

    actions.forget(project.access, project.items()[0].id)

    assert (project.read(name), project.waiting()) == (store([TEA, CAT, CAR]), [])


def test_the_last_record_leaves_an_empty_store(project):
    project.write({"memories.json": json.dumps([TEA], indent=2)})

    decision = actions.forget(project.access, project.items()[0].id)
    assert (project.read("memories.json"), project.waiting()) == ("[]", [])

    undo_decision(project.access, decision.id)
    assert project.waiting() == [("added", TEA["text"])]


def test_a_record_without_an_id_is_corrected_and_confirmed(project):
    records = [{"text": "Lives in Oslo.", "importance": 1}, {"text": "Likes jazz.", "importance": 1}]
    project.start_with({"memories.json": json.dumps(records[1:])})
    project.write({"memories.json": json.dumps(records)})

    decision = actions.correct(project.access, project.items()[0].id, Correction("Lives in Bergen."))
    project.running.settle()
    assert (project.read("memories.json"), project.waiting()) == (
        json.dumps(records).replace("Oslo", "Bergen"),
        [],
    )

    undo_decision(project.access, decision.id)
    assert project.waiting() == [("added", "Lives in Oslo.")]


def test_observations_and_relations_are_decided_one_by_one(project):
    balcony, tomatoes = entity("Balcony", "Faces\nsouth"), entity("Tomatoes", "Need sun")
    project.start_with({"memory.jsonl": graph(balcony, tomatoes)})
    grown = entity("Balcony", "Faces\nsouth", "Takes 6 pots", "Is wet")
    project.write({"memory.jsonl": graph(grown, tomatoes, relation("Tomatoes", "grow_on", "Balcony"))})
    items = {item.change.edits[-1].statement.words: item for item in project.items()}

    actions.correct(project.access, items["Takes 6 pots"].id, Correction("Takes 8 pots"))
    actions.forget(project.access, items["Is wet"].id)
    actions.forget(project.access, items["Tomatoes grow on Balcony"].id)

    assert project.read("memory.jsonl") == graph(entity("Balcony", "Faces\nsouth", "Takes 8 pots"), tomatoes)
    assert project.waiting() == []


def test_an_entity_goes_and_returns_with_its_relations(project):
    records = (
        entity("Balcony", "Faces south"),
        entity("Tomatoes", "Need sun"),
        relation("Tomatoes", "on", "Balcony"),
    )
    project.start_with({"memory.jsonl": graph(*records)})

    decision = actions.forget(project.access, project.id("memory.jsonl", "Tomatoes"))
    assert (project.read("memory.jsonl"), project.waiting()) == (graph(records[0]), [])

    project.write({"memory.jsonl": graph(records[0], entity("Basil", "Wilts"))})
    undo_decision(project.access, decision.id)
    assert project.read("memory.jsonl") == graph(*records, entity("Basil", "Wilts"))
    assert project.waiting() == [("added", "Wilts")]


def test_another_programs_database_is_never_written(project):
    def add(*memories):
        with closing(sqlite3.connect(project.folder / "history.db")) as database, database:
            database.execute("CREATE TABLE IF NOT EXISTS history (memory_id, old_memory, new_memory, event)")
            database.executemany("INSERT INTO history VALUES (?, NULL, ?, 'ADD')", memories)
        project.running.rescan()

    project.folder.mkdir()
    add(("tea", "Likes green tea."), ("cat", "Has a cat."))
    before = (project.folder / "history.db").read_bytes()
    items = {item.entry.key: item for item in project.items()}

    decision = actions.correct(project.access, items["tea"].id, Correction("Likes coffee."))
    actions.forget(project.access, items["cat"].id)
    assert decision.summary.unwritten == "history.db is another program's database"
    assert (project.folder / "history.db").read_bytes() == before

    add(("van", "Drives a van."))
    tea = project.entry("history.db", "tea")
    assert (tea.title, tea.text, project.entry("history.db", "cat")) == (
        "Likes coffee.",
        "Likes coffee.",
        None,
    )
    assert project.waiting() == [("added", "Drives a van.")]
