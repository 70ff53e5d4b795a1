"""An `Eraser` says where words stand, and erases them. `Access.eraser` hands it to the owner alone."""

import logging
import shutil
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from pocketleaf.content import erased
from pocketleaf.content.blanking import blank_chunks
from pocketleaf.content.erased import Finder, Passage
from pocketleaf.content.secrets import MASK
from pocketleaf.errors import BadInput, PocketleafError, Rebuilding
from pocketleaf.library.core import Library
from pocketleaf.library.erasing import files
from pocketleaf.library.erasing.originals import Originals, find_originals
from pocketleaf.library.erasing.records import SETTINGS, Records
from pocketleaf.library.purging import purging
from pocketleaf.model import Location, SourceSet
from pocketleaf.ocr.store import OcrStore
from pocketleaf.settings import Settings
from pocketleaf.state.erasures import Erasures, StoredErasure
from pocketleaf.storage.archive_space import ArchiveSpace, files_in

log = logging.getLogger(__name__)


class Counts(NamedTuple):
    versions: int
    # Rows of review, decisions, proposals, recalls, searches and the like.
    records: int
    # Files that have the words in the catalog and the index.
    indexed: int
    archived: int
    linked: int


@dataclass(frozen=True)
class Survey:
    """A Survey counts what erasing some words changes, and lists where they stay."""

    # None if a source is hidden from the asker, as they cover all.
    counts: Counts | None
    # The names of the states that a restore has set aside, which go as a whole.
    former_states: list[str]
    originals: Originals
    # Files and folders whose name holds the words.
    names: list[Location]
    settings: list[str]
    # The names of files that someone has put into the data directory, such as a backup.
    other_files: list[str]


@dataclass(frozen=True)
class _Places:
    rows: Counter[str]
    indexed: set[Location]
    names: set[Location]
    archived: list[Path]
    linked: list[Path]
    former_states: list[Path]


class Eraser:
    """It erases in every source, and names only what lies in the `readable` ones."""

    def __init__(self, library: Library, readable: SourceSet | None = None) -> None:
        self._library = library
        self._data_dir = library.settings.data_dir
        self._sources = SourceSet(library.sources)
        self._readable = self._sources if readable is None else readable
        self._space = ArchiveSpace(library.settings)
        self._erasures = Erasures(self._data_dir)

    def erasures(self) -> list[StoredErasure]:
        return self._erasures.all()

    @property
    def is_unfinished(self) -> bool:
        return self._erasures.is_unfinished

    def survey(self, words: str) -> Survey:
        passage = self._passage(words)
        places = self._find(passage)
        return self._survey(passage, places, find_originals(self._library, passage, places.indexed))

    def erase(self, words: str) -> Survey:
        passage = self._passage(words)
        with self._library.locks.hold("purging"), self._library.supervisor.paused():
            self._finish()
            # First, so that nothing brings the words back meanwhile, and a crash leaves the work on record.
            self._erasures.begin()
            if (0, len(folded := erased.fold(words).text.strip())) not in erased.finder().spans(folded):
                self._erasures.add(passage.erasures[0])
            places = self._find(passage)
            # Before a linked computer's copies are blanked, as only they tell of its originals.
            originals = find_originals(self._library, passage, places.indexed)
            self._blank(passage, places, {*places.indexed, *originals.files})
        return self._survey(passage, places, originals)

    def finish(self) -> None:
        """Complete an erasure that broke off, and erase again what a restore has brought back."""
        try:
            self._finish()
        except (PocketleafError, OSError) as error:
            log.error("Erasing can't be finished, and is tried again at the next start: %s", error)

    def allow(self, digest: str) -> None:
        """Stop masking some words. Originals that hold them are read again; what was blanked stays so."""
        library = self._library
        with library.locks.hold("purging"), library.supervisor.paused():
            self._erasures.remove(digest)
            OcrStore(library.settings.ocr_dir).forget_masked()
            for location in library.catalog.purging.masked_files(self._sources):
                library.catalog.readings.read_again(location)
                if computer := library.sources[location.source].settings.computer:
                    library.state.computers.ask_again(computer, location.path)

    def _finish(self) -> None:
        if self._erasures.is_unfinished:
            if self._library.catalog.file.problem():
                self._library.catalog.file.recreate()
            places = self._find(finder := erased.finder())
            self._blank(finder, places, places.indexed)

    def _passage(self, words: str) -> Passage:
        if MASK in words:
            raise BadInput(
                f"{MASK} stands for a secret that is masked. Give the secret itself, from its file."
            )
        if self._library.catalog.file.problem():
            raise Rebuilding("The catalog is being made again. Try again in a moment.")
        return Passage(words)

    def _find(self, finder: Finder) -> _Places:
        catalog = self._library.catalog.purging
        names = catalog.names_with(finder.spans, self._sources) | self._trashed_names(finder)
        return _Places(
            self._records(finder, names).count(),
            catalog.files_with(finder.spans, self._sources),
            names,
            [each for each in files_in(self._space.folder) if files.file_holds(each, finder)],
            [each for each in _linked_files(self._library.settings) if files.file_holds(each, finder)],
            [each for each in self._data_dir.glob("before-*.db") if self._former_state_holds(each, finder)],
        )

    def _blank(self, finder: Finder, places: _Places, to_read: set[Location]) -> None:
        library = self._library
        with purging(library):
            library.catalog.purging.forget_readings(to_read)
            library.catalog.purging.forget_commits(finder.spans)
            self._space.tidy()
            for path in places.archived:
                with path.open("rb") as file:
                    blanked = blank_chunks(files.unpacked(file), finder)
                    self._space.save(blanked, path, path.stat().st_mtime_ns, original=None)
            for path in places.linked:
                files.blank_file(path, finder)
            for path in places.former_states:
                for part in self._data_dir.glob(f"{path.name}*"):
                    part.unlink()
            for upload in self._data_dir.glob("uploads/*"):
                if files.file_holds(upload, finder):
                    for part in upload.parent.glob(f"{upload.stem}*"):
                        part.unlink(missing_ok=True)
            self._records(finder, places.names).blank()
            OcrStore(library.settings.ocr_dir).blank(finder)
            for folder in (library.settings.pictures_dir, *_leftovers(self._data_dir)):
                shutil.rmtree(folder, ignore_errors=True)
            library.catalog.file.compact()
        self._erasures.finish()

    def _records(self, finder: Finder, names: set[Location]) -> Records:
        kept = {*(each.path for each in names), *self._library.state.sources.all()}
        return Records(self._library.state.database, finder, kept)

    def _trashed_names(self, finder: Finder) -> set[Location]:
        return {
            self._sources.stored(source, path)
            for source, path in self._library.state.database.query("SELECT source, path FROM trash")
            if self._sources.with_id(source) and finder.spans(path)
        }

    def _former_state_holds(self, path: Path, finder: Finder) -> bool:
        return any(files.file_holds(part, finder) for part in self._data_dir.glob(f"{path.name}*"))

    def _survey(self, finder: Finder, places: _Places, originals: Originals) -> Survey:
        rows, readable = places.rows, self._readable
        records = sum(count for table, count in rows.items() if table not in ("contents", *SETTINGS))
        counts = Counts(
            rows["contents"], records, *map(len, (places.indexed, places.archived, places.linked))
        )
        others = (
            each for each in self._data_dir.iterdir() if not each.name.startswith(("state.", "before-"))
        )
        return Survey(
            counts if len(readable) == len(self._sources) else None,
            [each.name for each in places.former_states],
            originals.within(readable),
            sorted((each for each in places.names if each in readable), key=str),
            [label for table, label in SETTINGS.items() if rows[table]],
            sorted(each.name for each in others if each.is_file() and files.file_holds(each, finder)),
        )


def _linked_files(settings: Settings) -> Iterator[Path]:
    """Yield linked computers' files, without the records of their names, which the link needs as they are."""
    for folder in (settings.computers_dir, *settings.data_dir.glob("before-*-computers")):
        records = {*folder.glob("*/projects.json"), *folder.glob("*/waiting/*/path")}
        yield from (each for each in folder.rglob("*") if each.is_file() and each not in records)


def _leftovers(data_dir: Path) -> list[Path]:
    """Return the stopped worker's copies of databases, and what a restore that broke off has unpacked."""
    return [*data_dir.glob("tmp/pocketleaf-*"), *data_dir.glob(".restore-*")]
