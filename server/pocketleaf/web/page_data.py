"""Every template gets these two objects. They are plain data, so a template can query nothing."""

from collections.abc import Mapping
from dataclasses import dataclass

from starlette.datastructures import QueryParams

from pocketleaf.library.access import Access
from pocketleaf.library.computers.waiting import awaited
from pocketleaf.library.status import Status, status
from pocketleaf.memory.learning import proposals
from pocketleaf.memory.review import queue
from pocketleaf.memory.review.decide import Decision
from pocketleaf.model import Location, SourceName, SourceSet
from pocketleaf.state.accounts import Account
from pocketleaf.state.personal import Pin
from pocketleaf.web.urls import Urls

# It names the page that a form was answered with.
RESULT_OPTION = "result"
# Options that hold for one showing of a page, and are not handed on by its links.
_TRANSIENT_OPTIONS = ("cursor", "rows", "at", "done", "asked", RESULT_OPTION, "select")


@dataclass(frozen=True)
class PageRequest:
    """A PageRequest says what was asked for. Templates know it as `request`."""

    urls: Urls
    path: str
    query: QueryParams
    form: Mapping[str, str]

    def url(self, **changes: object) -> str:
        """Return the address of this page from its top, with other options. None removes one."""
        kept = {name: self.query.getlist(name) for name in self.query if name not in _TRANSIENT_OPTIONS}
        return self.urls.to(self.path, **kept | changes)


@dataclass(frozen=True)
class Viewer:
    """A Viewer says who is looking, and what the app's frame shows them. Templates know it as `viewer`."""

    account: Account
    manages: bool
    readable: SourceSet
    may_write: SourceSet
    writable: SourceSet
    may_add_files: bool
    status: Status
    pins: list[Pin]
    # How many files there are for them to review.
    waiting: int
    # The decision that led to this page, while it can be undone.
    decided: Decision | None
    # The computers that have yet to write it.
    awaited: list[SourceName]
    computers: list[SourceName]

    def on_computer(self, location: Location) -> str:
        """Return a suffix that names a file's linked computer, unless that is the only source."""
        is_named = location.source in self.computers and len(self.readable) > 1
        return f" · on {location.source}" if is_named else ""


def viewer_of(access: Access, decision: int | None) -> Viewer:
    decided = queue.decision(access, decision) if decision else None
    return Viewer(
        access.account,
        access.manages,
        access.readable,
        access.may_write,
        access.writable,
        bool(access.open_to_new_files),
        status(access),
        access.pins.all(),
        proposals.count_to_review(access),
        decided,
        awaited(access, decided.summary.sources) if decided else [],
        [name for name in access.readable if access.source(name).settings.computer],
    )
