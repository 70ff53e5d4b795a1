"""The hook among 10,000 made-up memories: what an event costs the server, and how often it is late.

python -m benchmarks.hook [SECONDS_OF_IDLING]
"""

import http.client
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from itertools import count
from pathlib import Path

from benchmarks import usage
from benchmarks.libraries import wait_until_quiet
from benchmarks.tables import print_table
from tests.support.files import write
from tests.support.server import Server
from tests.support.tools import make_token

MEMORIES, PROJECTS = 10_000, 10
ROUNDS, REQUESTS = 10, 60
DEADLINE_RUNS = 30
IDLE_SECONDS = 90
HEALTH = "`/healthz`"
SYLLABLES = [first + second for first in "bdfgklmnprstvz" for second in "aeiou"]
COMMON_COMMANDS = ["git status", "git commit", "npm test", "gh pr create"]
_sessions = count()


def main():
    idle_seconds = float(sys.argv[1]) if sys.argv[1:] else IDLE_SECONDS
    with tempfile.TemporaryDirectory() as temporary:
        os.environ["HOME"], folder = temporary, Path(temporary)
        write_memories(folder / "projects", range(MEMORIES))
        server = Server(folder, folder / "projects")
        try:
            wait_until_quiet(server.start())
            token = make_token(server, "Benchmark")
            wait_for_comparison(server, token)
            heads = ["Request", "Server's CPU ms", "× `/healthz`", "Median ms", "× `/healthz`"]
            print_table(f"What the server spends, with {MEMORIES:,} memories", heads, costs(server, token))
            heads = ["When", "Missed", "Median ms", "Slowest ms"]
            print_table("The hook as a process", heads, deadlines(server, token, folder, idle_seconds))
        finally:
            server.stop()


def word(number):
    return "".join(SYLLABLES[number // len(SYLLABLES) ** place % len(SYLLABLES)] for place in range(3))


def prose(chance, length):
    """Words with the skew of real text."""
    return " ".join(word(int(20_000 ** chance.random())) for _ in range(length))


def title(number):
    return f"{word(30_000 + number)} {word(60_000 + number)}"


def write_memories(folder, numbers):
    """Half have cues. The others quote a command of their own, and one that many quote in passing."""
    for number in numbers:
        chance, tool = random.Random(number), word(number)
        cues = f"when: [{prose(chance, 5)}, {prose(chance, 5)}]\nbefore: [{tool} run, src/{tool}/**]\n"
        text = (
            f"---\nname: {title(number)}\ndescription: {prose(chance, 12)}\ntype: feedback\n"
            f"{cues if number // PROJECTS % 2 else ''}"
            f"---\nBefore `{tool} run`, {title(number)} {prose(chance, 28)}.\n\n"
            f"**Why:** {prose(chance, 60)} `{chance.choice(COMMON_COMMANDS)}` {prose(chance, 60)}.\n"
        )
        write(folder, f"-home-dev-p{number % PROJECTS}/memory/m{number}.md", text)


def wait_for_comparison(server, token):
    """The figures are to include the look for conflicts. A recall waits up to 5 s until that is ready."""
    asked = {"params": {"q": title(0)}, "headers": {"Authorization": f"Bearer {token}"}}
    while server.client.get("/api/v1/recall", **asked).elapsed.total_seconds() > 4:
        pass


def event(number, session=None, **fields):
    return {
        "session_id": session or f"s{next(_sessions)}",
        "cwd": f"/home/dev/p{number % PROJECTS}",
        **fields,
    }


def call(number, command, session=None):
    return event(
        number, session, hook_event_name="PreToolUse", tool_name="Bash", tool_input={"command": command}
    )


def edit(number, path):
    given = {"file_path": f"/home/dev/p{number % PROJECTS}/{path}", "new_string": "x = 1\n" * 40}
    return event(number, hook_event_name="PreToolUse", tool_name="Edit", tool_input=given)


def prompt(number):
    return event(
        number,
        hook_event_name="UserPromptSubmit",
        prompt=f"fix the {title(number)} {prose(random.Random(str(number)), 4)}",
    )


def costs(server, token):
    """Each request has a connection of its own, as the hook's has. The kinds take turns."""
    kinds = {
        HEALTH: lambda number: None,
        "A command that no memory names": lambda number: call(
            number, f"ls -la src && cat notes{number}.txt | head"
        ),
        "A file that no memory names": lambda number: edit(number, f"src/app/view{number}.py"),
        "A command that 1,250 memories quote in passing": lambda number: call(number, "git status --short"),
        "A call whose memory was given before": lambda number: call(1, f"{word(1)} run --fast", "same"),
        "A call that brings a memory": lambda number: call(number, f"{word(number)} run"),
        "A prompt that brings a memory": prompt,
    }
    pid, numbers = server.process.pid, count()
    cpu, walls = dict.fromkeys(kinds, 0.0), {name: [] for name in kinds}
    for turn in range(ROUNDS + 1):
        for name, make in kinds.items():
            before = usage.cpu_seconds(pid, alone=True)
            taken = [request(server, token, make(next(numbers)), "brings" in name) for _ in range(REQUESTS)]
            # The log is written after the answer.
            time.sleep(0.1)
            if turn:
                cpu[name] += (usage.cpu_seconds(pid, alone=True) - before) / (ROUNDS * REQUESTS)
                walls[name] += taken
    wall = {name: statistics.median(taken) for name, taken in walls.items()}
    return [
        [
            name,
            *(
                cell
                for of in (cpu, wall)
                for cell in (f"{of[name] * 1000:.2f}", f"{of[name] / of[HEALTH]:.1f}")
            ),
        ]
        for name in kinds
    ]


def request(server, token, sent, must_add):
    start = time.perf_counter()
    connection = http.client.HTTPConnection("127.0.0.1", server.port)
    if sent:
        connection.request(
            "POST", "/api/v1/hook", json.dumps(sent).encode(), {"Authorization": f"Bearer {token}"}
        )
    else:
        connection.request("GET", "/healthz")
    reply = connection.getresponse()
    answer = reply.read()
    connection.close()
    assert reply.status == 200, answer
    assert b"id=" in answer or not must_add, sent
    return time.perf_counter() - start


def run_hook(server, token, sent):
    """Whether it added anything, and its milliseconds."""
    start = time.perf_counter()
    added = subprocess.run(
        [Path(sys.executable).with_name("pocketleaf"), "hook", "--url", server.url],
        input=json.dumps(sent).encode(),
        env=os.environ | {"POCKETLEAF_TOKEN": token},
        capture_output=True,
        check=True,
    ).stdout
    return bool(added), (time.perf_counter() - start) * 1000


def deadlines(server, token, folder, idle_seconds):
    """Every event here has a memory, so one that adds nothing has missed the hook's deadline."""
    numbers = count(1)

    def run(runs):
        for _ in range(runs):
            number = next(numbers)
            for sent in (prompt(number), call(number, f"{word(number)} run")):
                yield run_hook(server, token, sent)

    def row(name, runs):
        times = [taken for _, taken in runs]
        missed = f"{sum(not added for added, _ in runs)} of {len(runs)}"
        return [name, missed, f"{statistics.median(times):.0f}", f"{max(times):.0f}"]

    after_starts = []
    for _ in range(5):
        server.stop()
        # It is asked as soon as it answers at all.
        server.password = None
        server.start()
        after_starts += run(3)
    yield row("Straight after a start", after_starts)
    time.sleep(idle_seconds)
    yield row(f"After {idle_seconds:.0f} s of idling", list(run(3)))
    write_memories(folder / "projects", range(MEMORIES, 2 * MEMORIES))
    server.client.headers["Authorization"] = f"Bearer {token}"
    while_indexing = list(run(DEADLINE_RUNS))
    assert not server.api("status")["idle"], "Indexing ended before the runs did."
    yield row(f"While {MEMORIES:,} more are indexed", while_indexing)


if __name__ == "__main__":
    main()
