"""Readers, writers, two agents and a reviewer, who go on through whatever befalls the server."""

import random
import threading
import time
from contextlib import contextmanager, suppress

import httpx2

from tests.support.laptops import turn

MEMORY = ".claude/projects/-work-garden/memory/beds.md"
WORDS = ["alder", "birch", "cedar", "elder", "hazel", "larch", "maple", "rowan"]
PAGES = [
    "/",
    "/memory",
    "/diary",
    "/files/notes/",
    "/files/disk/",
    "/files/disk/0/note0.md",
    "/api/v1/recent",
    *(f"/search?q={word}" for word in WORDS[:3]),
]


class Crowd:
    def __init__(self, server, notes, laptop, seed):
        self.server, self.notes, self.laptop, self.seed = server, notes, laptop, seed
        self.transcript = f"{laptop.project()}/first.jsonl"
        self._cookies = dict(server.client.cookies)
        # By path: the last text that was acknowledged, then any sent since whose fate is unknown.
        self.written = {}
        self.kept = set()
        self.faults = []
        self._turns = 0

    @contextmanager
    def busy(self):
        stop = threading.Event()
        roles = [self._read, self._read, self._write, self._write, self._append, self._talk, self._review]
        threads = [
            threading.Thread(target=self._play, args=(role, number, stop))
            for number, role in enumerate(roles)
        ]
        self.seed += len(roles)
        for thread in threads:
            thread.start()
        try:
            yield
        finally:
            stop.set()
            for thread in threads:
                thread.join()

    def _play(self, role, number, stop):
        chance = random.Random(self.seed + number)
        with self.server.stranger(
            cookies=self._cookies, event_hooks={"response": [self._note_fault]}
        ) as client:
            while not stop.wait(chance.uniform(0.02, 0.2)):
                with suppress(httpx2.TransportError):
                    role(client, number, chance)

    def _note_fault(self, response):
        if response.status_code == 500:
            # The traceback is logged after the answer, and the server's next start empties the log.
            time.sleep(0.1)
            self.faults.append(f"{response.request.method} {response.url.path}\n{self.server.output[-6000:]}")

    def _sentence(self, chance):
        self._turns += 1
        return f"{' '.join(chance.sample(WORDS, 3)).capitalize()} grow in bed {self._turns}."

    def _read(self, client, number, chance):
        client.get(chance.choice(PAGES))

    def _write(self, client, number, chance):
        path, text = f"writer{number}/{chance.randrange(5)}.md", self._sentence(chance)
        tag = client.head(f"/raw/notes/{path}").headers.get("etag")
        self.written.setdefault(path, [None]).append(text)
        condition = {"If-Match": tag} if tag else {"If-None-Match": "*"}
        if client.put(f"/api/v1/files/notes/{path}", content=text, headers=condition).is_success:
            self.written[path] = [text]

    def _append(self, client, number, chance):
        if chance.random() < 0.3:
            with (self.notes / MEMORY).open("a") as memory:
                memory.write(f"- {self._sentence(chance)}\n")

    def _talk(self, client, number, chance):
        self.laptop.append(self.transcript, turn(self._sentence(chance), self.laptop.home))

    def _review(self, client, number, chance):
        for change in client.get("/api/v1/review").json().get("items", [])[:1]:
            if client.post(f"/api/v1/entries/{change['id']}/keep").is_success:
                self.kept.add(change["id"])
