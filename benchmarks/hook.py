"""The prompt hook: how long it takes, and when it adds something.

The memories and prompts in prompts/ are made up and model-labelled. They are asked among the demo's
memories, and among those in any folders given as arguments.
"""

import json
import os
import random
import resource
import shutil
import socket
import statistics
import subprocess
import sys
import tempfile
import time
import tomllib
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import psutil

from benchmarks.tables import print_table
from pocketleaf import demo
from tests.support.server import Server, command

PROMPTS = Path(__file__).parent / "prompts"
BARE = "python -c pass"
RUNS = 40
OTHER_MEMORIES = 10_000


def main():
    with tempfile.TemporaryDirectory() as folder:
        os.environ["HOME"] = folder
        rows = [row for name in ("held_out", "tuning") for row in accuracy(Path(folder) / name, name)]
        heads = [
            "Set (model-labelled)",
            "Needed: adds something",
            "adds that memory",
            "Not needed: adds something",
        ]
        print_table("What is added", heads, rows)
        print_table(
            f"Time, over {RUNS} runs in turns, with {OTHER_MEMORIES:,} more memories",
            ["Run", "Median ms", "× bare", "Mean CPU ms", "× bare"],
            timing(Path(folder) / "timing"),
        )


@contextmanager
def remembering(folder, name, others=()):
    """A server that has remembered a set's memories, each memory's prompts by id, and the other prompts."""
    labelled = tomllib.loads((PROMPTS / f"{name}.toml").read_text())
    (folder / "own").mkdir(parents=True)
    (folder / "own/memories.jsonl").write_text(
        "".join(json.dumps({"memory": text}) + "\n" for text in others)
    )
    copies = [shutil.copytree(given, folder / f"given-{number}") for number, given in enumerate(sys.argv[1:])]
    server = Server(folder, folder / "own", *demo.write_library(folder / "demo"), *copies, "--writable")
    try:
        client = server.start().idle().client
        needed = {
            client.post("/api/v1/remember", json={"text": memory["text"]}).json()["id"]: memory["needed_by"]
            for memory in labelled["memory"]
        }
        yield server.idle(), needed, labelled["unneeded"]
    finally:
        server.stop()


def accuracy(folder, name):
    with remembering(folder, name) as (server, needed, unneeded):

        def by_hook(prompt):
            return server.client.post("/api/v1/hook", json={"prompt": prompt}).text.removeprefix("{}")

        def by_tool(prompt):
            return server.api("recall", query=prompt)["context"]

        for way, ask in (("hook", by_hook), ("recall tool", by_tool)):
            answers = [(wanted, ask(prompt)) for wanted, prompts in needed.items() for prompt in prompts]
            yield [
                f"{name.replace('_', ' ')}, {way}",
                share([bool(answer) for _, answer in answers]),
                share([wanted in answer for wanted, answer in answers]),
                share([bool(ask(prompt)) for prompt in unneeded]),
            ]


def timing(folder):
    with remembering(folder, "tuning", others()) as (server, needed, unneeded), socket.socket() as silent:
        token = command("token", "create", "hook", "--data-dir", server.data_dir).stdout.strip()
        hook = [str(Path(sys.executable).with_name("pocketleaf")), "hook", "--url"]
        silent.bind(("127.0.0.1", 0))
        unanswered = f"http://127.0.0.1:{silent.getsockname()[1]}"
        prompts = [prompt for found in needed.values() for prompt in found]
        runs = {
            BARE: ([sys.executable, "-c", "pass"], prompts),
            "hook, prompts that need a memory": ([*hook, server.url], prompts),
            "hook, prompts that need none": ([*hook, server.url], unneeded),
            "hook, server down": ([*hook, unanswered], prompts),
        }
        agent = Agent(token, psutil.Process(server.process.pid))
        server.api("recall", query="the first one loads the index")
        times = {name: [] for name in runs}
        for turn in range(RUNS):
            for name, (arguments, said) in runs.items():
                times[name].append(agent.milliseconds(arguments, said[turn], f"{name} {turn}"))
        silent.listen()
        times["hook, server never answers"] = [agent.milliseconds([*hook, unanswered], "hello", "")]
    walls = {name: statistics.median(wall for wall, _ in taken) for name, taken in times.items()}
    cpus = {name: statistics.mean(cpu for _, cpu in taken) for name, taken in times.items()}
    return [
        [
            name,
            *(cell for one in (walls, cpus) for cell in (f"{one[name]:.0f}", f"{one[name] / one[BARE]:.1f}")),
        ]
        for name in times
    ]


def others():
    """Memories in the words of both sets, shuffled, so that every prompt has many to be judged against."""
    words = " ".join(file.read_text() for file in sorted(PROMPTS.iterdir())).split()
    chance = random.Random(1)
    return [" ".join(chance.choices(words, k=20)) for _ in range(OTHER_MEMORIES)]


@dataclass
class Agent:
    token: str
    server: psutil.Process

    def milliseconds(self, arguments, prompt, session):
        """On the clock, and of CPU in the hook and the server together."""
        event = json.dumps({"hook_event_name": "UserPromptSubmit", "session_id": session, "prompt": prompt})
        env = os.environ | {"POCKETLEAF_TOKEN": self.token}
        cpu, start = self._cpu(), time.perf_counter()
        subprocess.run(arguments, input=event.encode(), env=env, capture_output=True, check=True)
        return (time.perf_counter() - start) * 1000, (self._cpu() - cpu) * 1000

    def _cpu(self):
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) + sum(self.server.cpu_times()[:2])


def share(outcomes):
    return f"{sum(outcomes)} of {len(outcomes)} ({sum(outcomes) / len(outcomes):.0%})"


if __name__ == "__main__":
    main()
