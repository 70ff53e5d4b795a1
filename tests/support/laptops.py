"""Made-up laptops: a home folder each, and the real `/link.py` run in it."""

import json
import os
import re
import subprocess
import sys
from contextlib import contextmanager
from html import unescape

from tests.support.files import write

DAY = 86400


def line_for(server, name, **fields):
    page = server.client.post("/computers", data={"name": name, **fields}).raise_for_status().text
    return unescape(re.search(r"<pre>(.*?)</pre>", page, re.DOTALL)[1])


def topic(name, text):
    return f"---\nname: {name}\ndescription: About {name}\ntype: feedback\n---\n\n{text}\n"


def turn(text, folder, role="user"):
    message = {"role": role, "content": text}
    record = {"type": role, "uuid": os.urandom(8).hex(), "sessionId": "s", "cwd": str(folder)}
    return json.dumps(record | {"timestamp": "2026-10-01T10:00:00.000Z", "message": message}) + "\n"


class Laptop:
    """`url` is where it reaches the server, and `through` a command to run its Python with."""

    def __init__(self, server, name, home, url=None, python=sys.executable, env=None, through=(), **form):
        self.server, self.name, self.home = server, name, home
        self.url, self.python, self.through = url or server.url, python, through
        self.line = line_for(server, name, **form)
        self.token = re.search(r"leaf_[\w-]+", self.line)[0]
        self.env = {
            "HOME": str(home),
            "PATH": os.environ["PATH"],
            "POCKETLEAF_TOKEN": self.token,
            **(env or {}),
        }
        self.script = write(home, "Downloads/link.py", server.client.get("/link.py").content)

    def project(self, path="code/api", remote="git@example.com:acme/api.git"):
        """Make a repository and a conversation in it, and return the folder of its memory and transcripts."""
        folder = self.home / path
        write(folder, ".git/config", f'[core]\n\tbare = false\n[remote "origin"]\n\turl = {remote}\n')
        kept = ".claude/projects/" + re.sub(r"[^A-Za-z0-9]", "-", str(folder))
        self.write(f"{kept}/first.jsonl", turn(f"Let us begin in {folder.name}", folder))
        return kept

    def write(self, path, content, **options):
        return write(self.home, path, content, **options)

    def append(self, path, text):
        with (self.home / path).open("a") as file:
            file.write(text)

    def read(self, path):
        return (self.home / path).read_text()

    def patch(self, code):
        """Have the script run some code first, which stands in for another clock, disk or network."""
        text = self.script.read_text()
        self.script.write_text(text.replace("import annotations\n", f"import annotations\n{code}\n", 1))

    def run(self, *arguments, **options):
        return subprocess.run(
            self._command(arguments), env=self.env, capture_output=True, text=True, timeout=120, **options
        )

    def exchange(self, *arguments):
        done = self.run("--url", self.url, "--once", *arguments)
        assert done.returncode == 0, done.stderr
        self.server.idle()
        return done

    @contextmanager
    def running(self, *arguments):
        command = self._command(["--url", self.url, *(arguments or ["run"])])
        with subprocess.Popen(command, env=self.env, stdin=subprocess.DEVNULL) as process:
            try:
                yield process
            finally:
                process.kill()

    def listed(self, *arguments):
        done = self.run("list", *arguments)
        assert done.returncode == 0, done.stderr
        return {line.removeprefix(f"{self.home}/") for line in done.stdout.splitlines() if line}

    def on_server(self, path):
        """The bytes that the server shows for a file, or None."""
        reply = self.server.client.get(f"/raw/{self.name}/{path}")
        return None if reply.status_code == 404 else reply.raise_for_status().content

    def found(self, words):
        return self.server.paths("search", q=words, source=self.name)

    def to_review(self):
        return self.server.api("review", source=self.name)["items"]

    def entry(self, path):
        folder = path.rpartition("/")[0]
        return next(
            each["id"]
            for each in self.server.api(f"files/{self.name}/{folder}")["items"]
            if each["path"] == path
        )

    def decide(self, action, wanted, **body):
        reply = self.server.client.post(f"/api/v1/entries/{wanted}/{action}", json=body or None)
        assert reply.status_code == 200, reply.text
        return reply.json()

    def hook(self, prompt, folder, agent="claude-code"):
        """What an agent on it is given for a prompt."""
        event = {"hook_event_name": "UserPromptSubmit", "session_id": os.urandom(4).hex(), "prompt": prompt}
        self.env["POCKETLEAF_HOOK_TIMEOUT"] = "30"
        given = json.dumps(event | {"cwd": str(self.home / folder)})
        done = self.run("hook", "--url", self.url, "--agent", agent, input=given)
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout

    def _command(self, arguments):
        return [*self.through, self.python, "-IS", "-W", "error", str(self.script), *map(str, arguments)]


def stored_bytes(server):
    return b"".join(
        file.read_bytes() for file in (server.data_dir / "computers").rglob("*") if file.is_file()
    )
