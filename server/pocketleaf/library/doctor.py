"""The doctor checks an installation, whether or not its server runs, and says what to fix."""

import os
import shutil
import sqlite3
import stat
import tempfile
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import partial
from pathlib import Path

from pocketleaf.backends import open_source
from pocketleaf.catalog import Catalog, CatalogView
from pocketleaf.catalog.file import CatalogDamaged
from pocketleaf.catalog.sources import SourceState
from pocketleaf.errors import PocketleafError
from pocketleaf.library.core import with_added_sources
from pocketleaf.library.data_dir import network_problem
from pocketleaf.model import SourceName
from pocketleaf.ocr import tesseract
from pocketleaf.search import IndexDamaged, verify_index
from pocketleaf.settings import Settings, SourceSettings
from pocketleaf.state import State
from pocketleaf.storage.archive_space import FULL, ArchiveSpace
from pocketleaf.storage.concurrency import run_in_background

LOW_SPACE = 200 * 1024 * 1024
_REBUILD = "The server rebuilds it when it starts; or run: pocketleaf index --rebuild"


class Severity(StrEnum):
    FINE = "ok"
    NOTE = "note"
    FIX = "FIX"


@dataclass(frozen=True)
class CheckResult:
    severity: Severity
    subject: str
    text: str


def examine(settings: Settings) -> Iterator[CheckResult]:
    """Run every check. No data directory is made, so that a mistyped one shows as missing."""
    yield from _data_dir(settings.data_dir)
    usable = os.path.isdir(settings.data_dir) and os.access(settings.data_dir, os.R_OK | os.W_OK | os.X_OK)
    usable = usable and not network_problem(settings.data_dir)
    known: dict[str, SourceState] = {}
    if usable:
        settings, finding = _state(settings)
        yield finding
        catalog = Catalog(settings.cache_dir)
        with closing(catalog.file):
            known, waiting, finding = _catalog(catalog)
            yield finding
            if finding.severity is Severity.FINE:
                yield _index(settings.index_dir, waiting)
        if ArchiveSpace(settings).is_full:
            yield CheckResult(Severity.FIX, "archive", FULL)
    if settings.ocr:
        yield _ocr(settings.ocr_languages)
    yield from _secret_files(settings)
    if usable:
        yield from _sources(settings, known)
        return
    # Trying a source can pin its host key, which needs some folder.
    try:
        scratch = tempfile.TemporaryDirectory()
    except OSError:
        yield CheckResult(Severity.NOTE, "sources", "They are tried once there is a data directory.")
        return
    with scratch:
        yield from _sources(replace(settings, data_dir=Path(scratch.name)), known)


def _data_dir(folder: Path) -> Iterator[CheckResult]:
    say, me = partial(CheckResult, subject="data directory"), os.geteuid()
    nearest = next(place for place in (folder, *folder.parents) if os.path.exists(place))
    if problem := network_problem(folder):
        yield say(Severity.FIX, text=problem)
    elif not nearest.is_dir():
        yield say(Severity.FIX, text=f"{nearest} is a file. Choose a folder with --data-dir.")
    elif not os.access(nearest, os.R_OK | os.W_OK | os.X_OK):
        fix = f"Run chown {me} on it, or choose another with --data-dir."
        yield say(Severity.FIX, text=f"{nearest} can't be written by UID {me}. {fix}")
    elif nearest != folder:
        yield say(Severity.NOTE, text=f"{folder} does not exist yet. It is made at the first start.")
    elif (free := shutil.disk_usage(folder).free) < LOW_SPACE:
        fix = "Make room, or move it and give --data-dir."
        yield say(Severity.FIX, text=f"{folder} has only {free >> 20} MB free. {fix}")
    elif folder.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO):
        yield say(Severity.NOTE, text=f"Other users can look into {folder}. Run chmod 700 on it.")
    else:
        yield say(Severity.FINE, text=f"{folder}, {free / 2**30:,.1f} GB free")


def _state(settings: Settings) -> tuple[Settings, CheckResult]:
    say, file = partial(CheckResult, subject="accounts"), settings.data_dir / "state.db"
    if not file.exists():
        return settings, say(Severity.NOTE, text=f"{file} is made at the first start.")
    try:
        state = State(settings.data_dir)
        with closing(state.database):
            if (severity := state.database.value("PRAGMA quick_check(1)")) != "ok":
                raise sqlite3.DatabaseError(" ".join(severity.split()))
            labels = {each.name: each.label for each in state.sources.all().values() if not each.retired}
            sources = with_added_sources(settings, state).sources
            named = tuple(
                replace(each, name=labels.get(SourceName(each.name)) or each.name) for each in sources
            )
            return replace(settings, sources=named), say(Severity.FINE, text=f"{file.name} is sound")
    except PocketleafError as error:
        return settings, say(Severity.FIX, text=str(error))
    except OSError as error:
        return settings, say(Severity.FIX, text=f"{error.filename}: {error.strerror}. Check who owns it.")
    except sqlite3.DatabaseError as error:
        return settings, say(Severity.FIX, text=f"{file} is damaged ({error}). Restore it from a backup.")


def _catalog(catalog: Catalog) -> tuple[dict[str, SourceState], int, CheckResult]:
    say = partial(CheckResult, subject="catalog")
    if not catalog.file.path.exists():
        return (
            {},
            0,
            say(Severity.NOTE, text="Nothing is indexed yet. Start the server, or run: pocketleaf index"),
        )
    try:
        if problem := catalog.file.problem():
            return {}, 0, say(Severity.FIX, text=f"It {problem}. {_REBUILD}")
        catalog.file.verify()
        progress = CatalogView(catalog.file, catalog.sources.names()).progress
        known: dict[str, SourceState] = {state.name: state for state in progress.sources()}
    except (CatalogDamaged, sqlite3.Error):
        return {}, 0, say(Severity.FIX, text=f"It is damaged. {_REBUILD}")
    files = _counted(sum(state.files for state in known.values()), "file")
    return known, progress.waiting_for_index(), say(Severity.FINE, text=files)


def _index(folder: Path, waiting: int) -> CheckResult:
    say = partial(CheckResult, subject="search index")
    try:
        text = _counted(verify_index(folder), "item")
    except IndexDamaged as damage:
        return say(Severity.FIX, text=f"It is {'missing' if damage.missing else 'damaged'}. {_REBUILD}")
    if waiting:
        return say(Severity.NOTE, text=f"{text}; {waiting:,} more wait for the server or pocketleaf index.")
    return say(Severity.FINE, text=text)


def _ocr(languages: str) -> CheckResult:
    problem = tesseract.problem(languages)
    return CheckResult(
        Severity.FIX if problem else Severity.FINE, "OCR", problem or f"Tesseract reads {languages}"
    )


def _secret_files(settings: Settings) -> Iterator[CheckResult]:
    for file in sorted({file for source in settings.sources for file in source.secret_files}):
        if file.is_file() and file.stat().st_mode & stat.S_IROTH:
            yield CheckResult(Severity.NOTE, "secrets", f"Every user can read {file}. Run chmod 600 on it.")


def _sources(settings: Settings, known: dict[str, SourceState]) -> Iterator[CheckResult]:
    checks = [
        (source, run_in_background(partial(_source, source, settings, known.get(source.name))))
        for source in settings.sources
    ]
    for source, check in checks:
        try:
            # Only a dead mount takes this long: every server has a timeout of its own.
            yield check.result(4 * source.timeout + 10)
        except TimeoutError:
            yield CheckResult(
                Severity.FIX, _subject(source.name), f"{source.address} hangs. Check its mount."
            )
    for name in sorted(known.keys() - {source.name for source in settings.sources}):
        state, hint = known[name], "Give doctor the same sources as serve to try it now."
        last = f"was offline when last tried: {state.error}" if state.error else "was online when last tried."
        yield CheckResult(Severity.FIX if state.error else Severity.NOTE, _subject(name), f"It {last} {hint}")
    if not checks and not known:
        yield CheckResult(Severity.NOTE, "sources", "There are none. Name a folder, or give a --config file.")


def _source(given: SourceSettings, settings: Settings, before: SourceState | None) -> CheckResult:
    say = partial(CheckResult, subject=_subject(given.name))
    with closing(open_source(given, settings).store) as store:
        try:
            store.check()
            empty = not store.copy_dir and not store.list("")
        except PocketleafError as error:
            return say(Severity.FIX, text=str(error))
    if empty and before and before.files > 1:
        return say(
            Severity.FIX, text=f"{given.address} held {before.files:,} files and is empty. Mount its disk."
        )
    if given.writable and store.local_root and not os.access(store.local_root, os.W_OK):
        fix = "Change its permissions, or leave out writable."
        return say(Severity.FIX, text=f"{given.address} can't be written by UID {os.geteuid()}. {fix}")
    if empty:
        return say(Severity.NOTE, text=f"{given.address} is empty. Check the path, if it should not be.")
    if before and before.warning:
        return say(Severity.NOTE, text=before.warning)
    return say(Severity.FINE, text=given.address)


def _subject(name: str) -> str:
    return f"source {name}"


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
