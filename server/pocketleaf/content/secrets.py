"""Finds keys, tokens and passwords in text, and masks them, along with what a person has erased.

Kingfisher's rules know the tokens of some hundreds of services. Those here add what a scanner of code leaves
alone: passwords in prose, and keys that were cut off.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from pocketleaf.content import erased
from pocketleaf.content.token_rules import find_tokens

MASK = "••••••••"
ERASED = "an erased passage"


@dataclass(frozen=True)
class Secret:
    what: str
    start: int
    end: int


# Each pattern starts with fixed letters, which lets `re` skip through megabytes of tool output.
_TOKENS = [
    (what, re.compile(rf"{prefix}(?<![A-Za-z0-9]{prefix}){rest}"))
    for what, prefix, rest in (
        ("an API key", "sk-", r"(?=[\w-]{0,200}[\dA-Z])[\w-]{20,}"),
        ("a Stripe key", "sk_", r"(?:live|test)_[A-Za-z0-9]{16,}"),
        ("a Stripe key", "rk_", r"(?:live|test)_[A-Za-z0-9]{16,}"),
        ("a webhook secret", "whsec_", r"[A-Za-z0-9+/=]{24,}"),
        ("a GitHub token", "gh[pousr]_", r"[A-Za-z0-9]{20,}"),
        ("a GitHub token", "github_pat_", r"\w{20,}"),
        ("a GitLab token", "glpat-", r"[\w-]{20,}"),
        ("a Slack token", "xox[abeprs]-", r"[\w-]{10,}"),
        ("a Slack webhook", r"hooks\.slack\.com/services/", r"[\w/]{20,}"),
        ("an AWS key", "A[KS]IA", r"[A-Z0-9]{16}\b"),
        ("a Google key", "AIza", r"[\w-]{30,}"),
        ("a Google token", r"ya29\.", r"[\w.-]{30,}"),
        ("a Hugging Face token", "hf_", r"[A-Za-z0-9]{30,}"),
        ("an npm token", "npm_", r"[A-Za-z0-9]{30,}"),
        ("a PyPI token", "pypi-", r"AgE[\w-]{30,}"),
        ("an API key", "gsk_", r"[A-Za-z0-9]{30,}"),
        ("an API key", "xai-", r"[A-Za-z0-9]{30,}"),
        ("a SendGrid key", r"SG\.", r"[\w-]{16,}\.[\w-]{16,}"),
        ("a Tailscale key", "tskey-", r"[\w-]{20,}"),
        ("a Pocketleaf token", "leaf_", r"(?=[\w-]{0,31}[A-Z])[\w-]{32}(?![\w-])"),
        ("a private key", "AGE-SECRET-KEY-", r"(?:PQ-)?[A-Z0-9]{40,}"),
        ("a signed token", "eyJ", r"[\w-]{8,2000}\.eyJ[\w-]{8,}\.[\w-]{8,}"),
    )
]
# It stands for erased words in a file that has to keep its length.
_FILLER = re.compile("•++·{1,3}")
# A block that was cut off has no last line; then it ends where its lines of Base64 do.
_PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,6}-----"
    r"(?:(?:(?!-----).){16,16000}+-----END [A-Z ]{0,40}-----|(?:.{1,16}?[A-Za-z0-9+/=]{16,}+)++)",
    re.DOTALL,
)
# These are matched against lower-case text.
_WIREGUARD_KEY = re.compile(r"""p(?:rivate|reshared)[-_ ]?key["'`*: =]{1,12}([a-z0-9+/]{43}=)""")
_IN_PLACE = [
    ("a password", re.compile(r"://[^\s/:@]{0,100}:([^\s/@]{3,200})@")),
    ("a token", re.compile(r"bearer +([\w.~+/=-]{16,})")),
    ("a password", re.compile(r"authorization[\"': =\\]{1,6}(?:basic|token) +([\w+/=-]{12,})")),
]
_ASSIGNED = (
    r"""[\\"'`*]{0,3}(?:[ \t]{0,8}(?:=>|:=|[:=])|[ ]is:?[ ])[ \t*]{0,8}\\?["'`]?"""
    r"""((?:[^\s"'`\\,;&]|&(?![\w-]{1,40}=|&)){6,}+)"""
)
_NAMED = [
    (what, re.compile(name + _ASSIGNED))
    for what, name in (
        ("a password", "pass(?:word|wd|phrase|(?<=_pass))"),
        ("a secret", "secret(?:[_ -]?key(?:_base)?)?"),
        ("a token", "token"),
        ("an API key", "api[_ -]?key"),
        ("a key", "_key(?:(?<=access_key)|(?<=private_key)|(?<=signing_key)|(?<=encryption_key))"),
    )
]
_PLACEHOLDER = re.compile(
    r"^[$<{%\[(~/.]|x{5}|\*{3}|•|\.\.\.|…|your|changeme|placeholder|redacted|^(?:pass(?:word)?|secret|pwd)$",
    re.IGNORECASE,
)
# Code, the name of a variable, a path or an address: where the secret is kept, not what it is.
_REFERENCE = re.compile(
    r"[A-Za-z_][\w.]*[(\[].*|[A-Za-z_]\w*(?:\.[A-Za-z_]\w*)+|[A-Z\d]+(?:_[A-Z\d]+)+|\w+://.*"
)
# A text without such a word holds no token, and does not cause the rules to be loaded.
_RANDOM_WORD = re.compile(r"[A-Za-z0-9]{20}|\d[A-Za-z]++\d++[A-Za-z]++\d")
# How far around a passage the rest of a secret can lie.
_KEY_REACH, _TOKEN_REACH = 16_000, 1_000
_SHORT_LENGTH = 500


def find_secrets(text: str) -> list[Secret]:
    """Return the secrets in the order of the text, with overlapping ones joined."""
    found: list[Secret] = []
    for secret in sorted(_candidates(text), key=lambda secret: (secret.start, -secret.end)):
        if not found or secret.start >= found[-1].end:
            found.append(secret)
        elif secret.end > found[-1].end:
            found[-1] = Secret(found[-1].what, found[-1].start, secret.end)
    return found


def mask(text: str) -> str:
    return _mask_short(text, erased.finder()) if len(text) <= _SHORT_LENGTH else _mask(text)


@lru_cache(maxsize=256)
def _mask_short(text: str, _: erased.Finder) -> str:
    """Mask once what a store repeats: its fields' names, and a text that is also its title and snippet."""
    return _mask(text)


def _mask(text: str) -> str:
    pieces, position = [], 0
    for secret in find_secrets(text):
        pieces += [text[position : secret.start], MASK]
        position = secret.end
    return "".join(pieces) + text[position:]


def masked_passage(text: str, start: int, end: int) -> str:
    """Return a part of a text, with the secrets masked that lie in it or reach into it."""
    block = text.rfind("-----BEGIN ", max(start - _KEY_REACH, 0), start)
    first = max(start - _TOKEN_REACH, 0)
    first = min(first, block) if block >= 0 else first
    pieces, position = [], start
    for secret in find_secrets(text[first : end + _TOKEN_REACH]):
        if first + secret.end > start and first + secret.start < end:
            pieces += [text[position : first + secret.start], MASK]
            position = first + secret.end
    return "".join(pieces) + text[position:end]


def _candidates(text: str) -> Iterator[Secret]:
    yield from (Secret(ERASED, *span) for span in erased.finder().spans(text))
    yield from (Secret(ERASED, *match.span()) for match in (_FILLER.finditer(text) if "•·" in text else ()))
    for match in _PRIVATE_KEY.finditer(text):
        yield Secret("a private key", *match.span())
    for what, pattern in _TOKENS:
        yield from (Secret(what, *m.span()) for m in pattern.finditer(text) if not _PLACEHOLDER.search(m[0]))
    # With one byte for each character, offsets stay as they are. `str.lower` can change a text's length.
    plain = text.encode("ascii", "replace").replace(b"\0", b" ")
    lower = plain.lower().decode()
    yield from (Secret("a private key", *match.span(1)) for match in _WIREGUARD_KEY.finditer(lower))
    for what, pattern in _IN_PLACE:
        for match in pattern.finditer(lower):
            value = text[slice(*match.span(1))]
            if not _PLACEHOLDER.search(value) and (what == "a password" or _looks_random(value, 16)):
                yield Secret(what, *match.span(1))
    for what, pattern in _NAMED:
        for match in pattern.finditer(lower):
            value = text[slice(*match.span(1))].rstrip(".)}")
            if _looks_random(value, 6 if what == "a password" else 12) and not _PLACEHOLDER.search(value):
                yield Secret(what, match.start(1), match.start(1) + len(value))
    for start, end in find_tokens(plain) if _RANDOM_WORD.search(text) else ():
        if text[start:end].isascii() and not _PLACEHOLDER.search(text[start:end]):
            yield Secret("a secret", start, end)


def _looks_random(value: str, length: int) -> bool:
    if len(value) < length or not value.isascii() or value.lower().startswith(("1password", "base64")):
        return False
    # A long run of letters and digits between dots is a token, however much it resembles `a.b.c`.
    if _REFERENCE.fullmatch(value) and not re.search(r"(?:[A-Za-z]+\d+){4}", value[:200]):
        return False
    changes_case = len(re.findall("[a-z][A-Z]", value)) * 5 > len(value) >= 20
    return changes_case or (any(map(str.isdigit, value)) and any(map(str.isalpha, value)))
