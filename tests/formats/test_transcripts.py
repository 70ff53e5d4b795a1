import json
from datetime import UTC, datetime

import pytest
import zstandard
from hypothesis import given, settings
from hypothesis import strategies as st

from pocketleaf.backends.local.store import LocalStore
from pocketleaf.formats import transcripts
from pocketleaf.formats.transcripts import gemini, pages
from pocketleaf.formats.transcripts.events import FileEdit
from tests.support.files import local_source, opened, write
from tests.support.formats import API_KEY, PRIVATE_KEY, Read, claude, jsonl, long_talk, read, tool

PATH = "projects/-home-u-parent-my-app/s-1.jsonl"


def events_of(root, content, path=PATH):
    return pages.page_from(transcripts.transcript_in(opened(root, path, content)), 0).events


def said(root, content, path=PATH):
    return [(event.role, event.text) for event in events_of(root, content, path) if event.is_speech]


def resumed(root, earlier):
    reading = transcripts.FORMAT.resume(local_source(root).open(PATH), earlier.bookmark)
    return reading and Read("transcript", list(reading))


def codex(line_type, **payload):
    return {"timestamp": "2026-03-14T09:00:00Z", "type": line_type, "payload": payload}


def codex_item(role, text):
    return codex("response_item", type="message", role=role, content=[{"type": "input_text", "text": text}])


def test_a_claude_code_conversation(root):
    content = jsonl(
        {"type": "file-history-snapshot"}, claude("user", "Why is it dry?"), claude("assistant", "No rain.")
    )
    entry = read(root, PATH, content).entry
    assert (entry.kind, entry.title, entry.snippet) == ("transcript", "Why is it dry?", "No rain.")
    assert entry.time == datetime(2026, 3, 14, 9, tzinfo=UTC)
    assert (entry.facts.project, entry.facts.messages) == ("my-app", 2)


@pytest.mark.parametrize("saved", ["utf-8-sig", "utf-16"])
def test_saved_again_by_an_editor(root, saved):
    content = (
        jsonl(claude("user", "Dry?"), claude("assistant", "Yes.")).replace("\n", "\r\n\r\n").encode(saved)
    )
    assert said(root, content, "copy.jsonl") == [("person", "Dry?"), ("agent", "Yes.")]
    assert read(root, "copy.jsonl").notices == []


def test_gathered_into_one_list(root):
    content = json.dumps([claude("user", "Dry?"), claude("assistant", "Yes.")], indent=2)
    assert said(root, content, "copy.jsonl") == [("person", "Dry?"), ("agent", "Yes.")]


def test_a_first_line_longer_than_the_start_that_is_looked_at(root):
    assert read(root, "copy.jsonl", jsonl(claude("user", "Look: " + "word " * 40_000))).format == "transcript"


def test_the_persons_own_title_wins(root):
    titles = [{"type": "custom-title", "customTitle": "Mine"}, {"type": "ai-title", "aiTitle": "Theirs"}]
    assert read(root, PATH, jsonl(claude("user", "Hello"), *titles)).entry.title == "Mine"


def test_most_user_lines_are_not_the_person(root):
    content = jsonl(
        claude("user", "Caveat", isMeta=True),
        claude("user", "<command-name>/review</command-name>\n<command-args>pumps</command-args>"),
        claude("user", "<local-command-stdout>done</local-command-stdout>"),
        claude("user", "Earlier…", isCompactSummary=True),
        claude("user", "<system-reminder>Be brief</system-reminder>Is <b>this</b> bold?"),
        *tool("Read", {"file_path": "a.py"}, "print()"),
    )
    assert said(root, content) == [("person", "/review pumps"), ("person", "Is <b>this</b> bold?")]


@pytest.mark.parametrize(
    ("damage", "notices"),
    [
        (jsonl(claude("user", "Cut off here"))[:150] + "\n", ["1 record could not be read."]),
        (jsonl(claude("user", "Cut off here"))[:-9], ["1 record could not be read."]),
        ("\0" * 4096, ["1 record could not be read."]),
        ("}{\n", ["1 record could not be read."]),
        ('{"type": "mode"}', []),
        ("[" * 200_000 + "\n", ["1 record could not be read."]),
        ('{"type": "hologram"}\n7\n', ["2 records of an unknown type are not shown."]),
    ],
    ids=["cut", "cut and joined", "NULs", "braces", "joined", "deep", "unknown"],
)
def test_damage_in_the_middle_loses_only_itself(root, damage, notices):
    content = jsonl(claude("user", "Before")) + damage + jsonl(claude("assistant", "After"))
    assert said(root, content) == [("person", "Before"), ("agent", "After")]
    assert read(root, PATH).notices == notices


def test_keys_in_tool_output_are_masked_everywhere(root):
    output = f"KEY={API_KEY}\n{'filler ' * 850}{PRIVATE_KEY}\n{'filler ' * 9000}"
    talk = jsonl(claude("user", f"Use {API_KEY}"), claude("assistant", f"Using {API_KEY}"))
    result = read(root, PATH, talk + jsonl(*tool("Bash", {"command": "env"}, output)) + long_talk(20))
    assert "api03" not in repr(result.items)
    assert "b3Blbn" not in repr(result.items)


def test_speech_weighs_more_than_tool_output(root):
    speech, tools = read(root, PATH, long_talk(1)).parts
    assert ("watering" in speech.text, "moisture" in tools.text) == (True, True)
    assert speech.weight > tools.weight


@settings(max_examples=15)
@given(st.lists(st.integers(700, 60_000), min_size=1, max_size=4, unique=True))
def test_reading_on_after_any_cut_gives_what_one_reading_does(root, cuts):
    content = (long_talk(15) + "torn\n" + long_talk(15, 15)).encode()
    sizes = [*sorted(cut for cut in cuts if cut < len(content)), len(content)]
    result = read(root, PATH, content[: sizes[0]])
    known = {part.key: part.text for part in result.parts}
    for size in sizes[1:]:
        write(root, PATH, content[:size])
        result = resumed(root, result)
        known |= {part.key: part.text for part in result.parts}
    whole = read(root, PATH)
    assert known == {part.key: part.text for part in whole.parts}
    assert (result.entry, result.notices) == (whole.entry, whole.notices)


def test_an_append_and_a_page_read_little_of_a_long_file(root, monkeypatch):
    content = long_talk(2500)
    earlier = read(root, PATH, content)
    write(root, PATH, content + long_talk(1, 2500))
    streamed, stream = [], LocalStore.stream

    def counting(*arguments):
        for chunk in stream(*arguments):
            streamed.append(len(chunk))
            yield chunk

    monkeypatch.setattr(LocalStore, "stream", counting)
    assert "q2500q" in resumed(root, earlier).parts[-2].text
    transcript = transcripts.transcript_in(local_source(root).open(PATH))
    assert "a2500a" in pages.page_before(transcript, transcript.lines.size).events[-1].text
    assert sum(streamed) < len(content) / 8


def test_a_rewritten_file_is_read_anew(root):
    earlier = read(root, PATH, long_talk(20))
    write(root, PATH, long_talk(30).replace("watering", "weeding"))
    assert resumed(root, earlier) is None


def test_pages_show_each_message_once_in_both_directions(root):
    transcript = transcripts.transcript_in(opened(root, PATH, long_talk(300)))
    forward, page = [], pages.TranscriptPage([], None, 0)
    while page.later is not None:
        page = pages.page_from(transcript, page.later)
        forward += page.events
    backward, page = [], pages.TranscriptPage([], transcript.lines.size, None)
    while page.earlier is not None:
        page = pages.page_before(transcript, page.earlier)
        backward[:0] = page.events
    assert len(forward) == 1200
    assert backward == forward


def test_codex_says_most_things_twice(root):
    content = jsonl(
        codex("session_meta", id="c-1", cwd="/srv/garden"),
        codex_item("developer", "Rules"),
        codex_item("user", "<environment_context>…</environment_context>"),
        codex_item("user", "Yes"),
        codex("event_msg", type="user_message", message="Yes"),
        codex("event_msg", type="agent_message", message="Sure?"),
        codex_item("assistant", "Sure?"),
        codex_item("user", "Yes"),
        codex("event_msg", type="user_message", message="# IDE\n## My request for Codex:\nYes"),
        codex(
            "event_msg", type="item_completed", item={"type": "AgentMessage", "content": [{"text": "Done."}]}
        ),
    )
    expected = [("person", "Yes"), ("agent", "Sure?"), ("person", "Yes"), ("agent", "Done.")]
    assert said(root, content, "any.jsonl") == expected
    assert said(root, zstandard.compress(content.encode()), "rollout-1.jsonl.zst") == expected
    assert read(root, "any.jsonl").entry.facts.project == "garden"


def test_a_codex_patch_is_an_edit(root):
    patch = "*** Begin Patch\n*** Update File: a.txt\n@@\n keep\n-old\n+new\n*** End Patch"
    content = jsonl(
        codex("response_item", type="custom_tool_call", name="apply_patch", input=patch, call_id="1"),
        codex(
            "response_item",
            type="custom_tool_call_output",
            call_id="1",
            output='{"output": "No", "metadata": {"exit_code": 1}}',
        ),
    )
    call, result = events_of(root, content, "any.jsonl")
    assert call.edits == (FileEdit("a.txt", "keep\nold", "keep\nnew"),)
    assert (result.text, result.failed) == ("No", True)


GEMINI = {"sessionId": "g-1", "projectHash": "abc", "startTime": "2026-03-14T09:00:00Z"}
ASKED, ANSWERED = (
    {"id": "1", "type": "user", "content": [{"text": "Dry?"}]},
    {"id": "2", "type": "gemini", "content": "Yes."},
)


def test_gemini_as_one_document(root):
    chat = GEMINI | {"summary": "Soil", "messages": [ASKED, {"id": "i", "type": "info"}, ANSWERED]}
    assert said(root, json.dumps(chat), "chat.json") == [("person", "Dry?"), ("agent", "Yes.")]
    assert read(root, "chat.json").entry.title == "Soil"


def test_what_gemini_adds_is_not_the_persons(root):
    context = {"id": "0", "type": "user", "content": "<session_context>A tree</session_context>"}
    asked = ASKED | {"content": [{"text": "Dry?"}, {"text": "<hook_context>Recalled</hook_context>"}]}
    assert said(root, jsonl(GEMINI, context, asked), "chat.jsonl") == [("person", "Dry?")]
    assert read(root, "chat.jsonl").entry.title == "Dry?"


def test_bookkeeping_raises_no_notice(root):
    names = (
        "cost-state content-replacement continued-in memory-mode ended-by-model fork-context-ref tools-used"
    )
    records = [{"type": name} for name in (*names.split(), "api-request", "api-request-blob")]
    assert read(root, PATH, jsonl(claude("user", "Hi"), *records)).notices == []
    names = "inter_agent_communication_metadata dynamic_tools_updated security_risk_score retained_context"
    told = codex("inter_agent_communication", author="/root/scout", content="Found it")
    spoken = codex("realtime_item", type="transcript_segment", role="user", text="Go on")
    content = jsonl(codex("session_meta", id="c"), *map(codex, names.split()), told, spoken)
    assert [(event.name, event.text) for event in events_of(root, content, "any.jsonl")] == [
        ("Message from /root/scout", "Found it"),
        ("You said aloud", "Go on"),
    ]
    assert read(root, "any.jsonl").notices == []


def test_gemini_revises_earlier_messages(root):
    content = jsonl(GEMINI, ASKED, ANSWERED, ANSWERED | {"content": "No."})
    assert said(root, content, "chat.jsonl") == [("person", "Dry?"), ("agent", "No.")]
    assert said(root, content + jsonl({"$set": {"messages": [ANSWERED]}}), "chat.jsonl") == [
        ("agent", "Yes.")
    ]


def test_a_long_gemini_log_is_read_by_the_line(root, monkeypatch):
    monkeypatch.setattr(gemini, "MAX_REPLAYED_BYTES", 10)
    content = jsonl(
        GEMINI, ASKED, ANSWERED, ANSWERED | {"toolCalls": [{"id": "t", "name": "glob", "status": "success"}]}
    )
    assert [event.role for event in events_of(root, content, "chat.jsonl")] == [
        "person",
        "agent",
        "call",
        "result",
    ]
    assert read(root, "chat.jsonl").bookmark.state["size"] == len(content)


@pytest.mark.parametrize("path", ["chat.json", "chat.jsonl"])
def test_a_custom_conversation(root, path):
    messages = [{"role": "user", "content": "Dry?"}, {"role": "assistant", "content": "Yes."}]
    content = jsonl(*messages) if path.endswith("l") else json.dumps(messages)
    assert said(root, content, path) == [("person", "Dry?"), ("agent", "Yes.")]
