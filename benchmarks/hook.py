"""The prompt hook: how long it takes, and when it adds something.

The memories and prompts in prompts/ are made up and model-labelled. They are asked among the demo's
memories, and among those in any folders given as arguments.
"""

import json
import os
import random
import shutil
import socket
import statistics
import subprocess
import sys
import tempfile
import time
import tomllib
from contextlib import contextmanager
from pathlib import Path

from benchmarks.tables import print_table
from pocketleaf import demo
from tests.support.server import Server, command

PROMPTS = Path(__file__).parent / "prompts"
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
            f"Time, the median of {RUNS} runs in turns, with {OTHER_MEMORIES:,} more memories",
            ["Run", "ms", "× bare Python"],
            timing(Path(folder) / "timing"),
        )


@contextmanager
def remembering(folder, name, others=()):
    """A server that has remembered a set's memories, each memory's prompts by id, and the other prompts."""
    labelled = tomllib.loads((PROMPTS / f"{name}.toml").read_text())
    (folder / "notes").mkdir(parents=True)
    (folder / "notes/memories.jsonl").write_text(
        "".join(json.dumps({"memory": text}) + "\n" for text in others)
    )
    copies = [shutil.copytree(given, folder / f"given-{number}") for number, given in enumerate(sys.argv[1:])]
    server = Server(folder, folder / "notes", *demo.write_library(folder / "demo"), *copies, "--writable")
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
            "python -c pass": ([sys.executable, "-c", "pass"], prompts),
            "hook, prompts that need a memory": ([*hook, server.url], prompts),
            "hook, prompts that need none": ([*hook, server.url], unneeded),
            "hook, server down": ([*hook, unanswered], prompts),
        }
        times = {name: [] for name in runs}
        for turn in range(RUNS):
            for name, (arguments, said) in runs.items():
                times[name].append(milliseconds(arguments, token, said[turn], f"{name} {turn}"))
        silent.listen()
        times["hook, server never answers"] = [milliseconds([*hook, unanswered], token, "hello", "")]
    bare = statistics.median(times["python -c pass"])
    medians = {name: statistics.median(taken) for name, taken in times.items()}
    return [[name, f"{median:.0f}", f"{median / bare:.1f}"] for name, median in medians.items()]


def others():
    """Memories in the words of both sets, shuffled, so that every prompt has many to be judged against."""
    words = " ".join(file.read_text() for file in sorted(PROMPTS.iterdir())).split()
    chance = random.Random(1)
    return [" ".join(chance.choices(words, k=20)) for _ in range(OTHER_MEMORIES)]


def milliseconds(arguments, token, prompt, session):
    event = json.dumps({"hook_event_name": "UserPromptSubmit", "session_id": session, "prompt": prompt})
    start = time.perf_counter()
    subprocess.run(
        arguments,
        input=event.encode(),
        env=os.environ | {"POCKETLEAF_TOKEN": token},
        capture_output=True,
        check=True,
    )
    return (time.perf_counter() - start) * 1000


def share(outcomes):
    return f"{sum(outcomes)} of {len(outcomes)} ({sum(outcomes) / len(outcomes):.0%})"


if __name__ == "__main__":
    main()
