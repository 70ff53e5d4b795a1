"""The S3Store reads a bucket, or a prefix in one.

s3fs holds the session. Its `ls`, `info` and `open` treat keys as paths and read far ahead, so the three
requests that are needed are made by name.
"""

import random
import ssl
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime
from email.utils import parsedate_to_datetime
from typing import Any

from aiobotocore.httpsession import AIOHTTPSession
from aiobotocore.session import AioSession
from botocore.exceptions import ClientError
from botocore.handlers import add_expect_header
from fsspec.asyn import get_loop, sync
from s3fs import S3FileSystem

from pocketleaf.backends.s3 import S3Settings
from pocketleaf.errors import NotFound, Offline
from pocketleaf.model import Node, NodeType
from pocketleaf.settings import urls
from pocketleaf.storage import failures
from pocketleaf.storage.chunks import CHUNK_BYTES, cut_range
from pocketleaf.storage.content_encoding import is_packed
from pocketleaf.storage.failures import Rejected
from pocketleaf.storage.store import Store
from pocketleaf.storage.visibility import FOLDER_MARKER

_MAX_KEY_BYTES = 1024
_BAD_KEYS = {"InvalidAccessKeyId", "SignatureDoesNotMatch", "ExpiredToken", "InvalidToken"}
_WRONG_REGION = {"AuthorizationHeaderMalformed", "PermanentRedirect", "IllegalLocationConstraintException"}
_BUSY = {429, 500, 502, 503, 504}
_ATTEMPTS = 6
_FIRST_PAUSE = 0.2


class S3Store(Store):
    def __init__(self, settings: S3Settings) -> None:
        url = urls.split(settings.url)
        self._settings = settings
        self._bucket = url.server
        self._root = url.path.strip("/")
        self._clients: dict[float, Any] = {}
        self._s3 = self._client(settings.timeout)

    def list(self, path: str) -> list[Node]:
        prefix = self._prefix(path)
        nodes: dict[str, Node] = {}
        folders: set[str] = set()
        cursor: dict[str, str] = {}
        while True:
            page = self._page(path, **cursor)
            folders.update(item["Prefix"][len(prefix) : -1] for item in page.get("CommonPrefixes", ()))
            for item in page.get("Contents", ()):
                # A folder's marker is the key of the folder itself, so its name comes out empty.
                name = item["Key"][len(prefix) :]
                if name.endswith("/"):
                    folders.add(name[:-1])
                else:
                    nodes[name] = _file(name, item["Size"], item)
            if not page.get("IsTruncated"):
                break
            following = {"ContinuationToken": page.get("NextContinuationToken")}
            if not following["ContinuationToken"] or following == cursor:
                raise Offline(f"{self._settings.server} sent only a part of a folder's listing.")
            cursor = following
        if path and not nodes and not folders and not self._is_listed_folder(path):
            raise failures.missing(path)
        # Where a name is both, the folder wins: the file is usually some tool's marker.
        nodes |= {name: _folder(name) for name in folders}
        return [node for name, node in nodes.items() if name not in ("", FOLDER_MARKER)]

    def stat(self, path: str) -> Node:
        name = path.rpartition("/")[2]
        page = self._page(path, MaxKeys=1)
        if not path or page.get("Contents") or page.get("CommonPrefixes"):
            return _folder(name)
        try:
            with self._errors(path):
                head = self._s3.call_s3("head_object", Bucket=self._bucket, Key=self._key(path))
        except NotFound:
            if self._is_listed_folder(path):
                return _folder(name)
            raise
        node = _file(name, head["ContentLength"], head)
        return replace(node, packed=is_packed(name, node.size, head.get("ContentEncoding", "")))

    def stream(self, path: str, start: int, end: int) -> Generator[bytes, None, None]:
        with self._errors(path):
            try:
                reply = self._s3.call_s3(
                    "get_object", Bucket=self._bucket, Key=self._key(path), Range=f"bytes={start}-{end - 1}"
                )
            except OSError as error:
                if status_of(error) == 416:
                    return
                raise
        body = reply["Body"]
        try:
            pieces = iter(lambda: sync(get_loop(), _read_chunk, body), b"")
            yield from cut_range(pieces, start if reply.get("ContentRange") else 0, start, end)
        finally:
            get_loop().call_soon_threadsafe(body.close)

    def close(self) -> None:
        for s3 in list(self._clients.values()):
            if s3._s3:  # noqa: SLF001
                sync(get_loop(), s3._s3.close)  # noqa: SLF001

    def _client(self, timeout: float) -> Any:
        if timeout not in self._clients:
            self._clients.setdefault(timeout, _file_system(replace(self._settings, timeout=timeout)))
        return self._clients[timeout]

    def _key(self, path: str) -> str:
        key = f"{self._root}/{path}".strip("/")
        if len(key.encode()) > _MAX_KEY_BYTES:
            raise failures.missing(path)
        return key

    def _prefix(self, path: str) -> str:
        return f"{key}/" if (key := self._key(path)) else ""

    def _page(self, path: str, **more: Any) -> Any:
        request = {"Bucket": self._bucket, "Prefix": self._prefix(path), "Delimiter": "/"} | more
        with self._errors(path):
            page = self._s3.call_s3("list_objects_v2", **request)
        # botocore reads any XML, a hotspot's sign-in page too, as an empty listing.
        if page.keys().isdisjoint(("Name", "IsTruncated", "Contents", "CommonPrefixes")):
            raise Offline(f"{self._settings.server} is not an S3 server. Check the endpoint.")
        return page

    def _is_listed_folder(self, path: str) -> bool:
        """Look for a folder in its parent's listing, the only place where some servers show an empty one."""
        page = self._page(path, Prefix=self._key(path))
        return any(item["Prefix"] == self._prefix(path) for item in page.get("CommonPrefixes", ()))

    @contextmanager
    def _errors(self, path: str) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            if not isinstance(error.__cause__, ClientError):
                raise
            code, status = error.__cause__.response["Error"].get("Code"), status_of(error)
            if code == "NoSuchBucket":
                raise Offline(f"There is no bucket called {self._bucket}. Check its name.") from None
            if code in _WRONG_REGION:
                raise Rejected(f"The bucket {self._bucket} is in another region. Set region.") from None
            if code == "RequestTimeTooSkewed":
                raise Rejected("This machine's clock is too far from the S3 server's. Set it.") from None
            if code in _BAD_KEYS or (not path and status in (400, 401, 403)):
                hint = "the access key, the secret key and what they may list"
                raise failures.login_refused(self._settings, hint) from None
            if status in _BUSY:
                raise Offline(
                    f"{self._settings.server} is busy or out of order ({code or status})."
                ) from None
            if status == 404:
                raise failures.missing(path) from None
            if status == 403:
                raise failures.forbidden(path) from None
            raise


def _file_system(settings: S3Settings) -> Any:
    options = dict(settings.options or {})
    session = AioSession(profile=options.pop("profile", None))
    # The default, dateutil, takes half of a listing's time.
    session.get_component("response_parser_factory").set_parser_defaults(timestamp_parser=_time)
    # No timeout covers the wait for `100 Continue`, which a frozen server or an old proxy never sends.
    session.unregister("before-call.s3", add_expect_header)
    session.register("needs-retry.s3", _pause_before_retry)
    if "anon" not in options and not settings.access_key and "key" not in options:
        # Off AWS, asking for an instance's role only wastes seconds. `anon = false` turns it back on.
        session.get_component("credential_provider").remove("iam-role")
        options["anon"] = settings.added or not sync(get_loop(), session.get_credentials)
    config: dict[str, Any] = {
        "connect_timeout": settings.timeout,
        "read_timeout": settings.timeout,
        # botocore's own retries would also wait out every timeout again.
        "retries": {"total_max_attempts": 1},
        # Calls are limited elsewhere. This has to leave room for downloads that are paused.
        "max_pool_connections": 256,
        "response_checksum_validation": "when_required",
        "request_checksum_calculation": "when_required",
    }
    if context := failures.ssl_context(settings):
        config["http_session_cls"] = _session_class(context)
    given = {
        "key": settings.access_key,
        "secret": settings.secret_key,
        "token": settings.session_token,
        "endpoint_url": settings.endpoint,
        "client_kwargs": ({"region_name": settings.region} if settings.region else {})
        | options.pop("client_kwargs", {}),
        "config_kwargs": config | options.pop("config_kwargs", {}),
    }
    s3 = S3FileSystem(**given | options, session=session, use_listings_cache=False, skip_instance_cache=True)
    s3.retries = 1
    return s3


def _session_class(context: ssl.SSLContext) -> type:
    """Return a session that trusts as `context` does. aiobotocore itself takes only a file's name."""
    return type("Session", (AIOHTTPSession,), {"_build_verify_context": lambda _: context})


def _pause_before_retry(response: Any, attempts: int, **_: Any) -> float | None:
    """Have botocore send a request again, after a pause that doubles, if the server says that it is busy."""
    if response and response[0].status_code in _BUSY and attempts < _ATTEMPTS:
        return _FIRST_PAUSE * 2.0 ** (attempts - 1) * random.uniform(0.5, 1)
    return None


async def _read_chunk(body: Any) -> bytes:
    """Gather a whole chunk, as each trip between threads costs as much as reading 100 KB."""
    parts: list[bytes] = []
    size = 0
    while size < CHUNK_BYTES and (part := await body.read(CHUNK_BYTES)):
        parts.append(part)
        size += len(part)
    return b"".join(parts)


def _time(text: str) -> datetime:
    return datetime.fromisoformat(text) if text[:1].isdigit() else parsedate_to_datetime(text)


def status_of(error: OSError) -> int | None:
    cause = error.__cause__
    return cause.response["ResponseMetadata"]["HTTPStatusCode"] if isinstance(cause, ClientError) else None


def _folder(name: str) -> Node:
    return Node(name, NodeType.FOLDER)


def _file(name: str, size: int, info: dict[str, Any]) -> Node:
    # A listing gives milliseconds and a HEAD request seconds, and the two have to agree.
    modified = int(info["LastModified"].timestamp()) if "LastModified" in info else 0
    tag = info.get("ETag", "").strip('"')
    return Node(name, NodeType.FILE, size, float(modified), f"{size}-{tag or modified}")
