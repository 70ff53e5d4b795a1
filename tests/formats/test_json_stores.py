import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pocketleaf.errors import Unreadable
from pocketleaf.facts import Position
from pocketleaf.formats.stores.record import turns_in
from pocketleaf.serialization import to_json
from tests.support.formats import API_KEY, claude, jsonl, read

TEA = {"id": "m1", "text": "Likes green tea.", "metadata": {"type": "semantic", "timestamp": 1772357400}}
SHED = {"id": "m2", "text": "Owns a shed.", "metadata": {"type": "semantic", "timestamp": 1772443800}}
GRAPH = jsonl(
    {"type": "_aim", "source": "x"},
    {"type": "entity", "name": "North_Bed", "entityType": "place", "observations": ["Gets no sun"]},
    {"type": "entity", "name": "Kale", "entityType": "plant", "observations": []},
    {"type": "relation", "from": "Kale", "to": "North_Bed", "relationType": "grows_in"},
)


@pytest.mark.parametrize(
    ("path", "content", "at"),
    [
        ("memories.json", [TEA, SHED], Position(pointer="/1")),
        ("store.json", {"version": 2, "memories": [TEA, SHED]}, Position(pointer="/memories/1")),
        ("data.json", {"m1": TEA, "m2": SHED}, Position(pointer="/m2")),
        ("data.jsonl", jsonl(TEA, SHED), Position((2, 2), pointer="")),
        ("memories.json", json.dumps([TEA, SHED]).encode("utf-16"), Position(pointer="/1")),
    ],
)
def test_records_in_any_wrapping(root, path, content, at):
    tea, shed = read(root, path, content).entries
    assert (tea.kind, tea.key, tea.title) == ("memory", "m1", "Likes green tea.")
    assert tea.time.isoformat() == "2026-03-01T09:30:00+00:00"
    assert (shed.facts.by_name, shed.facts.position) == ({"type": "semantic"}, at)


def test_long_vectors_neither_hide_a_store_nor_become_facts(root):
    entries = read(
        root, "data.json", [record | {"embedding": [1 / 3] * 3072} for record in (TEA, SHED)]
    ).entries
    assert [list(entry.facts.by_name) for entry in entries] == [["type"]] * 2


def test_a_record_without_an_id_keeps_its_own_when_others_come_and_go(root):
    records = [{"content": f"Fact {word}.", "importance": 1} for word in ("one", "two", "three")]
    before = read(root, "memories.json", records).entries
    assert read(root, "memories.json", records[:0:-1]).entries[0].id == before[2].id


@pytest.mark.parametrize(
    ("record", "kind", "facts"),
    [
        (
            {"memory": "Up early.", "priority": "high", "source": "chat"},
            "memory",
            {"importance": "high", "origin": "chat"},
        ),
        (
            {"entry_reasoning": "Cheap seed.", "exitReason": "Sold out.", "outcome_tags": ["win"]},
            "diary",
            {"exit_reasoning": "Sold out.", "outcome": ["win"]},
        ),
        ({"content": "Water less.", "lesson_type": "mistake"}, "reflection", {"lesson_type": "mistake"}),
        (
            {"name": "Mulch", "pattern": "Dry week", "success_rate": 0.8, "sample_size": 12},
            "skill",
            {"success_rate": 0.8, "sample_size": 12},
        ),
    ],
)
def test_known_fields_get_one_name(root, record, kind, facts):
    entry = read(root, "memories.json", [record]).entry
    assert entry.kind == kind
    assert facts.items() <= to_json(entry.facts.by_name).items()


def test_a_conversation_with_its_summary(root):
    messages = [{"role": "user", "content": "When to sow?"}, {"role": "assistant", "content": "In May."}]
    entry = read(root, "chats.json", [{"id": "c1", "summary": "Sowing dates", "messages": messages}]).entry
    assert (entry.kind, entry.title) == ("transcript", "Sowing dates")
    assert [(turn.by_person, turn.text) for turn in turns_in(entry.text)] == [
        (True, "When to sow?"),
        (False, "In May."),
    ]


@pytest.mark.parametrize(
    ("path", "content"),
    [
        ("package-lock.json", {"packages": {"node_modules/memory": {"version": "1", "content": "x y"}}}),
        ("locales/de.json", {"save": {"text": "Jetzt speichern"}, "memory": {"text": "Der Speicher"}}),
        ("messages.json", [{"id": "save", "text": "Save now"}, {"id": "quit", "text": "Quit now"}]),
        ("comments.json", [{"id": 1, "author": "a", "content": "Nice post", "created_at": "2026-01-01"}]),
        (
            "memory-usage.json",
            [{"timestamp": 1772357400, "memory": "512MB"}, {"timestamp": 1772357460, "memory": "514MB"}],
        ),
        ("pods.json", [{"name": "api", "memory": "512Mi", "type": "web"}]),
        ("todos.json", [{"id": "1", "content": "Buy twine", "status": "pending", "priority": "high"}]),
        ("tmLanguage.json", {"patterns": [{"pattern": "a+", "name": "word"}]}),
        (
            "events.jsonl",
            jsonl({"type": "user", "message": "signed in"}, {"type": "system", "message": "ok"}),
        ),
        ("people.json", [{"name": "a", "role": "user"}, {"name": "b", "role": "agent"}]),
    ],
)
def test_json_that_only_resembles_a_store_stays_a_file(root, path, content):
    assert read(root, path, content).entry.kind == "file"


@pytest.mark.parametrize("damage", ['{"id": "m9", "text": "Cut o\n', "\0" * 300 + "\n", "not json\n"])
def test_a_bad_line_loses_only_itself(root, damage):
    result = read(root, "memories.jsonl", jsonl(TEA) + damage + jsonl(SHED))
    assert [entry.key for entry in result.entries] == ["m1", "m2"]
    assert result.notices == ["1 record could not be read."]


def test_secrets_are_masked_in_text_and_fields(root):
    record = TEA | {"text": f"Uses {API_KEY}", "context": {"db_password": "tr0ub4dor33"}}
    entry = read(root, "memories.json", [record]).entry
    assert API_KEY not in repr(entry)
    assert "tr0ub4dor33" not in repr(entry)


@pytest.mark.parametrize("name", ["memory.jsonl", "memory.json", "garden.jsonl"])
def test_the_memory_servers_graph(root, name):
    result = read(root, name, GRAPH + jsonl({"type": "hologram"}))
    bed, kale = result.entries
    assert (bed.title, bed.facts.type, bed.facts.position.lines) == ("North Bed", "place", (2, 2))
    assert (kale.snippet, kale.facts.related) == ("Kale grows in North Bed", ("North_Bed",))
    assert result.notices == ["1 record of an unknown type is not shown."]


def test_a_bad_first_line_does_not_hide_the_graph(root):
    result = read(root, "memory.jsonl", f"// exported\n{GRAPH}")
    assert (len(result.entries), result.notices) == (2, ["1 record could not be read."])


def test_a_store_past_the_limit_is_refused(root, monkeypatch):
    monkeypatch.setattr("pocketleaf.content.file.MAX_WHOLE_BYTES", 1 << 20)
    with pytest.raises(Unreadable, match="larger than 1 MB"):
        read(root, "memories.jsonl", jsonl(TEA) * 12_000)


def test_deep_nesting_loses_only_its_record(root):
    deep = '{"id": "m9", "text": "Deep.", "context": ' + "[" * 100_000 + "]" * 100_000 + "}\n"
    listed = f"[{json.dumps(TEA)}, {deep}, {json.dumps(SHED)}]"
    for result in (
        read(root, "memories.jsonl", jsonl(TEA, SHED) + deep),
        read(root, "memories.json", listed),
    ):
        assert (len(result.entries), result.notices) == (2, ["1 record could not be read."])


NAMES = (
    "type text content message messages role id timestamp metadata payload item name input tags toolCalls "
    "observations entityType from to $set $rewindTo sessionId cwd summary changes output edits new_string"
)
WORDS = "user assistant gemini tool_use tool_result entity relation event_msg response_item item_completed "
WORDS += "FileChange function_call function_call_output message Write \ud83d"
VALUES = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.sampled_from(WORDS.split()),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(NAMES.split()), inner, max_size=5)
    ),
    max_leaves=12,
)
OPENINGS = [
    jsonl(TEA) * 9,
    GRAPH,
    jsonl(claude("user", "Hello")),
    jsonl({"type": "session_meta", "payload": {}}),
    jsonl({"id": "1", "type": "gemini", "content": "Hello"}),
]


@given(st.sampled_from(OPENINGS), st.lists(VALUES, max_size=4))
def test_records_of_any_shape_never_cost_the_others(root, opening, values):
    result = read(root, "memories.jsonl", opening + jsonl(*values))
    assert result.format != "plain"
    for entry in result.entries:
        json.dumps(to_json(entry.facts), allow_nan=False, ensure_ascii=False).encode()
