"""The Recogniser has scans and pictures read by OCR, whenever nothing else waits."""

import logging
import sqlite3
import time
from collections.abc import Callable, Sequence
from typing import NamedTuple

from pocketleaf.catalog import Catalog
from pocketleaf.catalog.tree import FileState
from pocketleaf.content.file import File
from pocketleaf.errors import NotFound, Offline, Refused, Unreadable
from pocketleaf.filetypes.filetype import Scans
from pocketleaf.filetypes.registry import type_by_name
from pocketleaf.ocr import tesseract
from pocketleaf.ocr.store import Content, OcrStore, file_key
from pocketleaf.ocr.words import recognise
from pocketleaf.settings import Settings
from pocketleaf.storage.source import Source

log = logging.getLogger(__name__)

MAX_PAGES = 2000
# After so many, other work and newer files get their turn.
PAGES_PER_TURN = 4
IDLE_SECONDS = 0.5
# For Tesseract to be installed, or for a file that could not be fetched.
RETRY_SECONDS = 60.0
PRUNE_EVERY = 3600.0


class Recognised(NamedTuple):
    # With the words that were found in it.
    file: File
    # As the column `ocr` of the catalog.
    languages: str | None = None
    notice: str = ""


class OcrResults:
    def __init__(self, settings: Settings) -> None:
        self._store = OcrStore(settings.ocr_dir)
        self._languages = settings.ocr_languages

    def look_up(self, file: File) -> Recognised:
        """Return what OCR has for a file that is being read into the catalog."""
        if not (file.size and type_by_name(file.location).scans):
            return Recognised(file)
        if not (content := self._store.find(file)):
            return Recognised(file, "")
        languages = content.languages if content.languages == self._languages else ""
        return Recognised(self._store.with_words(file), languages, content.notice)


class Recogniser:
    """`finished` is called when a file has to be read again, to give its words to the catalog."""

    def __init__(
        self, catalog: Catalog, sources: Sequence[Source], settings: Settings, finished: Callable[[], None]
    ) -> None:
        self._catalog = catalog
        self._queue = catalog.ocr_queue
        self._sources = {source.name.id: source for source in sources}
        self._store = OcrStore(settings.ocr_dir)
        self._languages = settings.ocr_languages
        self._is_on = settings.ocr
        self._finished = finished
        # When to try each of these files again.
        self._postponed: dict[int, float] = {}
        # The long file that is being read, with its pages.
        self._current: tuple[object, list[int]] = (None, [])
        self._queue.set_problem(None)
        self._queue.use_languages(self._languages)

    def run(self) -> None:
        while True:
            try:
                if self._is_on:
                    self._await_tesseract()
                    self._store.create()
                self._follow_queue()
            except tesseract.Missing:
                continue
            except sqlite3.DatabaseError as error:
                log.warning("What OCR has read can't be used (%s), so it starts again.", error)
                self._store.remove_if_damaged()
                time.sleep(IDLE_SECONDS)

    def _await_tesseract(self) -> None:
        if problem := tesseract.problem(self._languages):
            log.warning("Scans are found only by their names. %s", problem)
        while problem:
            self._queue.set_problem(problem)
            time.sleep(RETRY_SECONDS)
            problem = tesseract.problem(self._languages)
        self._queue.set_problem(None)

    def _follow_queue(self) -> None:
        """Read the waiting files. With OCR off, this only forgets the words of those that are gone."""
        prune_at = time.monotonic() + RETRY_SECONDS
        while True:
            now = time.monotonic()
            self._postponed = {file: until for file, until in self._postponed.items() if until > now}
            if now > prune_at:
                self._prune()
                prune_at = now + PRUNE_EVERY
            elif self._is_on and not self._others_wait() and (file := self._queue.first(self._postponed)):
                self._try(file)
            else:
                time.sleep(IDLE_SECONDS if self._is_on else RETRY_SECONDS)

    def _others_wait(self) -> bool:
        unread = any(each.unread for each in self._catalog.progress.sources() if each.online)
        return unread or bool(self._catalog.index_queue.newest(1))

    def _try(self, state: FileState) -> None:
        source = self._sources[state.location.source.id]
        try:
            self._take_turn(state, source.file(state.location.path, state.node))
        except (Offline, NotFound):
            self._postponed[state.id] = time.monotonic() + RETRY_SECONDS
        except (Refused, Unreadable):
            self._queue.done(state, self._languages)  # Its own page says why.

    def _take_turn(self, state: FileState, file: File) -> None:
        scans = type_by_name(file.location).scans
        if self._current[0] != (state.id, state.node):
            self._current = (state.id, state.node), scans.list_pages(file) if scans else []
        if not (scans and (pages := self._current[1])):
            self._queue.done(state, self._languages)
            return
        content = self._store.add(file)
        tried = self._store.pages_tried(content, self._languages)
        if waiting := [page for page in pages[:MAX_PAGES] if page not in tried]:
            for page in waiting[:PAGES_PER_TURN]:
                self._read_page(scans, file, content, page)
            return
        notice = ""
        if len(pages) > MAX_PAGES:
            notice = f"OCR reads only the first {MAX_PAGES:,} of its scanned pages."
        elif failed := [str(page) for page, was_read in tried.items() if not was_read]:
            notice = f"OCR could not read page {', '.join(failed[:20])}."
        self._store.finish(content, self._languages, notice)
        self._catalog.readings.read_again(file.location)
        self._finished()

    def _read_page(self, scans: Scans, file: File, content: Content, page: int) -> None:
        try:
            words = recognise(scans.prepare(file, page), self._languages)
        except Unreadable:
            words = None
        # Or the words of a file that has just been replaced would be kept for its former content.
        if self._sources[file.location.source.id].open(file.location.path).node.version != file.node.version:
            raise NotFound(file.location.path)
        self._store.add_page(content, page, self._languages, words)

    def _prune(self) -> None:
        # A source's files count as there until it has been listed and read.
        unsure = {
            each.name.id
            for each in self._catalog.progress.sources()
            if each.unread or not (each.scanned and each.online)
        }
        files = {
            (source, file_key(path, version, size)) for source, path, version, size in self._queue.all_files()
        }
        self._store.keep_only(lambda source, key: source in unsure or (source, key) in files)
