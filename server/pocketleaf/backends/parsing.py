"""These functions read a source's settings from the command line, the config file or the Sources screen."""

import os
import re
from collections.abc import Mapping
from dataclasses import fields, replace
from functools import partial
from pathlib import Path
from typing import Any

from pocketleaf.backends import BACKENDS, find_backend
from pocketleaf.errors import BadInput
from pocketleaf.settings import SourceSettings, urls, values
from pocketleaf.settings.secrets import SecretReader

_NAME = re.compile(r"(?!\.\.?\Z)[^/\\\x00-\x1f\ud800-\udfff]{1,100}")
_COMMON_KEYS = {"url", "writable", "ignore", "recall", "poll"}
_KEYS = {key.name: key.metadata for each in BACKENDS for key in fields(each.settings_class) if key.metadata}

FORMS = {each.form.label.lower(): each.form for each in BACKENDS if each.form}
SECRET_KEYS = {name for name, key in _KEYS.items() if key["read"] is SecretReader.secret and key["redact"]}
LOGIN_KEYS = SECRET_KEYS | {"username", "access_key"}
FORM_KEYS = SECRET_KEYS | {field.name for form in FORMS.values() for field in form.fields}


def parse_argument(argument: str) -> SourceSettings:
    """Read `[NAME=]PATH_OR_URL`, as given on the command line."""
    name, equals, url = argument.partition("=")
    if not equals or "/" in name or os.path.isdir(argument):
        name, url = "", argument
    label = f"the {scheme}:// source" if (scheme := urls.scheme_of(url)) else f"source {argument!r}"
    given = values.checked(label, lambda value: _parse_url(value, Path.cwd()), url)
    url = given["url"]
    if os.path.isfile(url):
        raise BadInput(f"source {url} is a file; give the folder that holds it.")
    return _make_settings(name or urls.default_name(url), given)


def parse_table(name: str, table: Any, folder: Path, prefix: str | None = None) -> SourceSettings:
    """Read a `[sources.NAME]` table. A relative path starts at `folder`, where the config file is."""
    prefix = f"sources.{name}." if prefix is None else prefix
    if not isinstance(table, Mapping) or "url" not in table:
        raise BadInput(f'{prefix}url is missing. Under [sources.{name}], add a line like url = "~/notes".')
    values.refuse_unknown(prefix, table, {"url", *_KEYS})
    given = values.checked(prefix + "url", lambda value: _parse_url(value, folder), table["url"])
    scheme = urls.scheme_of(given["url"])
    backend, secrets = find_backend(scheme), SecretReader(folder)
    allowed = _COMMON_KEYS.union(backend.keys_for(scheme) or ())
    for key in fields(backend.settings_class):
        if key.metadata and key.name in allowed and key.name in table:
            read = partial(key.metadata["read"], secrets)
            given[key.name] = values.checked(prefix + key.name, read, table[key.name])
    if unused := [key for key in table if key not in allowed]:
        kind = f"{scheme}://" if scheme else "a local folder"
        raise BadInput(
            f"{prefix}{unused[0]}: it means nothing for {kind}. Use: {', '.join(sorted(allowed))}."
        )
    source = _make_settings(name, given | {"secret_files": tuple(secrets.files)})
    try:
        source.check()
    except ValueError as error:
        raise BadInput(f"{prefix}{error}.") from None
    return source


def parse_form(name: str, typed: Mapping[str, str]) -> SourceSettings:
    """Read a source that was added in the browser. It must be a server, and can't name a local file."""
    if not typed.get("url"):
        raise BadInput("Give the server's address.")
    if not any(urls.scheme_of(typed["url"]) in form.schemes.values() for form in FORMS.values()):
        *labels, last = (form.label for form in FORMS.values())
        raise BadInput(
            f"Only an {', '.join(labels)} or {last} server can be added here. A local folder or another "
            "protocol goes on the command line or in the config file."
        )
    values.refuse_unknown("", typed, FORM_KEYS)
    source = parse_table(name or urls.default_name(typed["url"])[:100], typed, Path(), prefix="")
    return replace(source, added=True)


def _parse_url(value: Any, folder: Path) -> dict[str, Any]:
    """Return the `url` field, and the login that was written in it."""
    text = values.text(value)
    if not urls.scheme_of(text):
        return {"url": os.path.abspath(folder / values.path(text))}
    url = urls.split(text.strip())
    backend = find_backend(url.scheme)
    url = url._replace(scheme=backend.aliases.get(url.scheme, url.scheme))
    if not url.scheme:
        return _parse_url(text.partition("://")[2], folder)
    backend.check_url(url)
    if not url.password and not backend.has_usernames:
        return {"url": text.strip()}
    return {"url": url.without_login, "username": url.username, "password": url.password}


def check_name(name: str) -> None:
    if not _NAME.fullmatch(name):
        raise BadInput(f"{name!r} can't be a source's name. Use up to 100 characters, without a slash.")


def _make_settings(name: str, given: Mapping[str, Any]) -> SourceSettings:
    check_name(name)
    source: SourceSettings = find_backend(urls.scheme_of(given["url"])).settings_class(name, **given)
    return source
