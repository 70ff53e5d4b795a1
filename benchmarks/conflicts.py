"""How well the conflict finder tells memories that disagree from those that don't.

    python -m benchmarks.conflicts [FOLDER]

It measures precision and recall on the pairs in conflict_pairs.txt. FOLDER holds real memory, in the form
that benchmarks.recall reads; every conflict that is found there is printed, and counted as a false alarm.
"""

import argparse
import json
import os
import tempfile
import time
from pathlib import Path
from statistics import median

from benchmarks.recall import indexed
from benchmarks.tables import print_table
from pocketleaf.memory.conflicts import pairs
from pocketleaf.memory.conflicts.differences import Sort
from pocketleaf.memory.recall import selection
from pocketleaf.memory.recall.candidates import RecallFilter
from pocketleaf.memory.recall.disputes import with_disputes


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path, nargs="?")
    real = parser.parse_args().folder
    with tempfile.TemporaryDirectory() as folder:
        os.environ["HOME"] = folder
        measure_labelled(Path(folder, "labelled"))
        if real:
            measure_real(Path(folder, "real"), real)


def measure_labelled(folder):
    lines = Path(__file__).with_name("conflict_pairs.txt").read_text().splitlines()
    labelled = [line.split(" | ") for line in lines if not line.startswith("#")]
    projects = {
        f"pair{number}": {"files": {"one.md": one, "other.md": other}}
        for number, (_, one, other) in enumerate(labelled)
    }
    with indexed(folder, projects, False, False) as access:
        found = {pair.ours.entry.location.path.split("/")[0] for pair in pairs.unsettled(access)}
    results = [(label, f"-home-dev-pair{number}" in found) for number, (label, *_) in enumerate(labelled)]
    rows = [row("Development", results[::2]), row("Held out", results[1::2])]
    print_table(
        "Model-labelled pairs",
        ["Half", "Pairs", "Precision", "Recall", *(each.title() for each in Sort)],
        rows,
    )


def row(name, results):
    def share(hits):
        return f"{sum(hits) / len(hits):.2f} ({sum(hits)} of {len(hits)})"

    precision = share([label != "none" for label, is_found in results if is_found])
    recalls = (share([hit for label, hit in results if label in sorts]) for sorts in (list(Sort), *zip(Sort)))
    return [name, str(len(results)), precision, *recalls]


def measure_real(folder, real):
    projects = {file.stem: json.loads(file.read_text()) for file in sorted(real.glob("*.json"))}
    memories = sum(name != "MEMORY.md" for project in projects.values() for name in project["files"])
    with indexed(folder, projects, False, False) as access:
        first, found = timed(pairs.unsettled, access)
        recalling, marking = [], []
        for name, project in projects.items():
            only = RecallFilter.at(access, f"/home/dev/{name}")
            for case in project["prompts"]:
                request = selection.RecallRequest(case["prompt"], only, deliberate=False)
                seconds, recalled = timed(selection.recall, access, request)
                if recalled.memories:
                    recalling.append(seconds)
                    marking.append(timed(with_disputes, access, recalled.memories, only)[0])
    for pair in found:
        print(f"{pair.sort}: {pair.ours.sentence!r} / {pair.theirs.sentence!r}")
    print(f"{len(found)} false alarms in {memories} memories, which took {first:.2f} s to compare at first.")
    print(f"Looking up conflicts is {median(marking) / median(recalling):.1%} of recalling for a prompt.")


def timed(call, *arguments):
    start = time.perf_counter()
    result = call(*arguments)
    return time.perf_counter() - start, result


if __name__ == "__main__":
    main()
