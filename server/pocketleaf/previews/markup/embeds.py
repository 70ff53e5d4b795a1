"""The part of a note that `![[note#heading]]` or `![[note#^block]]` stands for."""

import re

from pocketleaf.previews.markup.sanitise import slug

_FENCE_OR_HEADING = re.compile(r"^(```|~~~)(?s:.*?)(?:^\1|\Z)|^(#{1,6}) +(.*)", re.MULTILINE)


def excerpt(markdown: str, fragment: str) -> str | None:
    if not fragment:
        return markdown
    if fragment.startswith("^"):
        blocks = re.split(r"\n\n|\n(?=[-*#]+ )", markdown)
        return next((block for block in blocks if block.rstrip().endswith(fragment)), None)
    start, level = None, 0
    for heading in _FENCE_OR_HEADING.finditer(markdown):
        if not heading[2]:
            continue
        if start is not None and len(heading[2]) <= level:
            return markdown[start : heading.start()]
        if start is None and slug(heading[3]) == slug(fragment):
            start, level = heading.start(), len(heading[2])
    return None if start is None else markdown[start:]
