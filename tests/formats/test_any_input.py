"""Whatever a file holds, its format gives entries or names a cause, within bounded memory."""

import random
import re
import subprocess
import sys

import pytest

from pocketleaf.demo.conversations import conversation_files
from pocketleaf.demo.files import generated_files, listed_files
from pocketleaf.errors import Unreadable
from tests.support.files import write
from tests.support.formats import read

SAMPLES = {
    file.path: file.content
    for file in (*listed_files(), *generated_files(), *conversation_files())
    if not file.path.startswith("nas/")
}
VALUE = re.compile(r'(?<=: )(?:"(?:[^"\\]|\\.)*"|[^\s,{\[][^,\n}]*)|\d{4}-\d\d-\d\d')
ODD_VALUES = ["null", "[]", "{}", '[[1], {"a": null}]', "true", "-1", "1e999", "9" * 30, '""', '"\\ud800"']
ODD_VALUES += ["0000-00-00", "9999-12-31", '"0001-01-01T00:00:00+14:00"', '"9999-12-31T23:59:59-12:00"']
ODD_TEXTS = ["\n---\n", "\n# ", "```", "[[", "](", "\0", "\r", "|", "}{", '"', "\n- ", "\ufeff"]
ROUNDS = 40

GIGABYTE = 2**30
HUGE = {
    "memories.json": '[{"text": "Likes tea", "id": 1}, {"text": "' + "x" * 70_000,
    "memory.jsonl": '{"type": "entity", "name": "Tea", "entityType": "drink", "observations": ["'
    + "x" * 70_000,
    "MEMORY.md": "- Likes tea.\n" * 200_000,
    "journal.txt": "[2026-01-01 09:00] A day.\n" * 3000,
    "chroma.sqlite3": "SQLite format 3\0",
}
UNDER_A_CAP = """
import pathlib, resource, sys
from pocketleaf.errors import Unreadable
from tests.support.formats import read

resource.setrlimit(resource.RLIMIT_DATA, (400 * 2**20,) * 2)
root = pathlib.Path(sys.argv[1])
for file in sorted(root.iterdir()):
    try:
        read(root, file.name)
    except Unreadable:
        pass
    print(file.name)
"""


def spoiled(text, chance):
    for _ in range(chance.randint(1, 3)):
        start, values = chance.randrange(len(text) + 1), list(VALUE.finditer(text))
        if values and chance.random() < 0.6:
            value = chance.choice(values)
            text = text[: value.start()] + chance.choice(ODD_VALUES) + text[value.end() :]
        else:
            text = text[:start] + chance.choice(ODD_TEXTS) + text[start + chance.choice([0, 5, 10**6]) :]
    return text


@pytest.mark.parametrize("path", SAMPLES)
def test_spoiled_file_is_read_or_refused_with_a_cause(root, path):
    chance, outcomes = random.Random(path), []
    for _ in range(ROUNDS):
        try:
            outcomes += [entry.title for entry in read(root, path, spoiled(SAMPLES[path], chance)).entries]
        except Unreadable as refusal:
            outcomes.append(str(refusal))

    assert outcomes
    assert all(isinstance(outcome, str) and outcome for outcome in outcomes)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")
def test_huge_and_deep_files_fit_under_a_memory_cap(root):
    for name, start in HUGE.items():
        with write(root, name, start).open("r+b") as file:
            file.truncate(3 * GIGABYTE)
    write(root, "deep.json", '[{"text": "Likes tea", "id": 1, "more": ' + "[" * 500_000)
    laughs = "".join(f"l{level + 1}: &l{level + 1} [{f'*l{level}, ' * 9}]\n" for level in range(12))
    write(root, "laughs.md", f"---\nl0: &l0 [ha]\n{laughs}tags: *l12\n---\nText")

    done = subprocess.run(
        [sys.executable, "-c", UNDER_A_CAP, root], capture_output=True, text=True, check=False
    )

    assert done.stdout.split() == sorted(file.name for file in root.iterdir()), done.stderr
