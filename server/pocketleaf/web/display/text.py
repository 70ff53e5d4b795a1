"""This module words sizes, counts, devices and a token's limits, and highlights matches."""

import re
from collections.abc import Iterable

from markupsafe import Markup, escape

from pocketleaf.library.access import Access
from pocketleaf.state.grant import Limits
from pocketleaf.state.tokens import Token

_UNITS = ("KB", "MB", "GB", "TB")
# The first that occurs counts: Edge also says Chrome, and Chrome also says Safari.
_BROWSERS = {
    "Edg": "Edge",
    "OPR/": "Opera",
    "SamsungBrowser": "Samsung Internet",
    "Firefox": "Firefox",
    "FxiOS": "Firefox",
    "CriOS": "Chrome",
    "Chrome": "Chrome",
    "AppleWebKit": "Safari",
}
_SYSTEMS = {
    "iPhone": "iPhone",
    "iPad": "iPad",
    "Android": "Android",
    "Windows": "Windows",
    "Macintosh": "Mac",
    "CrOS": "ChromeOS",
    "Linux": "Linux",
}


def size(count: int) -> str:
    amount, unit = float(count), "B"
    for larger in _UNITS:
        if amount < 999.5:
            break
        amount, unit = amount / 1000, larger
    return f"{amount:.1f} {unit}" if amount < 9.95 and unit != "B" else f"{amount:.0f} {unit}"


def thousands(count: int) -> str:
    return f"{count:,}"


def counted(count: int, one: str, many: str = "") -> str:
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def device_name(user_agent: str) -> str:
    """Name a device well enough for its owner to recognise it."""
    found = (
        next((name for sign, name in names.items() if sign in user_agent), "")
        for names in (_BROWSERS, _SYSTEMS)
    )
    return " on ".join(filter(None, found)) or user_agent.partition("/")[0][:40] or "Unknown device"


def describe_limits(limits: Limits) -> str:
    verbs = "Reads, writes and reviews" if limits.review else "Reads and writes" if limits.write else "Reads"
    return f"{verbs} {'all sources' if limits.sources is None else ', '.join(limits.sources) or 'no source'}"


def describe_token(token: Token) -> str:
    rights = describe_limits(token.limits)
    return f"Links a computer. {rights.replace('no source', 'that one')}" if token.computer else rights


def describe_access(access: Access) -> str:
    """Say what a token can do now, which its account's rights and the sources' settings narrow too."""
    is_open_ended = access.limits.sources is None and access.account.is_owner and not access.lacks_sources
    parts = [f"Reads {'all sources' if is_open_ended else ', '.join(access.readable) or 'no source'}"]
    if writable := access.writable if access.limits.review else access.open_to_new_files:
        parts.append(f"Writes to {', '.join(writable)}")
    if access.limits.review and access.may_write:
        parts.append("Reviews")
    return ". ".join(["Links a computer", *parts] if access.token and access.token.computer else parts)


def with_code(message: object) -> Markup:
    """Show as code what a message has between backticks, as it is also written for a terminal."""
    return Markup(re.sub(r"`([^`\n]+)`", r"<code>\1</code>", str(escape(message))))


def marked(text: str, spans: Iterable[tuple[int, int]]) -> Markup:
    parts: list[str] = []
    done = 0
    for start, end in spans:
        parts += (text[done:start], Markup("<mark>{}</mark>").format(text[start:end]))
        done = end
    return Markup().join([*parts, text[done:]])
