"""A request that comes through a share link."""

from dataclasses import dataclass

from pocketleaf.model import Location
from pocketleaf.web.urls import Urls
from pocketleaf.web.visit import PublicVisit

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


class GuestVisit(PublicVisit):
    """A request under a share link. Raises if the link is gone, or needs a password that was not given."""

    def __init__(self, visit: PublicVisit) -> None:
        super().__init__(visit.request, visit.site)
        asked = visit.request.path_params
        self.shared = visit.site.share_links.open(asked["secret"], visit.request.cookies.get(KEY_COOKIE, ""))
        self.location = self.shared.locate(asked.get("path"))
        self.links = guest_urls(visit)


def guest_urls(visit: PublicVisit) -> GuestUrls:
    return GuestUrls(Urls(visit.urls.to(f"/s/{visit.request.path_params['secret']}")))
