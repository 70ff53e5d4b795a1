"""This backend serves a folder on a WebDAV server. It needs few requests, so it makes them directly."""

from pathlib import Path

from pocketleaf.backends.backend import Backend, FormField, SourceForm
from pocketleaf.settings import SourceSettings
from pocketleaf.storage.store import Store

_KEYS = {"username", "password", "timeout", "concurrency"}
_ALIASES = {"dav": "webdav", "davs": "webdavs"}
_URL_HINT = "For Nextcloud: https://HOST/remote.php/dav/files/USERNAME"


def _open(settings: SourceSettings, data_dir: Path) -> Store:
    from pocketleaf.backends.webdav.writer import WritableWebdavStore

    return WritableWebdavStore(settings)


BACKEND = Backend(
    SourceSettings,
    _open,
    schemes={"webdav": _KEYS, "webdavs": _KEYS | {"ca_file"}},
    concurrency=16,
    aliases=_ALIASES,
    form=SourceForm(
        "WebDAV",
        {"": "webdavs", "https": "webdavs", "http": "webdav", **_ALIASES},
        (
            FormField("url", "Address", "https://cloud.lan/dav", _URL_HINT),
            FormField("username", "Username"),
            FormField("password", "Password or app password", masked=True),
        ),
    ),
)
