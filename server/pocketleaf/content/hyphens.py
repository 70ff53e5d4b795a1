"""A hyphen at the end of a line breaks a word or belongs to it, and a page does not say which."""

import re

# PDFium puts this in the place of such a hyphen and the line's end.
BREAK = "\ufffe"

_BROKEN = re.compile(rf"(?<!\w)(\w++){BREAK}(?=(\w+))")
# English writes a hyphen after these.
_PREFIXES = frozenset(("well", "self", "half", "non", "cross", "quasi"))
# German leaves out the end that two words share: "Ein- und Ausgang".
_CONJUNCTIONS = frozenset(("und", "oder", "bzw", "sowie"))


def rejoin(text: str) -> str:
    """Return the text with each broken word in its likelier spelling."""
    return _rejoin(text)[0]


def with_both_spellings(text: str) -> str:
    """Return the text for search: as `rejoin` gives it, and then each broken word's other spelling."""
    joined, others = _rejoin(text)
    return f"{joined.rstrip()}\n\n{' '.join(dict.fromkeys(others))}" if others else joined


def readings(text: str) -> list[str]:
    """Return the text with all breaks as hyphens and as soft hyphens, which search reads past."""
    return [text.replace(BREAK, hyphen) for hyphen in "-\u00ad"] if BREAK in text else [text]


def _rejoin(text: str) -> tuple[str, list[str]]:
    others: list[str] = []
    lowered = text.lower() if BREAK in text else ""

    def spell(broken: re.Match[str]) -> str:
        first, second = broken.groups()
        whole, compound = first + second, f"{first}-{second}"
        is_compound = whole.lower() not in lowered and (
            compound.lower() in lowered
            or first.lower() in _PREFIXES
            or len(first) == 1
            or not (first[-1] + second[0]).isalpha()
            or first[-1].isupper() != second[0].isupper()
        )
        others.append(whole if is_compound else compound)
        if second in _CONJUNCTIONS and whole.lower() not in lowered:
            return f"{first}- "
        return f"{first}-" if is_compound else first

    return _BROKEN.sub(spell, text).replace(BREAK, "-"), others
