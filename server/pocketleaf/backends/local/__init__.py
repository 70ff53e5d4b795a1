"""This backend serves a folder on this machine. Its URL is a plain path, which has no scheme."""

from pocketleaf.backends.backend import Backend
from pocketleaf.backends.local.store import LocalStore
from pocketleaf.settings import SourceSettings

BACKEND = Backend(SourceSettings, LocalStore, schemes={"": set()}, aliases={"file": "", "local": ""})
