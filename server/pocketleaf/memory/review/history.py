"""A file's history joins the versions that Pocketleaf saved with its commits and its copies in snapshots."""

import shlex
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from pocketleaf.content.file import MAX_TEXT_BYTES, File
from pocketleaf.content.note import MARKDOWN_SUFFIXES
from pocketleaf.content.revisions.agent_text import agent_text
from pocketleaf.content.revisions.alignment import edits_between
from pocketleaf.content.revisions.statements import Shape, Statement, split
from pocketleaf.content.revisions.summary import DiffSummary
from pocketleaf.content.secrets import mask
from pocketleaf.content.text import decode
from pocketleaf.errors import BadInput, Conflict, NotFound, Offline, Refused, Unreadable
from pocketleaf.filetypes.registry import type_by_name
from pocketleaf.formats.format import NotRewritable
from pocketleaf.library.access import Access
from pocketleaf.memory.review.decide import rewrites
from pocketleaf.memory.review.decide.transaction import open_transaction
from pocketleaf.memory.review.observe import writes
from pocketleaf.memory.review.tables import ReviewStore
from pocketleaf.memory.review.tables.decisions import Decision
from pocketleaf.memory.review.tables.versions import digest_of
from pocketleaf.model import Location
from pocketleaf.storage.failures import missing
from pocketleaf.storage.secret_files import is_private_key
from pocketleaf.storage.snapshots import EarlierCopy

# A list of versions sums up the changes of files up to this size.
MAX_SUMMED_UP = 300_000
# Stands in a form for a file that is not there.
ABSENT = "absent"


@dataclass(frozen=True)
class HistoryItem:
    # A version's number, or a commit's id.
    id: str
    time: float
    # The digest of its bytes; None where the file was deleted.
    content: str | None
    # The account that wrote it through Pocketleaf.
    author: str | None = None
    # The last in which nothing waited for review.
    reviewed: bool = False
    commit: str = ""
    committer: str = ""
    subject: str = ""
    # Only Git can make the file from what the commit holds.
    needs_git: bool = False
    # The snapshot that has it, if nothing else does.
    kept_in: str = ""


class History:
    def __init__(self, access: Access, location: Location) -> None:
        self.location = location
        self._access = access
        self._source = access.source(location.source)
        self._contents: dict[str, bytes] = {}
        self._statements: dict[str | None, list[Statement]] = {None: []}
        if not location.path:
            raise missing(location.path)
        self._source.require_visible(location.path)
        self.file: File | None = None
        # The digest of the file as it is now, or `ABSENT`. It is None where that is not known.
        self.current = self._read_current()
        # Newest first.
        self.items = self._merge_versions_and_commits()
        # The copies in snapshots that are not text, and so can't be compared.
        self.copies: list[EarlierCopy] = []
        self._add_copies()

    def _read_current(self) -> str | None:
        try:
            file = self.file = self._source.open(self.location.path)
            if file.text_is_partial:
                return None
            data = file.read(0, file.size)
        except NotFound:
            return ABSENT
        except Offline:
            return None
        self._contents[digest_of(data)] = data
        return digest_of(data)

    def _merge_versions_and_commits(self) -> list[HistoryItem]:
        """List both by time. A commit of a version that was saved becomes one item with it."""
        found = self._versions()
        for commit in self._commits():
            same = (n for n, each in enumerate(found) if each.content == commit.content and not each.commit)
            if (index := next(same, None)) is None:
                found.insert(
                    next((n for n, each in enumerate(found) if each.time < commit.time), len(found)), commit
                )
            else:
                seen = found[index]
                found[index] = replace(
                    commit,
                    id=seen.id,
                    time=seen.time,
                    author=seen.author,
                    reviewed=seen.reviewed,
                    needs_git=False,
                )
        return found

    def _add_copies(self) -> None:
        """Add each copy in a snapshot that differs from the file and from the versions that are listed."""
        now = self.file and (self.file.size, round(self.file.node.modified))
        is_text = not type_by_name(self.location).never_text
        for copy in self._access.earlier_copies(self.location):
            file, time = copy.file, copy.file.node.modified
            with suppress(NotFound, Offline, Refused):
                if (file.size, round(time)) == now:
                    continue
                if not is_text or file.text_is_partial or file.text is None:
                    self.copies.append(copy)
                    continue
                content = digest_of(data := file.read(0, file.size))
                if content not in (self.current, *(each.content for each in self.items)):
                    self._contents[content] = data
                    at = next((n for n, each in enumerate(self.items) if each.time < time), len(self.items))
                    self.items.insert(at, HistoryItem(copy.id, time, content, kept_in=copy.label))

    def copy(self, wanted: str) -> EarlierCopy:
        if found := next((each for each in self.copies if each.id == wanted), None):
            return found
        raise NotFound(f"{self.location.name} has no such copy. Its snapshot may have been deleted.")

    def item(self, wanted: str) -> HistoryItem:
        if found := next((each for each in self.items if wanted in (each.id, each.commit)), None):
            return found
        raise NotFound(f"{self.location.name} has no such version. It may have been pruned.")

    def before(self, item: HistoryItem) -> HistoryItem | None:
        earlier = self.items[self.items.index(item) + 1 :]
        return next((each for each in earlier if each.content), None)

    def data(self, content: str) -> bytes:
        with ReviewStore(self._access.grant).read() as tables:
            data = self._contents[content] if content in self._contents else tables.versions.content(content)
        if data is None:
            raise NotFound(f"This version of {self.location.name} has just been pruned.")
        return data

    def statements(self, content: str | None) -> list[Statement]:
        """Return the statements of a version, with secrets masked."""
        if content and content not in self._statements:
            self._statements[content] = self._split(self.data(content))
        return self._statements[content]

    def diff_summary(self, item: HistoryItem) -> DiffSummary | None:
        before = self.before(item)
        if not (item.content and before) or len(self.data(item.content)) > MAX_SUMMED_UP:
            return None
        return DiffSummary.of(edits_between(self.statements(before.content), self.statements(item.content)))

    def _split(self, data: bytes) -> list[Statement]:
        """Split prose into statements, a store into its records' words, and any other text into lines."""
        text = partial(rewrites.text_of, self._access, self.location, data)
        if self.location.suffix in (*MARKDOWN_SUFFIXES, ".txt", ""):
            return split(mask(text()))
        with suppress(Unreadable, NotRewritable):
            if rewrites.rewriter_of(self._access, self.location, data).has_records:
                records = rewrites.entries_of(self._access, self.location, data).values()
                return [each for record in records for each in agent_text(record).wording.statements]
        return [Statement(Shape.CODE, line) for line in mask(text()).split("\n") if line.strip()]

    def _versions(self) -> list[HistoryItem]:
        with ReviewStore(self._access.grant).read() as tables:
            followed = tables.versions.file(self.location)
            versions = tables.versions.of(followed.id) if followed else []
        reviewed = followed.reviewed if followed else None
        return [
            HistoryItem(str(each.id), each.time, each.content, each.author, each.id == reviewed)
            for each in versions
        ]

    def _commits(self) -> list[HistoryItem]:
        found = []
        for each in self._source.store.commits(self.location.path, MAX_TEXT_BYTES):
            data = each.data
            if data and (decode(data) is None or is_private_key(self.location, data)):
                continue
            content = None if data is None else digest_of(data)
            if content and data is not None:
                self._contents[content] = data
            found.append(
                HistoryItem(
                    each.id,
                    each.time,
                    content,
                    None,
                    False,
                    each.id,
                    each.author,
                    mask(each.subject),
                    each.needs_git,
                )
            )
        return found


def restore(access: Access, location: Location, wanted: str, current: str) -> Decision:
    """Restore a version. `current` is the `History.current` that was shown."""
    access.require_writable(location)
    history = History(access, location)
    item = history.item(wanted)
    if not (content := item.content):
        raise BadInput("This is where the file was deleted. Choose a version before it.")
    if item.needs_git:
        raise Refused(
            f"Git converts {location.name} when it checks it out, so only Git can restore this version. "
            f"In its folder, run: git restore --source {item.commit[:12]} -- {shlex.quote(location.name)}"
        )
    data = history.data(content)
    changed = Conflict(
        f"{location.name} has changed since this was shown. Nothing was done. Look at it again."
    )

    def replaced(now: bytes) -> bytes:
        if digest_of(now) != current:
            raise changed
        return data

    if history.current != current:
        raise changed
    with suppress(Unreadable, Refused):
        writes.observe_file(access, location)
    with open_transaction(access, "Restored", location.name, [location]) as transaction:
        if current == ABSENT:
            transaction.create(location, data)
        else:
            transaction.write(location, lambda now: replaced(now.data))
    return transaction.decision


def deleted_files(access: Access, limit: int) -> list[tuple[Location, float]]:
    """Return the deleted files that can be restored, the last deleted first."""
    with ReviewStore(access.grant).read() as tables:
        found = [each for name in access.readable for each in tables.versions.deleted(name, limit)]
    shown = [each for each in found if access.source(each[0].source).may_hold(each[0].path)]
    return sorted(shown, key=lambda each: -each[1])[:limit]


def version_count(access: Access, location: Location) -> int:
    """Count the versions that Pocketleaf has saved itself."""
    if not access.source(location.source).may_hold(location.path):
        return 0
    with ReviewStore(access.grant).read() as tables:
        followed = tables.versions.file(location)
        return tables.versions.count(followed.id) if followed else 0
