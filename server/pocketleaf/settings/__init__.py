"""Settings come from flags, `POCKETLEAF_*` variables and a TOML file. `cli/config.py` loads them."""

from pocketleaf.settings.server import Settings
from pocketleaf.settings.sources import SourceSettings

__all__ = ["Settings", "SourceSettings"]
