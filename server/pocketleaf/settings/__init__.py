"""Settings, from flags, `POCKETLEAF_*` variables and a TOML file, in that order of precedence."""

from pocketleaf.settings.server import Settings
from pocketleaf.settings.sources import SourceSettings

__all__ = ["Settings", "SourceSettings"]
