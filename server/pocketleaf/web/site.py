"""A `Site` holds what all requests share. None of it leads to a source without a secret."""

from collections import defaultdict
from functools import partial

from anyio import Semaphore
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from pocketleaf.agents.conversations import Conversations
from pocketleaf.filetypes.registry import is_picture
from pocketleaf.library.household.guests import ShareLinks
from pocketleaf.library.household.sign_in import SignIn
from pocketleaf.previews.picture_cache import PictureCache
from pocketleaf.settings.server import Settings
from pocketleaf.web.assets import Assets, folder
from pocketleaf.web.display import (
    amounts,
    devices,
    diffs,
    facts,
    icons,
    labels,
    marking,
    merit,
    thumbnails,
    times,
)
from pocketleaf.web.urls import Urls


class Site:
    def __init__(self, settings: Settings, sign_in: SignIn, share_links: ShareLinks) -> None:
        self.settings = settings
        self.sign_in = sign_in
        self.share_links = share_links
        self.urls = Urls(self.settings.base_path)
        self.assets = Assets(self.urls)
        self.conversations = Conversations()
        self.pictures = PictureCache(self.settings.cache_dir / "pictures")
        # By source and squareness, so that an opened photo waits neither for thumbnails nor for a slow NAS.
        self.drawing: defaultdict[tuple[str, bool], Semaphore] = defaultdict(partial(Semaphore, 2))
        self.templates = Environment(
            loader=FileSystemLoader(folder("templates")),
            autoescape=True,
            undefined=StrictUndefined,
            auto_reload=False,
            trim_blocks=True,
            lstrip_blocks=True,
        )
        self.templates.globals |= {
            "urls": self.urls,
            "assets": self.assets,
            "settings": self.settings,
            "icon": icons.icon,
            "thumbnail": partial(thumbnails.thumbnail, self.urls),
            "strip": partial(thumbnails.strip, self.urls),
            "badges": facts.badges,
            "merit_badges": merit.merit_badges,
            "ranking_badges": merit.badges_of,
            "facts_of": facts.facts_of,
            "fullness": facts.fullness,
            "origin_of": labels.origin_of,
            "owner_of": labels.owner_of,
            "diff_rows": diffs.rows_of,
            "label_of": labels.label_of,
            "label_of_all": labels.label_of_all,
        }
        self.templates.tests["picture"] = is_picture
        self.templates.filters |= {
            "size": amounts.size,
            "counted": amounts.counted,
            "thousands": amounts.thousands,
            "age": times.age,
            "ago": times.ago,
            "device_name": devices.device_name,
            "until": times.until,
            "clock": times.clock,
            "day_name": times.day_name,
            "local": times.local,
            "marked": marking.marked,
            "tone": lambda kind: labels.KINDS[kind].tone,
            "place": labels.place,
        }
