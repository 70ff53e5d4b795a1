"""Sources: folder trees behind fsspec. A backend is one `Store` and one line in `_BACKENDS`."""

from pkgutil import resolve_name

from pocketleaf.errors import BadInput
from pocketleaf.settings import Settings, SourceSettings
from pocketleaf.storage.source import Source

# By URL scheme. Named, not imported, so that a backend's libraries load only when it is used.
_BACKENDS = {
    "": "pocketleaf.storage.local:LocalStore",
}


def open_source(source: SourceSettings, settings: Settings) -> Source:
    """Does no I/O on the source, so one that is down can't delay the start."""
    if source.scheme not in _BACKENDS:
        raise BadInput(f"sources.{source.name}.url: {source.scheme}:// is not supported. Give a folder.")
    store = resolve_name(_BACKENDS[source.scheme])(source, settings.data_dir)
    return Source(source, store, settings.private_paths)
