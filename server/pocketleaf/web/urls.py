"""Every address is made here, so that each has the base path and is quoted."""

from dataclasses import dataclass
from urllib.parse import quote, urlencode

from pocketleaf.model import Entry, Location


@dataclass(frozen=True)
class Urls:
    base: str = ""

    def to(self, path: str, /, **options: object) -> str:
        """An option that is None or empty is left out; a list repeats its name."""
        given = {name: value for name, value in options.items() if value not in (None, "")}
        query = urlencode(given, doseq=True)
        return self.base + quote(path) + (f"?{query}" if query else "")

    def page(self, location: Location, /, **options: object) -> str:
        return self.to(f"/files/{location}", **options)

    def folder(self, location: Location, /, **options: object) -> str:
        return self.to(f"/files/{location}/", **options)

    def entry(self, entry: Entry, /, **options: object) -> str:
        return self.page(entry.location, entry=entry.key, **options)

    def history(self, location: Location, /, **options: object) -> str:
        return self.to(f"/history/{location}", **options)

    def raw(self, location: Location, /, **options: object) -> str:
        return self.to(f"/raw/{location}", **options)

    def zip(self, folder: Location) -> str:
        return self.to(f"/zip/{folder}")

    def rendition(self, location: Location, /, **options: object) -> str:
        return self.to(f"/rendition/{location}", **options)

    def photos(self, entry: Entry, /, **options: object) -> list[str]:
        """The pictures of a diary entry."""
        paths = entry.facts.photos
        if entry.location.suffix == ".zip":
            return [self.rendition(entry.location, member=path, **options) for path in paths]
        return [self.rendition(place, **options) for place in map(entry.location.resolve, paths) if place]

    def search(self, query: str) -> str:
        return self.to("/search", q=query)

    def within_app(self, address: str) -> str:
        """An address from a request, if it is one of ours; else the home screen."""
        plain = address.isascii() and address.isprintable() and "\\" not in address
        ours = address.startswith(f"{self.base}/") and not address.startswith("//")
        return address if plain and ours else self.to("/")
