"""Finds the statements whose words a page leaves out, whichever piece of Markdown or HTML hid them."""

import re
from collections.abc import Iterable
from html import unescape
from urllib.parse import unquote

from markupsafe import Markup

from pocketleaf.content.html_tags import ALLOWED_TAGS
from pocketleaf.content.revisions.statements import Statement

# A diagram's source gives way to its picture.
_NOT_VISIBLE = re.compile(
    r'<div class="code-block" data-diagram.*?</pre>|<(rp|mphantom)\b.*?</\1>|<[^>]*>', re.DOTALL
)
# A checkbox, a quoted list's number, a fence's language and a callout's kind are shown, but not in letters.
_OPENING_MARK = re.compile(
    r"\A\[[xX]\]|\A\s*[`~]{3,}[a-z+#]{0,12}$|^[> ]+(?:\d+[.)] |\[![a-zA-Z]{1,9}\])", re.MULTILINE
)
_BARE_TAG = re.compile(rf"</?(?:{'|'.join(sorted(ALLOWED_TAGS))}) ?/?>")
# Its label is its target, which is then shown once.
_LINK_TO_LABEL = re.compile(r"(\[[@`]?([^\[\]`]+)`?\])\(\2\)")
_NOT_A_LETTER = re.compile(r"[\W_]+")


def unshown_statements(statements: Iterable[Statement], html: str) -> Markup:
    """Return a section that quotes, as typed, the statements that `html` does not show in full, if any."""
    shown, position, missing = _letters(unescape(_NOT_VISIBLE.sub("", html))), 0, []
    for statement in statements:
        letters = _letters_to_show(statement)
        if (found := shown.find(letters, position)) >= 0:
            position = found
        elif letters not in shown:
            missing.append(statement.text)
    if not missing:
        return Markup()
    section = (
        '<section class="as-typed"><b>Agents also read this, as typed</b><p class="plain">{}</p></section>'
    )
    return Markup(section).format("\n".join(missing))


def _letters_to_show(statement: Statement) -> str:
    if statement.is_field:
        return _letters(statement.value) or _letters(statement.name)
    return _letters(_LINK_TO_LABEL.sub(r"\1", _OPENING_MARK.sub("", statement.words)))


def _letters(text: str) -> str:
    return _NOT_A_LETTER.sub("", _BARE_TAG.sub("", unquote(unescape(text)))).casefold()
