"""The tests of a module share one server, and each has a project of its own."""

import re
import uuid

import pytest

from tests.support.files import write
from tests.support.server import Server
from tests.support.tools import Agent
from tests.support.transcripts import write_conversation


@pytest.fixture(scope="module")
def home_server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("learning")
    for path in ("notes/plan.md", "home/.claude/CLAUDE.md", "home/.gemini/GEMINI.md"):
        write(folder, path, "# Mine\n")
    server = Server(folder, folder / "notes", "--agents", "--writable", env={"HOME": str(folder / "home")})
    server.folder = folder
    try:
        yield server.start().idle()
    finally:
        server.stop()


class Workplace:
    """A project in which a person talks to Claude Code."""

    def __init__(self, server):
        self.server, self.agent = server, Agent(server, "Reflector")
        self.name = "p" + uuid.uuid4().hex[:8]
        self.claude = server.folder / "home/.claude"
        self.memory = self.claude / f"projects/-home-u-{self.name}/memory"

    def talk(self, *turns):
        """Return the session's id."""
        session = str(uuid.uuid4())
        write_conversation(self.claude, session, *turns, project=self.name)
        self.server.sync()
        return session

    def know(self, name, text):
        """Return the id of a memory that was there before."""
        write(self.memory, name, text)
        self.server.sync().client.post("/api/v1/review/keep")
        found = self.server.idle().api("recent", project=self.name, kind="memory")["items"]
        return next(item["id"] for item in found if item["path"].endswith(name))

    def propose(self, text, session, quote, **more):
        return self.agent.post(
            "proposals", text=text, quotes=[{"conversation": session, "text": quote}], **more
        )

    def say(self, words, text=None, **more):
        """Say something in a new conversation, and have it proposed."""
        return self.propose(text or words, self.talk(words, "Understood."), words, **more).json()

    def waiting(self):
        return [item for item in self.server.api("review", by="file")["items"] if "proposal" in item]

    def decide(self, item, action, **body):
        reply = self.server.client.post(f"/api/v1/entries/{item['id']}/{action}", json=body)
        assert reply.status_code == 200, reply.text
        self.server.sync()
        return reply.json()["decision"]

    def undo(self, decision):
        self.server.client.post(f"/api/v1/decisions/{decision}/undo").raise_for_status()
        self.server.sync()

    def hook(self, prompt):
        event = {"session_id": str(uuid.uuid4()), "cwd": f"/home/u/{self.name}", "prompt": prompt}
        output = self.agent.post("hook", hook_event_name="UserPromptSubmit", **event).json()
        return output.get("hookSpecificOutput", {}).get("additionalContext", "")

    def files(self):
        return {each.name: each.read_text() for each in self.memory.glob("*.md")}

    def screen(self, item):
        html = self.server.client.get("/review", params={"change": item["id"]}).raise_for_status().text
        return " ".join(re.sub(r"<[^>]*>", " ", html.partition("<main")[2]).split())


@pytest.fixture
def work(home_server):
    place = Workplace(home_server)
    yield place
    while left := place.waiting():
        for item in left:
            home_server.client.post(f"/api/v1/entries/{item['id']}/forget").raise_for_status()
