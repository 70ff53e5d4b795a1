"""A folder that an agent writes to, and what review makes of that."""

from pocketleaf.memory.review import queue
from pocketleaf.memory.review.queue import review_statuses
from pocketleaf.memory.review.tables import ReviewStore
from pocketleaf.model import Location, entry_id

INDEX = "# Memory\n\n- [Deploys](deploys.md) — Deploys run from main\n- Prefers tabs.\n"
TOPIC = """---
name: Deploy routine
description: Deploys run from main
type: project
---

Tag the commit before every deploy.
Deploys run from main on Fridays.
Roll back with the previous tag.
"""


class Project:
    def __init__(self, running, source, root, name):
        self.running, self.source, self.name = running, running.access.readable.named(source), name
        self.access = running.access
        self.folder = root / name

    def at(self, path):
        return Location(self.source, f"{self.name}/{path}")

    def id(self, path, key=""):
        return entry_id(self.at(path), key)

    def write(self, files):
        """As an agent does. None deletes."""
        for path, content in files.items():
            target = self.folder / path
            target.parent.mkdir(parents=True, exist_ok=True)
            if content is None:
                target.unlink()
            else:
                target.write_bytes(content if isinstance(content, bytes) else content.encode())
        self.running.rescan()

    def start_with(self, files):
        self.write(files)
        self.accept_all()

    def accept_all(self):
        with ReviewStore(self.access.grant).write() as tables:
            for tracked in tables.entries.within(Location(self.source, self.name)):
                tables.entries.put(tracked.accept_all().with_review(rejected=()))

    def read(self, path):
        return (self.folder / path).read_bytes().decode()

    def items(self):
        return queue.page(self.access, queue.QueueFilter([self.source]), None, 200).items

    def waiting(self):
        """Each change as its sort and its words."""
        return [(item.change.type, item.change.main.statement.words) for item in self.items()]

    def standing(self, path, key=""):
        return review_statuses(self.access, [self.id(path, key)])[self.id(path, key)]

    def entry(self, path, key=""):
        """As search, the API and agents get it; None if they don't."""
        self.running.settle()
        return self.access.catalog.entries.load([self.id(path, key)]).get(self.id(path, key))
