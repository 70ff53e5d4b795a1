"""This module makes every address, so that each has the base path and is quoted."""

from dataclasses import dataclass
from urllib.parse import quote, urlencode

from pocketleaf.model import Entry, Location, Project


@dataclass(frozen=True)
class Urls:
    base: str = ""

    def to(self, path: str, /, **options: object) -> str:
        """Return an address with a query. An option that is None or empty is left out; a list is repeated."""
        given = {name: value for name, value in options.items() if value not in (None, "")}
        query = urlencode(given, doseq=True)
        return self.base + quote(path) + (f"?{query}" if query else "")

    def page(self, location: Location, /, **options: object) -> str:
        return self.to(f"/files/{self._path_of(location)}", **options)

    def folder(self, location: Location, /, **options: object) -> str:
        return self.to(f"/files/{self._path_of(location)}/", **options)

    def entry(self, entry: Entry, /, **options: object) -> str:
        return self.page(entry.location, entry=entry.key, **options)

    def project(self, project: Project, below: str = "", /, **options: object) -> str:
        return self.to(f"/projects/{project.id}{below}", **options)

    def history(self, location: Location, /, **options: object) -> str:
        return self.to(f"/history/{self._path_of(location)}", **options)

    def raw(self, location: Location, /, **options: object) -> str:
        return self.to(f"/raw/{self._path_of(location)}", **options)

    def zip(self, folder: Location) -> str:
        return self.to(f"/zip/{self._path_of(folder)}")

    def rendition(self, location: Location, /, **options: object) -> str:
        return self.to(f"/rendition/{self._path_of(location)}", **options)

    def photos(self, entry: Entry, /, **options: object) -> list[str]:
        """Return the addresses of a diary entry's pictures."""
        paths = entry.facts.photos
        if entry.location.suffix == ".zip":
            return [self.rendition(entry.location, member=path, **options) for path in paths]
        return [self.rendition(place, **options) for place in map(entry.location.resolve, paths) if place]

    def search(self, query: str) -> str:
        return self.to("/search", q=query)

    def within_app(self, address: str) -> str:
        """Return an address from a request if it is one of ours, and else the home screen's."""
        plain = address.isascii() and address.isprintable() and "\\" not in address
        ours = address.startswith(f"{self.base}/") and not address.startswith("//")
        return address if plain and ours else self.to("/")

    def _path_of(self, location: Location) -> str:
        return str(location)


class GuestUrls(Urls):
    """GuestUrls have a share link as their base, and name nothing above what is shared."""

    @property
    def home(self) -> str:
        return self.base

    def search(self, query: str) -> str:
        return ""

    def _path_of(self, location: Location) -> str:
        return location.path
