"""A server's address as people copy it from a browser, a terminal or a Git host."""

import re

from pocketleaf.settings import urls

# For each kind of server: the scheme that a typed one stands for. None was typed under "".
SCHEMES = {
    "sftp": {"": "sftp", "ssh": "sftp"},
    "webdav": {"": "webdavs", "https": "webdavs", "http": "webdav", "davs": "webdavs", "dav": "webdav"},
    "s3": {"": "s3", "s3a": "s3"},
    "git": {"": "git+https", "https": "git+https", "http": "git+http", "ssh": "git+ssh"},
}
# `me@nas:docs`, but not `nas:22/docs`.
_AS_FOR_SCP = re.compile(r"(?P<server>(?:[^/:@]+@)?[\w.-]+):(?!\d+(?:/|\Z))(?P<path>[^@]*)")


def as_url(kind: str, typed: str) -> str:
    """What is no server's address comes back as it is, to be refused with the reason."""
    scheme = urls.scheme_of(typed)
    if not typed or typed[0] in "/~." or scheme not in SCHEMES[kind]:
        return typed
    if not scheme and kind in ("sftp", "git") and (scp := _AS_FOR_SCP.fullmatch(typed)):
        path = scp["path"]
        start = "" if path.startswith("/") else "/" if path.startswith("~") else "/./"
        return f"{SCHEMES[kind]['ssh']}://{scp['server']}{start}{path}"
    return f"{SCHEMES[kind][scheme]}://{typed.partition('://')[2] if scheme else typed}"
