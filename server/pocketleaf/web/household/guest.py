"""A request that comes through a share link."""

from dataclasses import dataclass
from functools import cached_property

from pocketleaf.errors import SignInNeeded
from pocketleaf.library.access import Access
from pocketleaf.library.household.shares import Shared
from pocketleaf.model import Location
from pocketleaf.web.urls import Urls
from pocketleaf.web.visit import Visit

KEY_COOKIE = "pocketleaf_share"


@dataclass(frozen=True)
class GuestUrls:
    """The addresses under one link. They name nothing above what is shared."""

    _under: Urls

    @property
    def home(self) -> str:
        return self._under.base

    def page(self, location: Location, /, **options: object) -> str:
        return self._under.to(f"/files/{location.path}", **options)

    def raw(self, location: Location, /, **options: object) -> str:
        return self._under.to(f"/raw/{location.path}", **options)

    def rendition(self, location: Location, /, **options: object) -> str:
        return self._under.to(f"/rendition/{location.path}", **options)

    def zip(self, folder: Location) -> str:
        return self._under.to(f"/zip/{folder.path}")

    def search(self, query: str) -> str:
        return ""


class Guest(Visit):
    """A handler that reads the one file at `location`, and no other, can serve a guest as it is."""

    @cached_property
    def shared(self) -> Shared:
        return Shared.behind(self.library, self.request.path_params["secret"])

    @cached_property
    def links(self) -> GuestUrls:
        return GuestUrls(Urls(self.urls.to(f"/s/{self.request.path_params['secret']}")))

    @cached_property
    def access(self) -> Access:
        if not self.shared.admits(self.request.cookies.get(KEY_COOKIE, "")):
            raise SignInNeeded("This link needs its password.")
        return self.shared.access

    @property
    def inner(self) -> Location:
        """As the guest knows it. The link itself leads to all that is shared."""
        share = self.shared.share
        whole = "" if share.is_folder else share.location.name
        return Location(share.location.name, self.request.path_params.get("path", whole).removesuffix("/"))

    @cached_property
    def location(self) -> Location:
        return self.shared.enclosure.outer(self.inner.path)
