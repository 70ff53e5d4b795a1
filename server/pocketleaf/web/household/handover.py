"""Links that are meant for another device."""

from dataclasses import dataclass
from urllib.parse import urlsplit

from pocketleaf.settings.server import is_loopback
from pocketleaf.web import guards
from pocketleaf.web.transport.addresses import reachable_origins
from pocketleaf.web.visit import Visit


@dataclass(frozen=True)
class Handover:
    url: str

    @classmethod
    def of(cls, visit: Visit, path: str) -> "Handover":
        settings = visit.site.settings
        origin = settings.public_origin or guards.browser_origin(visit.request)
        # A desktop that runs the server says localhost, which on a phone is the phone.
        if cls(origin).only_here and not (
            settings.public_origin or settings.container or is_loopback(settings.host)
        ):
            origin = reachable_origins(settings.host, visit.request.scope["server"][1])[0]
        return cls(origin + visit.urls.to(path))

    @property
    def only_here(self) -> bool:
        return is_loopback(urlsplit(self.url).hostname or "")

    @property
    def qr_code(self) -> str:
        import segno

        return segno.make(self.url).svg_data_uri(light="#fff", border=3, omitsize=True)
