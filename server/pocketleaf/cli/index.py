"""This module runs `pocketleaf index` and `pocketleaf doctor`."""

import shutil
import sys
import time
from argparse import Namespace

from tqdm import tqdm

from pocketleaf import logs
from pocketleaf.bootstrap import hold_library
from pocketleaf.cli.arguments import settings_of
from pocketleaf.errors import BadInput, NoSpace, Unreadable
from pocketleaf.library import data_dir
from pocketleaf.library.access import Access
from pocketleaf.library.core import Library
from pocketleaf.library.doctor import Severity, examine
from pocketleaf.library.status import Status, status
from pocketleaf.web.display.text import counted

POLL_SECONDS = 0.1
MAX_WORKER_FAILURES = 3


def run_index(given: Namespace) -> int:
    settings = settings_of(given)
    logs.to_stderr()
    with hold_library(settings) as library:
        if not library.sources:
            raise BadInput("There is nothing to index. Name a folder, or give a --config file with sources.")
        data_dir.use_for_temp_files(settings.data_dir)
        if given.rebuild:
            for cache in (library.catalog.file.path.parent, settings.index_dir, settings.vectors_dir):
                shutil.rmtree(cache, ignore_errors=True)
        with library.syncing():
            final = show_progress(library)
    for source in final.sources:
        if source.online:
            print(f"{source.name}: {counted(source.files, 'file')}")
        else:
            print(f"{source.name}: offline. {source.error}", file=sys.stderr)
    if final.ocr.problem:
        print(f"Scans were not read. {final.ocr.problem}", file=sys.stderr)
    return int(bool(final.ocr.problem) or not all(source.online for source in final.sources))


def run_doctor(given: Namespace) -> int:
    problems = 0
    for finding in examine(settings_of(given)):
        print(f"{finding.severity:<5} {finding.subject}: {finding.text}", flush=True)
        problems += finding.severity is Severity.FIX
    print(f"\n{problems or 'Nothing'} to fix.")
    return int(problems > 0)


def show_progress(library: Library) -> Status:
    """Draw a progress bar until everything is indexed, and return the final status."""
    access = Access.unrestricted(library)
    with tqdm(desc="Indexing", unit=" files", mininterval=0.2 if sys.stderr.isatty() else 5) as bar:
        while True:
            now = status(access)
            bar.total = now.files
            bar.update(max(now.indexed - bar.n, 0))
            later = {"to embed": now.meaning.waiting, "for OCR": now.ocr.waiting}
            bar.set_postfix_str(", ".join(f"{n:,} {job}" for job, n in later.items() if n), refresh=False)
            if now.problem:
                raise NoSpace(now.problem)
            if now.settled:
                return now
            if library.supervisor.failures >= MAX_WORKER_FAILURES:
                raise Unreadable("Indexing keeps failing. The lines above say why.")
            time.sleep(POLL_SECONDS)
