"""Keeps an agent's secrets out of the catalog and the index."""

import re
from dataclasses import replace
from enum import Enum
from typing import Any

from pocketleaf.content.secrets import find_secrets, mask
from pocketleaf.facts import Facts, MaskedSecret
from pocketleaf.model import Entry, Link
from pocketleaf.serialization import from_json, to_json

_MAX_REPORTED = 20


def mask_entry(entry: Entry) -> Entry:
    """Return the entry without its secrets. Its facts list them, for the health report."""
    text = entry.full_text
    secrets = tuple(
        MaskedSecret(text.count("\n", 0, secret.start) + 1, secret.what)
        for secret in find_secrets(text)[:_MAX_REPORTED]
    )
    facts = from_json(Facts, _masked_value("", to_json(entry.facts)))
    return replace(
        entry,
        title=mask(entry.title),
        text=mask(entry.text),
        snippet=mask(entry.snippet),
        tags=tuple(map(mask, entry.tags)),
        keywords=tuple(map(mask, entry.keywords)),
        links=tuple(
            Link(mask(link.target), link.wiki, tuple(map(mask, link.keywords))) for link in entry.links
        ),
        facts=replace(facts, secrets=secrets),
        prose_fields=_masked_value("", entry.prose_fields),
    )


def _masked_value(name: str, value: Any) -> Any:
    if isinstance(value, dict):
        # An erased word may also be the name of a field or one of its fixed values, which have to stay.
        return {
            key if re.fullmatch("[a-z_]+", key) else mask(key): _masked_value(key, item)
            for key, item in value.items()
        }
    if isinstance(value, list):
        return [_masked_value(name, item) for item in value]
    if not isinstance(value, str) or isinstance(value, Enum):
        return value
    # Often only a field's name tells that its value is a secret.
    masked = mask(f"{name}: {value}")
    return masked.removeprefix(f"{name}: ") if masked.startswith(f"{name}: ") else mask(value)
