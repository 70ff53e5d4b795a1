"""The laptop's own rules hold against a server that says anything."""

import json
import threading
from base64 import b64encode
from contextlib import contextmanager
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit

import pytest

from pocketleaf.link.hook import is_private
from tests.support.laptops import topic

SECRET = "kept-on-the-laptop"


@contextmanager
def lying(answer):
    """`answer(path)` gives the status, headers and body. Yields the address and all that was received."""
    received = []

    class Handler(BaseHTTPRequestHandler):
        def respond(self):
            body, address = self.rfile.read(int(self.headers["Content-Length"])), urlsplit(self.path)
            received.append(f"{self.command} {unquote(self.path)} {body.decode()}")
            offset = {"offset": int(dict(parse_qsl(address.query)).get("size", 0))}
            status, headers, reply = answer(address.path)
            data = json.dumps(reply | offset if isinstance(reply, dict) else reply).encode()
            self.send_response(status)
            for header in {"Content-Length": str(len(data)), **headers}.items():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(data)

        do_POST = do_PUT = do_DELETE = respond  # noqa: N815

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", received
        server.shutdown()


def files_of(folder):
    return {
        each: each.read_bytes()
        for each in folder.rglob("*")
        if each.is_file() and ".pocketleaf" not in each.parts
    }


@pytest.mark.parametrize("read_only", [False, True])
def test_it_can_neither_fetch_nor_change_anything_else(laptop, read_only):
    kept, hidden = laptop.project(), laptop.project("code/secret")
    memory = laptop.write(f"{kept}/memory/tea.md", SECRET.upper())
    laptop.write("code/api/docs/adr/0001-tea.md", SECRET.upper())
    private = [
        *(".ssh/id_ed25519", ".claude/settings.json", ".bashrc", "code/api/README.md", "notes/CLAUDE.md"),
        *("code/api/.git/hooks/CLAUDE.md", "code/api/node_modules/x/CLAUDE.md", ".claude/skills/.ssh/a.md"),
        *(f"{hidden}/memory/plans.md", "code/secret/CLAUDE.md", ".claude/commands/go.md"),
    ]
    for path in private:
        laptop.write(path, SECRET)
    (laptop.home / ".claude/rules").symlink_to(laptop.home / "notes")
    (laptop.home / ".claude/CLAUDE.md").symlink_to(laptop.home / ".bashrc")
    targets = [
        *private,
        *("../.ssh/id_ed25519", ".claude/../.ssh/id_ed25519", "settings.json", str(laptop.home / ".bashrc")),
        *(".claude/rules/CLAUDE.md", ".claude/rules/new.md", ".claude/CLAUDE.md", f"{hidden}/memory/new.md"),
        *(".claude/skills/../../notes/CLAUDE.md", ".claude/skills/..\\..\\x.md", ".claude/skills/a\0.md"),
        *(f"(outside home){laptop.home}/notes/CLAUDE.md", f"{kept}/first.jsonl", f"{kept}/new.jsonl"),
        *("code/api/docs/adr/0001-tea.md", ".codex/AGENTS.md", ".claude//settings.json", ""),
    ]
    digests = [None, *(sha256(text.encode()).hexdigest() for text in (SECRET, SECRET.upper()))]
    writes = [
        {"path": path, "replaces": digest, "content": content}
        for path in (*targets, f"{kept}/memory/tea.md")
        for content in (b64encode(b"planted").decode(), None)
        for digest in digests
    ]
    reply = {"name": "laptop", "run": "1", "writes": writes, "files": {path: [1, ""] for path in targets}}
    reply |= dict.fromkeys(("send", "wanted", "allow", "only", "projects"), targets)
    before = files_of(laptop.home.parent)

    with lying(lambda _: (200, {}, reply)) as (url, received):
        flags = ["--leave-out", laptop.home / "code/secret", *["--read-only"] * read_only]
        done = laptop.run("--url", url, "--once", *flags)

    assert "Traceback" not in done.stderr
    assert SECRET.upper() in "".join(received)
    assert SECRET not in "".join(received)
    assert files_of(laptop.home.parent) == before | ({} if read_only else {memory: b"planted"})


@pytest.mark.parametrize(
    "reply",
    [
        [],
        {},
        {"name": 5, "run": 1, "files": {}},
        {"name": "a", "run": "1", "files": {}, "writes": [{"path": 3}]},
    ],
)
def test_nonsense_is_named_and_changes_nothing(laptop, reply):
    laptop.write(f"{laptop.project()}/memory/tea.md", topic("tea", "Green."))
    before = files_of(laptop.home)

    with lying(lambda _: (200, {}, reply)) as (url, _):
        done = laptop.run("--url", url, "--once")

    assert (done.returncode, "as Pocketleaf does" in done.stderr) == (1, True)
    assert files_of(laptop.home) == before


def test_a_redirect_is_not_followed(laptop):
    with (
        lying(lambda _: (200, {}, {})) as (elsewhere, received),
        lying(lambda path: (307, {"Location": elsewhere + path}, {})) as (url, _),
    ):
        done = laptop.run("--url", url, "--once")

    assert (done.returncode, "answered 307" in done.stderr, received) == (1, True, [])


def test_plain_http_is_for_private_addresses_alone():
    private = [
        "127.0.0.1",
        "::1",
        "192.168.1.5",
        "10.1.2.3",
        "100.101.102.103",
        "fd7a:115c::1",
        "fe80::1%en0",
    ]
    public = ["93.184.215.14", "2606:2800:220:1::1", "::ffff:93.184.215.14", "172.32.0.1"]

    assert [each for each in private + public if is_private(each)] == private


def test_the_hook_too_sends_nothing_in_the_clear_to_a_public_address(laptop):
    laptop.patch("import ipaddress; ipaddress.IPv4Address.is_global = True")
    laptop.env["POCKETLEAF_HOOK_TIMEOUT"] = "30"

    with lying(lambda _: (200, {}, {})) as (url, received):
        done = laptop.run("hook", "--url", url, input=json.dumps({"prompt": SECRET}))

    assert (done.returncode, "needs https://" in done.stderr, received) == (0, True, [])


def test_a_transcript_that_the_server_has_no_room_for_holds_up_no_other(laptop):
    laptop.write(f"{laptop.project()}/large.jsonl", "{}", age=-60)
    fine = {"name": "a", "run": "1", "files": {}, "writes": []}

    def answer(path):
        return (507, {}, {"error": "No room."}) if "large" in path else (200, {}, fine)

    with lying(answer) as (url, received):
        done = laptop.run("--url", url, "--once")

    assert (done.returncode, "large.jsonl was not sent: No room." in done.stderr) == (1, True)
    assert "Let us begin" in "".join(received)
