"""Runs every benchmark, each in a process of its own, and prints the tables of docs/performance.md.

python -m benchmarks [NAME...]
"""

import subprocess
import sys

RUNS = (
    "scale --chart docs/pictures/scale.svg",
    "scale --copied",
    "million",
    "indexing",
    "growing",
    "phone",
    "crowd",
    "search_engines 10000",
    "search_engines 100000",
    "search_requests",
    "known_items",
    "remote_scan",
    "remote_download",
    "previews",
    "transcripts",
    "archive",
    "review",
    "upload",
    "moves",
    "hook",
    "first_hook",
    "link",
)


def main(chosen: list[str]) -> int:
    names = dict.fromkeys(run.split()[0] for run in RUNS)
    if unknown := set(chosen) - set(names):
        sys.exit(f"There is no benchmark called {min(unknown)}. Choose from: {', '.join(names)}.")
    failed = False
    for name, *arguments in map(str.split, RUNS):
        if name in (chosen or names):
            print(f"\n## {' '.join([name, *arguments])}\n", flush=True)
            failed |= subprocess.call([sys.executable, "-m", f"benchmarks.{name}", *arguments]) != 0
    return failed


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
