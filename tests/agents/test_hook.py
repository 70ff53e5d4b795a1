import json
import socket
import ssl
import subprocess
import sys
import threading
import uuid
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
import trustme

from tests.support.files import write
from tests.support.server import command, eventually


def hook(url, event, token="", **env):
    result = command("hook", "--url", url, input=json.dumps(event), env={"POCKETLEAF_TOKEN": token, **env})
    assert result.returncode == 0
    return result


@pytest.fixture
def tell(agent):
    """Return a function that sends one conversation's events and returns what is added."""
    session = str(uuid.uuid4())

    def send(prompt=None, **fields):
        name = "SessionStart" if prompt is None else "UserPromptSubmit"
        event = {
            "hook_event_name": name,
            "session_id": session,
            "cwd": "/home/u/orchard/src",
            "prompt": prompt,
        }
        reply = agent.post("hook", **event | fields).raise_for_status().json()
        return reply["hookSpecificOutput"]["additionalContext"] if reply else ""

    return send


def test_the_command_prints_what_claude_code_expects(agent, memory_server):
    event = {"hook_event_name": "UserPromptSubmit", "prompt": "Is it time to prune the quinces? ✂"}

    # A busy machine may miss the hook's deadline.
    printed = eventually(lambda: hook(memory_server.url, event, agent.token).stdout)

    assert json.loads(printed)["hookSpecificOutput"]["hookEventName"] == "UserPromptSubmit"
    assert "bypass shears" in printed
    assert hook(memory_server.url, event | {"prompt": "run the tests"}, agent.token).stdout == ""
    assert hook(memory_server.url, event, "leaf_revoked").stdout == ""


@pytest.mark.parametrize(
    ("source", "again"), [("startup", True), ("clear", True), ("resume", False), ("compact", True)]
)
def test_a_memory_is_added_again_only_after_a_fresh_start(tell, source, again):
    assert "February" in tell("prune the quinces")
    assert tell("prune the quinces") == ""
    assert "February" in tell("prune the quinces", session_id=f"another {source}")

    tell(source=source)

    assert ("February" in tell("prune the quinces")) == again


def test_a_changed_memory_is_added_again(agent, memory_server, tell):
    file = memory_server.folder / "notes" / agent.remember("Beehives are opened in April.")["path"]
    assert "April" in tell("open the beehives")
    file.write_text(file.read_text().replace("April", "May"))
    memory_server.sync()

    assert "May" in tell("open the beehives")


def test_a_trigger_keyword_brings_its_file_whatever_else_is_said(tell):
    assert "burners" not in tell("the office is cold and my pencil might snap")
    assert "burners" in tell(
        "The forecast speaks of Cold Snaps; draft a long memo about staffing, invoices and parking"
    )


def test_a_file_can_name_its_own_triggers(tell):
    assert "eaves" in tell("plan the menu, seating and music for our picnic")


def test_another_projects_memories_never_come(tell):
    assert tell("prune the quinces as in orchard", cwd="/home/u/brewery") == ""
    assert tell("prune the quinces", cwd="/home/u/lake") == ""
    assert "February" in tell("prune the quinces")


def test_a_conversation_starts_with_what_is_important_and_confirmed(agent, memory_server, tell):
    kept = agent.remember("Never spray during blossom.", importance=0.9, project="meadow")
    agent.remember("Always spray everything.", importance=1, project="meadow")
    memory_server.client.post(f"/api/v1/entries/{kept['id']}/keep").raise_for_status()

    assert "spray" not in tell(source="startup")
    added = tell(source="startup", cwd="C:\\code\\meadow")
    assert ("Never spray" in added, "Always spray" in added) == (True, False)


def test_the_question_after_a_pasted_file_is_matched(tell):
    assert "February" in tell(
        "INFO worker ready\n" * 50_000 + "Should I prune the quinces with these shears?"
    )


@pytest.mark.parametrize(
    "arguments",
    [
        "hook --nonsense",
        "--nonsense hook",
        "hook --url",
        "hook a b",
        "hook --url ftp://x",
        "hook --url=http://127.0.0.1:x",
    ],
)
def test_bad_usage_exits_with_0_and_says_why(arguments):
    result = command(*arguments.split(), input="{}")

    assert (result.returncode, result.stdout) == (0, "")
    assert result.stderr.startswith("pocketleaf hook: nothing added: ")


@pytest.mark.parametrize("event", ["", "{", "[1]", '{"prompt": 5}', "[" * 100_000])
def test_a_bad_event_adds_nothing(agent, memory_server, event):
    result = command("hook", "--url", memory_server.url, input=event, env={"POCKETLEAF_TOKEN": agent.token})

    assert (result.returncode, result.stdout) == (0, "")
    assert "500" not in result.stderr.replace(memory_server.url, "")


@pytest.mark.parametrize("listening", [False, True], ids=["down", "silent"])
def test_a_server_that_does_not_answer_adds_nothing(listening):
    with socket.socket() as server:
        server.bind(("127.0.0.1", 0))
        if listening:
            server.listen()

        assert hook(f"http://127.0.0.1:{server.getsockname()[1]}", {"prompt": "hello"}).stdout == ""


def test_https_is_verified_and_a_base_path_kept(tmp_path):
    class Echo(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            self.send_response_only(200)
            self.end_headers()
            self.wfile.write(json.dumps({"hookSpecificOutput": self.path}).encode())

    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    with HTTPServer(("127.0.0.1", 0), Echo) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"https://127.0.0.1:{server.server_port}/leaf/"
        untrusted = hook(url, {})
        trusted = eventually(lambda: hook(url, {}, SSL_CERT_FILE=str(tmp_path / "ca.pem")).stdout)
        server.shutdown()

    assert untrusted.stdout == ""
    assert "/leaf/api/v1/hook" in trusted


def test_the_command_loads_nothing_heavy():
    arguments = [
        sys.executable,
        "-X",
        "importtime",
        "-m",
        "pocketleaf",
        "hook",
        "--url",
        "http://127.0.0.1:x",
    ]
    report = subprocess.run(arguments, input="{}", capture_output=True, text=True, check=True).stderr
    loaded = {line.rpartition("|")[2].strip() for line in report.splitlines()}

    assert "pocketleaf.cli.hook" in loaded
    assert loaded.isdisjoint({"argparse", "dataclasses", "http.client", "ssl", "json", "pocketleaf.settings"})


def test_the_server_answers_the_hook_without_loading_pydantic(serve, root):
    write(root, "CLAUDE.md", "- Oil the secateurs.\n")
    server = serve(root, env={"PYTHONPROFILEIMPORTTIME": "1"})

    assert "secateurs" in server.client.post("/api/v1/hook", json={"prompt": "oil secateurs"}).text
    assert "pydantic" not in server.output
    assert server.api("recall", q="secateurs")["items"]
    assert "pydantic" in server.output
