"""What later lines tell about earlier ones: rewound branches, and messages that stand only in a queue."""

import pytest

from pocketleaf.formats import transcripts
from pocketleaf.formats.transcripts import chunks, gemini
from tests.support.files import local_source, write
from tests.support.formats import Read, as_listed, claude, codex, edit, grown, jsonl, linked, read
from tests.support.transcripts import rollout

PATH = "projects/-home-u-parent-my-app/s-1.jsonl"
START = linked(None, a=claude("user", "Where?"), b=claude("assistant", "Here or there."))
CALL, RESULT = edit("basket.py", "here", "there")
DETOUR = linked("b", c=claude("user", "There."), d=CALL, e=RESULT, f=claude("assistant", "Moved."))
INSTEAD = {"g": claude("user", "Here."), "h": claude("assistant", "Left.")}
HOOK = {"type": "attachment", "attachment": {"type": "hook_success"}}


def story(root, *records, path=PATH):
    """What was said, with a `~` before what was rewound."""
    entry = read(root, path, jsonl(*records)).entry
    events = transcripts.transcript_in(local_source(root).open(path), entry).events()
    return " ".join("~" * event.rewound + event.text for event in events if event.is_speech)


def test_a_rewound_branch_is_out_of_the_digest_and_marked_for_search(root):
    result = read(root, PATH, jsonl(*START, *DETOUR, *linked("b", **INSTEAD)))
    digest = result.entry.facts.conversation
    assert (digest.files, digest.prompts, result.entry.facts.messages) == ((), 2, 4)
    assert "Moved" not in result.entry.text
    assert [(part.title, part.text) for part in result.parts if part.key.startswith("said")] == [
        ("Where?", "Where?\n\nHere or there."),
        ("Rewound: Where?", "There.\n\nMoved."),
        ("Where?", "Here.\n\nLeft."),
    ]
    assert [said.text for part in result.parts for said in part.facts.chunk.prompts] == ["Where?", "Here."]


@pytest.mark.parametrize(
    ("later", "expected"),
    [
        (linked("f", **INSTEAD), "There. Moved. Here. Left."),
        (linked("unknown", **INSTEAD), "There. Moved. Here. Left."),
        (linked(None, **INSTEAD), "There. Moved. Here. Left."),
        (linked("b", hook=HOOK, **INSTEAD), "~There. ~Moved. Here. Left."),
        ([*linked("b", hook=HOOK), *linked("f", **INSTEAD)], "There. Moved. Here. Left."),
        ([{"type": "last-prompt", "leafUuid": "b", "explicit": True, "rewound": True}], "~There. ~Moved."),
        ([{"type": "last-prompt", "leafUuid": "b"}], "There. Moved."),
        (
            [*linked("b", **INSTEAD), *linked("b", i=claude("user", "No."))],
            "~There. ~Moved. ~Here. ~Left. No.",
        ),
        ([*linked("b", **INSTEAD), *linked("f", i=claude("user", "On."))], "There. Moved. Here. Left. On."),
        (DETOUR[:1], "There. Moved. There."),
        (linked("b", side=claude("user", "Look.", isSidechain=True)), "There. Moved."),
    ],
    ids=[
        *("straight on", "unknown parent", "broken chain", "hook first", "stray hook", "nothing typed yet"),
        *("bookkeeping", "twice", "two terminals", "written again", "subagent"),
    ],
)
def test_what_counts_as_a_rewind_in_claude_code(root, later, expected):
    assert story(root, *START, *DETOUR, *later) == f"Where? Here or there. {expected}"


def test_a_rewind_to_the_first_message(root):
    assert story(root, *START, *linked(None, **INSTEAD)) == "~Where? ~Here or there. Here. Left."
    assert read(root, PATH).entry.title == "Here."
    first = claude("user", "Anew.", turnPosition={"turnIndex": 1})
    assert story(root, *START, *DETOUR, *linked(None, i=first)).endswith("~Moved. Anew.")


def test_the_results_of_parallel_calls_are_no_branches(root):
    calls = [*linked("b", c=claude("user", "Both."), d=CALL, e=CALL, f=RESULT), *linked("d", x=RESULT)]
    assert "~" not in story(root, *START, *calls, *linked("f", **INSTEAD))


def queue(operation, content=None):
    return {"type": "queue-operation", "operation": operation} | ({"content": content} if content else {})


TYPED, ANSWER = queue("enqueue", "Also."), claude("assistant", "Done.")
REPEATED = {"type": "attachment", "attachment": {"type": "queued_command", "prompt": "Also."}}
FINAL = ANSWER | {"message": ANSWER["message"] | {"stop_reason": "end_turn"}}


@pytest.mark.parametrize(
    ("records", "expected"),
    [
        ([TYPED, queue("remove"), ANSWER], "Also. Done."),
        ([TYPED, queue("remove", "Also."), RESULT, ANSWER], "Also. Done."),
        ([TYPED, queue("remove", "Also."), REPEATED, ANSWER], "Also. Done."),
        ([TYPED, REPEATED, queue("remove"), ANSWER], "Also. Done."),
        ([TYPED, FINAL, queue("dequeue"), claude("user", "Also.")], "Done. Also."),
        ([TYPED, FINAL], "Also. Done."),
        ([TYPED, queue("popAll", "Also."), FINAL], "Done."),
        ([queue("enqueue", "<task-notification>Over</task-notification>"), queue("remove"), ANSWER], "Done."),
        ([queue("enqueue"), TYPED, queue("dequeue"), queue("remove"), ANSWER], "Also. Done."),
    ],
)
def test_a_message_that_is_typed_mid_turn_shows_once(root, records, expected):
    assert story(root, claude("user", "Go."), CALL, *records) == f"Go. {expected}"


@pytest.mark.parametrize("chunk_bytes", [1, 10**6])
def test_reading_on_after_every_line_finds_the_same(root, monkeypatch, chunk_bytes):
    monkeypatch.setattr(chunks, "_MAX_BYTES", chunk_bytes)
    queued = [TYPED, CALL, RESULT, queue("remove"), ANSWER, TYPED, FINAL, queue("dequeue")]
    content = jsonl(*START, *DETOUR, *linked("b", **INSTEAD), *queued).encode()
    pieces = [piece for line in content.splitlines() for piece in (line[:20], line[20:], b"\n")]
    assert grown(root, PATH, pieces) == grown(root, PATH, [content])


def test_a_file_is_read_on_once_its_rewind_is_known(root):
    content = jsonl(*START, *DETOUR, *linked("b", **INSTEAD))
    earlier = read(root, PATH, content)
    write(root, PATH, content + jsonl(*linked("h", i=claude("user", "Thanks."))))
    assert transcripts.FORMAT.resume(local_source(root).open(PATH), earlier.bookmark) is not None


def codex_turn(asked, order):
    item = codex("response_item", type="message", role="user", content=[{"text": asked}])
    event = codex("event_msg", type="user_message", message=asked)
    answer = codex("response_item", type="message", role="assistant", content=[{"text": asked.lower()}])
    return [*({"i": item, "e": event}[letter] for letter in order), answer]


@pytest.mark.parametrize("order", ["ie", "ei", "e", "i"])
@pytest.mark.parametrize(
    ("turns", "expected"), [(0, "A a B b C c"), (1, "A a ~B ~b C c"), (9, "~A ~a ~B ~b C c")]
)
def test_codex_rolls_turns_back(root, order, turns, expected):
    first, second, third = (codex_turn(asked, order) for asked in "ABC")
    back = codex("event_msg", type="thread_rolled_back", num_turns=turns)
    assert story(root, *first, *second, back, *third, path="any.jsonl") == expected


def test_codex_rewinds_a_whole_file_by_going_on_from_an_earlier_one(root):
    files = dict([rollout(0, ["A", "B"]), rollout(1, ["C"], ordinal=3), rollout(2, ["D"], ordinal=0)])
    for path, content in files.items():
        write(root, path, content)
    titles = []
    for path in files:
        file = as_listed(root, path)
        titles.append(Read("transcript", list(transcripts.FORMAT.read(file))).entry.title)
    assert titles == ["Rewound: A", "Rewound: C", "D"]


HEADER = {"sessionId": "g-1", "projectHash": "abc", "startTime": "2026-03-14T09:00:00Z"}
A, B, C, D, E = (
    {"id": text, "type": "gemini" if text in "BD" else "user", "content": [{"text": text}]}
    for text in "ABCDE"
)


@pytest.mark.parametrize(
    ("later", "expected"),
    [
        ([{"$rewindTo": "C"}, E], "A B ~C ~D E"),
        ([{"$rewindTo": "C"}, {"$set": {"messages": [A, B]}}, E], "A B ~C ~D E"),
        ([{"$rewindTo": "C"}, E, {"$rewindTo": "A"}], "~A ~B ~C ~D ~E"),
        ([{"$patch": {"removeIds": ["C", "D"]}}, E], "A B ~C ~D E"),
        ([{"$patch": {"removeIds": ["A", "B"], "orderIds": ["C", "D"]}}], "A B C D"),
        (
            [{"$patch": {"id": "B", "content": "b"}}, {"$patch": {"updates": [D | {"content": "d"}]}}],
            "A b C d",
        ),
    ],
)
def test_gemini_rewinds_and_patches(root, later, expected):
    assert story(root, HEADER, A, B, C, D, *later, path="chat.jsonl") == expected
    assert read(root, "chat.jsonl").notices == []


def test_a_long_gemini_log_is_rewound_too(root, monkeypatch):
    monkeypatch.setattr(gemini, "MAX_REPLAYED_BYTES", 10)
    assert story(root, HEADER, A, B, C, D, {"$rewindTo": "C"}, E, path="chat.jsonl") == "A B ~C ~D E"
