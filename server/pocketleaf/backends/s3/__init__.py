"""This backend serves a bucket, or a prefix in one, on S3 or a compatible server."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pocketleaf.backends.backend import Backend, FormField, SourceForm
from pocketleaf.settings import SourceSettings, sources, urls, values
from pocketleaf.settings.secrets import SecretReader
from pocketleaf.storage.store import Store

_LOGIN_KEYS = {"access_key", "secret_key", "session_token"}


def _read_endpoint(value: Any) -> str:
    text = values.text(value).strip()
    url = urls.split(text if urls.scheme_of(text) else f"https://{text}")
    if url.scheme not in ("http", "https") or url.username or url.password or not url.host_and_port()[0]:
        raise ValueError("give the server's address without a login, such as https://s3.example.net")
    return url.without_login


@dataclass(frozen=True)
class S3Settings(SourceSettings):
    endpoint: str | None = sources.plain_key(_read_endpoint)
    region: str | None = sources.plain_key(values.text)
    access_key: str | None = sources.secret_key()
    secret_key: str | None = sources.secret_key()
    session_token: str | None = sources.secret_key()
    options: dict[str, Any] | None = sources.secret_key(SecretReader.options)

    @property
    def server(self) -> str:
        return urls.split(self.endpoint or self.url).server

    def check(self) -> None:
        if bool(self.access_key) != bool(self.secret_key):
            raise ValueError("access_key and secret_key go together. Give both, or neither")

    @property
    def root_keys(self) -> tuple[str | None, ...]:
        return (self.endpoint,)

    @property
    def server_keys(self) -> tuple[str | None, ...]:
        return (re.sub(r":(80|443)\Z", "", self.server.lower()),)


def _check_url(url: urls.Url) -> None:
    if re.search(r"\s", url.server):
        raise ValueError("a bucket's name can't have a space in it")
    if not url.host_and_port()[0]:
        raise ValueError("s3:// needs a bucket after it")
    if url.username or url.password:
        raise ValueError("give the keys as access_key and secret_key, not in the URL")


def _open(settings: S3Settings, data_dir: Path) -> Store:
    from pocketleaf.backends.s3.writer import WritableS3Store

    return WritableS3Store(settings)


BACKEND = Backend(
    S3Settings,
    _open,
    schemes={"s3": _LOGIN_KEYS | {"endpoint", "region", "ca_file", "options", "timeout", "concurrency"}},
    concurrency=16,
    aliases={"s3a": "s3"},
    check_url=_check_url,
    may_pack=True,
    form=SourceForm(
        "S3",
        {"": "s3", "s3a": "s3"},
        (
            FormField("url", "Bucket, or a folder in it", "my-bucket/photos"),
            FormField("endpoint", "Endpoint", "https://s3.example.net", "Leave it empty for Amazon."),
            FormField("region", "Region, if it has one", "eu-central-1"),
            FormField("access_key", "Access key", hint="Leave both keys empty for a public bucket."),
            FormField("secret_key", "Secret key", masked=True),
        ),
        "Put the server's address under Endpoint, and only the bucket's name here.",
    ),
)
