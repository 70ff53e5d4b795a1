"""The versions of a file that Pocketleaf saw, and the commits that Git has of it, as one history."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

from pocketleaf.content.file import MAX_TEXT_BYTES
from pocketleaf.content.note import MARKDOWN_SUFFIXES
from pocketleaf.content.revisions.agent_text import agent_text
from pocketleaf.content.revisions.comparing import edits_between
from pocketleaf.content.revisions.statements import Shape, Statement, split
from pocketleaf.content.revisions.summary import DiffSummary
from pocketleaf.content.secrets import mask
from pocketleaf.content.text import decode
from pocketleaf.errors import BadInput, Conflict, NotFound, Offline, Refused, Unreadable
from pocketleaf.formats.format import NotRewritable
from pocketleaf.library.access import Access
from pocketleaf.library.review import noticing, originals
from pocketleaf.library.review.deed import doing
from pocketleaf.model import Location
from pocketleaf.state.review.books import Reviews
from pocketleaf.state.review.decisions import Decision
from pocketleaf.state.review.versions import digest_of
from pocketleaf.storage.failures import missing
from pocketleaf.storage.visibility import SMALL_FILE_BYTES, is_private_key

# A list of versions sums up the changes of files up to this size.
MAX_SUMMED_UP = 300_000
# Stands in a form for a file that is not there.
ABSENT = "absent"


@dataclass(frozen=True)
class Moment:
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


class History:
    def __init__(self, access: Access, location: Location) -> None:
        self.location = location
        self._access = access
        self._source = access.source(location.source)
        self._at_hand: dict[str, bytes] = {}
        self._statements: dict[str | None, list[Statement]] = {None: []}
        if not location.path or not self._source.may_hold(location.path):
            raise missing(location.path)

    @cached_property
    def current(self) -> str | None:
        """The digest of the file as it is now, or `ABSENT`. None where that is not known."""
        try:
            file = self._source.open(self.location.path)
            if file.text_is_partial:
                return None
            data = file.read(0, file.size)
        except NotFound:
            return ABSENT
        except Offline:
            return None
        self._at_hand[digest_of(data)] = data
        return digest_of(data)

    @cached_property
    def moments(self) -> list[Moment]:
        """Newest first. A commit of a version that was seen is one moment with it."""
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
                    commit, id=seen.id, time=seen.time, author=seen.author, reviewed=seen.reviewed
                )
        return found

    def moment(self, wanted: str) -> Moment:
        if found := next((each for each in self.moments if wanted in (each.id, each.commit)), None):
            return found
        raise NotFound(f"{self.location.name} has no such version. It may have been pruned.")

    def before(self, moment: Moment) -> Moment | None:
        earlier = self.moments[self.moments.index(moment) + 1 :]
        return next((each for each in earlier if each.content), None)

    def data(self, content: str) -> bytes:
        with Reviews(self._access.grant).reading() as books:
            data = self._at_hand[content] if content in self._at_hand else books.versions.content(content)
        if data is None:
            raise NotFound(f"This version of {self.location.name} has just been pruned.")
        return data

    def statements(self, content: str | None) -> list[Statement]:
        """With secrets masked."""
        if content and content not in self._statements:
            self._statements[content] = self._split(self.data(content))
        return self._statements[content]

    def glimpse(self, moment: Moment) -> DiffSummary | None:
        before = self.before(moment)
        if not (moment.content and before) or len(self.data(moment.content)) > MAX_SUMMED_UP:
            return None
        return DiffSummary.of(edits_between(self.statements(before.content), self.statements(moment.content)))

    def _split(self, data: bytes) -> list[Statement]:
        """A store reads best as the words of its records, and other text that is not prose as lines."""
        if self.location.suffix in (*MARKDOWN_SUFFIXES, ".txt", ""):
            return split(mask(decode(data) or ""))
        with suppress(Unreadable, NotRewritable):
            if originals.rewriter_of(self._access, self.location, data).has_records:
                records = originals.entries_of(self._access, self.location, data).values()
                return [each for record in records for each in agent_text(record).statements]
        return [Statement(Shape.CODE, line) for line in mask(decode(data) or "").split("\n") if line.strip()]

    def _versions(self) -> list[Moment]:
        with Reviews(self._access.grant).reading() as books:
            followed = books.versions.file(self.location)
            versions = books.versions.of(followed.id) if followed else []
        reviewed = followed.reviewed if followed else None
        return [
            Moment(str(each.id), each.time, each.content, each.author, each.id == reviewed)
            for each in versions
        ]

    def _commits(self) -> list[Moment]:
        found = []
        for each in self._source.store.commits(self.location.path, MAX_TEXT_BYTES):
            data = each.data
            if data and (decode(data) is None or (len(data) <= SMALL_FILE_BYTES and is_private_key(data))):
                continue
            content = None if data is None else digest_of(data)
            if content and data is not None:
                self._at_hand[content] = data
            found.append(
                Moment(each.id, each.time, content, None, False, each.id, each.author, mask(each.subject))
            )
        return found


def restore(access: Access, location: Location, wanted: str, current: str) -> Decision:
    """`current` is the `History.current` that was shown. What is replaced stays in the history."""
    access.source_to_write(location.source)
    history = History(access, location)
    if not (content := history.moment(wanted).content):
        raise BadInput("This is where the file was deleted. Choose a version before it.")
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
        noticing.look_again(access, location)
    with doing(access, "Restored", location.name) as deed:
        if current == ABSENT:
            deed.create(location, data)
        else:
            deed.write(location, lambda now: replaced(now.data))
    return deed.decision


def deleted_files(access: Access, limit: int) -> list[tuple[Location, float]]:
    """Those that can be restored, the last deleted first."""
    with Reviews(access.grant).reading() as books:
        found = [each for name in access.readable for each in books.versions.deleted(name, limit)]
    shown = [each for each in found if access.source(each[0].source).may_hold(each[0].path)]
    return sorted(shown, key=lambda each: -each[1])[:limit]


def version_count(access: Access, location: Location) -> int:
    """Of those that Pocketleaf has kept itself."""
    if not access.source(location.source).may_hold(location.path):
        return 0
    with Reviews(access.grant).reading() as books:
        followed = books.versions.file(location)
        return books.versions.count(followed.id) if followed else 0
