"""This module words sizes, counts, devices and a token's limits, and highlights matches."""

from collections.abc import Iterable

from markupsafe import Markup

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


def marked(text: str, spans: Iterable[tuple[int, int]]) -> Markup:
    parts: list[str] = []
    done = 0
    for start, end in spans:
        parts += (text[done:start], Markup("<mark>{}</mark>").format(text[start:end]))
        done = end
    return Markup().join([*parts, text[done:]])
