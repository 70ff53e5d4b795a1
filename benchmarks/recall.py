"""How often the hook adds the memory that a prompt needs, and how often it adds noise.

    python -m benchmarks.recall FOLDER [--leave-one-out] [--semantic]

FOLDER holds a JSON file for each project: `files`, the texts of its Claude Code memory folder by name;
`cues`, the `when` and `before` of each file; and `prompts`. A prompt has its text as `prompt`, the file that
it `needs` or "", the files that are `also_fine`, and the tool `calls` that follow it.
"""

import argparse
import json
import os
import re
import tempfile
from contextlib import ExitStack, contextmanager
from itertools import count, product
from pathlib import Path
from statistics import mean
from typing import NamedTuple
from unittest.mock import patch

from benchmarks.tables import print_table
from pocketleaf.agents.events import read_event
from pocketleaf.agents.hook import answer_event
from pocketleaf.bootstrap import hold_library
from pocketleaf.cli.arguments import parse, settings_of
from pocketleaf.library.access import Access
from pocketleaf.memory.recall import relevance, selection
from pocketleaf.memory.recall.conversations import Conversations
from tests.support.files import write
from tests.support.server import Server

# Whether the memories have cues, and whether the tool calls are sent.
ROWS = {"Prompt": (False, False), "+ tool calls": (False, True), "+ cues": (True, True)}
# The values from which leaving one out chooses.
GRID = {
    (selection, "LEAST_FIT"): (0.42, 0.47, 0.52, 0.57, 0.62),
    (relevance, "BEST_WORDS"): (3, 5),
    (relevance, "LONE_WORD"): (0.3, 0.6),
    (relevance, "WITH_CUES"): (0.6, 0.8, 1.0),
}
_sessions = count()


class Result(NamedTuple):
    project: str
    is_needed: bool
    is_right: bool
    leaks: bool
    characters: int


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument(
        "--leave-one-out", action="store_true", help="choose the constants on the other projects"
    )
    parser.add_argument("--semantic", action="store_true")
    given = parser.parse_args()
    projects = {file.stem: json.loads(file.read_text()) for file in sorted(given.folder.glob("*.json"))}
    if not projects:
        parser.error(f"{given.folder} holds no JSON file")
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        os.environ["HOME"] = folder
        libraries = {
            cues: stack.enter_context(indexed(Path(folder, str(cues)), projects, cues, given.semantic))
            for cues in (False, True)
        }

        def run():
            return {
                row: list(results(libraries[cues], projects, calls)) for row, (cues, calls) in ROWS.items()
            }

        show("With the constants as they are", run())
        if given.leave_one_out:
            show("Each project with the constants that are best on the others", left_out(run, projects))


@contextmanager
def indexed(folder, projects, with_cues, semantic):
    """The owner's access to a library that a real server has indexed."""
    for name, project in projects.items():
        for file, text in project["files"].items():
            cues = project["cues"].get(file, {}) if with_cues else {}
            if header := "".join(f"{key}: {json.dumps(value)}\n" for key, value in cues.items() if value):
                text = f"---\n{header}{text[4:]}" if text.startswith("---\n") else f"---\n{header}---\n{text}"
            write(folder / "projects", f"-home-dev-{name}/memory/{file}", text)
    arguments = [str(folder / "projects"), *(["--semantic"] if semantic else [])]
    server = Server(folder, *arguments)
    try:
        server.start().idle()
    finally:
        server.stop()
    with hold_library(
        settings_of(parse(["serve", *arguments, "--data-dir", str(server.data_dir)]))
    ) as library:
        access = Access.unrestricted(library)
        access.index.warm_up()
        yield access


def results(access, projects, with_calls):
    conversations = Conversations()
    conversations.write = lambda change: None
    for name, project in projects.items():
        for case in project["prompts"]:
            common = {"session_id": str(next(_sessions)), "cwd": f"/home/dev/{name}"}
            calls = [call | {"hook_event_name": "PreToolUse"} for call in case["calls"] if with_calls]
            answers = (
                answer_event(access, read_event(common | event), conversations, lambda: False)
                for event in ({"prompt": case["prompt"]}, *calls)
            )
            added = "\n".join(each["hookSpecificOutput"]["additionalContext"] for each in answers if each)
            found = access.catalog.entries.heads(re.findall(r"^id=(\w+)", added, re.MULTILINE)).values()
            own = {each.location.name for each in found if each.location.parts[0] == f"-home-dev-{name}"}
            leaks = len(own) < len(found)
            is_right = case["needs"] in own if case["needs"] else not leaks and own <= set(case["also_fine"])
            yield Result(name, bool(case["needs"]), is_right, leaks, len(added))


def left_out(run, projects):
    runs = {}
    for values in product(*GRID.values()):
        with ExitStack() as stack:
            for (module, name), value in zip(GRID, values, strict=True):
                stack.enter_context(patch.object(module, name, value))
            runs[values] = run()
    held_out = {row: [] for row in ROWS}
    for name in projects:
        # A hit and a prompt without noise count alike.
        best = max(
            runs,
            key=lambda values: sum(
                each.is_right for rows in runs[values].values() for each in rows if each.project != name
            ),
        )
        print(
            f"Without {name}:",
            ", ".join(f"{key} {value}" for (_, key), value in zip(GRID, best, strict=True)),
        )
        for row, rows in runs[best].items():
            held_out[row] += (each for each in rows if each.project == name)
    return held_out


def show(title, by_row):
    def share(outcomes):
        return f"{mean(outcomes):.2f} ({sum(outcomes)} of {len(outcomes)})"

    rows = [
        [
            row,
            share([each.is_right for each in found if each.is_needed]),
            share([not each.is_right for each in found if not each.is_needed]),
            sum(each.leaks for each in found),
            f"{mean(each.characters for each in found):.0f}",
        ]
        for row, found in by_row.items()
    ]
    print_table(title, ["Evidence", "Hit", "Noisy", "Leaks", "Characters added"], rows)


if __name__ == "__main__":
    main()
