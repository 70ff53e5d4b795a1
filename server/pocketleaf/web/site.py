"""A `Site` holds what all requests share. None of it leads to a source without a secret."""

from collections import defaultdict
from functools import partial

from anyio import Semaphore
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from pocketleaf.agents.callers import McpSessions
from pocketleaf.filetypes.registry import is_picture
from pocketleaf.library.albums import month_taken
from pocketleaf.library.household.guests import ShareLinks
from pocketleaf.library.household.sign_in import SignIn
from pocketleaf.memory.recall.conversations import Conversations
from pocketleaf.previews.picture_cache import PictureCache
from pocketleaf.settings.server import Settings
from pocketleaf.storage.sync_conflicts import is_conflict_copy
from pocketleaf.web.assets import Assets, folder
from pocketleaf.web.display import badges, diffs, facts, images, labels, text, times
from pocketleaf.web.turns import Turns
from pocketleaf.web.urls import Urls


class Site:
    def __init__(self, settings: Settings, sign_in: SignIn, share_links: ShareLinks) -> None:
        self.settings = settings
        self.sign_in = sign_in
        self.share_links = share_links
        self.urls = Urls(self.settings.base_path)
        self.assets = Assets(self.urls)
        self.mcp_sessions = McpSessions()
        self.conversations = Conversations()
        self.turns = Turns()
        self.pictures = PictureCache(self.settings.pictures_dir)
        # Each source has slots for thumbnails and for other pictures, so that none waits for the others.
        self.drawing_slots: defaultdict[tuple[str, bool], Semaphore] = defaultdict(partial(Semaphore, 2))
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
            "icon": images.icon,
            "thumbnail": partial(images.thumbnail, self.urls),
            "strip": partial(images.strip, self.urls),
            "badges": badges.fact_badges,
            "weight_badges": badges.weight_badges,
            "ranking_badges": badges.ranking_badges,
            "facts_of": facts.facts_of,
            "fullness": facts.fullness,
            "origin_of": labels.origin_of,
            "owner_of": labels.owner_of,
            "diff_rows": diffs.rows_of,
            "place_of": labels.place_of,
            "project_label": labels.PROJECT,
            "label_of": labels.label_of,
            "label_of_all": labels.label_of_all,
        }
        self.templates.tests |= {"picture": is_picture, "conflict_copy": is_conflict_copy}
        self.templates.filters |= {
            "size": text.size,
            "counted": text.counted,
            "thousands": text.thousands,
            "age": times.age,
            "ago": times.ago,
            "device_name": text.device_name,
            "until": times.until,
            "clock": times.clock,
            "day_name": times.day_name,
            "local": times.local,
            "with_code": text.with_code,
            "marked": text.marked,
            "with_hidden_words": facts.with_hidden_words,
            "tone": lambda kind: labels.KINDS[kind].tone,
            "place": labels.place,
            "companion_label": labels.companion_label,
            "month_taken": month_taken,
        }
