"""What was said, as HTML."""

import re

from markupsafe import Markup

from pocketleaf.content.note import without_code_blocks
from pocketleaf.rendering.prose import Prose

_TAG_OR_CODE = re.compile(r"`[^`\n]*`|(?<!\\)<(?=[A-Za-z/!?])")


def spoken(prose: Prose, text: str, *, by_person: bool) -> Markup:
    """People type plain text; agents answer in Markdown."""
    return prose.marker.text(text) if by_person else prose.markdown(literal(text))


def literal(markdown: str) -> str:
    """Here a tag is something that is talked about, as in `List<Bed>`, so it stays text."""
    pieces, position = [], 0
    for match in _TAG_OR_CODE.finditer(without_code_blocks(markdown)):
        if match[0] == "<":
            pieces += [markdown[position : match.start()], "\\"]
            position = match.start()
    return "".join(pieces) + markdown[position:]
