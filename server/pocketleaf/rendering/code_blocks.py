"""Renders code blocks, diagrams and maths."""

import re
from functools import cache
from html import escape, unescape

import nh3

from pocketleaf.rendering.highlight import highlight_lines, lexer_for_language

MAX_FORMULA_LENGTH = 5000

_MATHML = (
    "math menclose merror mfrac mi mmultiscripts mn mo mover mpadded mphantom mprescripts mroot mrow ms "
    "mspace msqrt mstyle msub msubsup msup mtable mtd mtext mtr munder munderover"
)
_MATHML_ATTRIBUTES = (
    "accent columnalign display displaystyle fence form largeop linethickness lspace mathvariant maxsize "
    "minsize movablelimits rspace scriptlevel separator stretchy width"
)


def plain_text(html: str) -> str:
    return unescape(re.sub(r"<[^>]*>", "", html.replace("<br>", "\n")))


def code_block(code: str, language: str) -> str:
    if language == "math":
        return formula(code, display=True)
    lexer = lexer_for_language(language.lower())
    html = "\n".join(highlight_lines(code.removesuffix("\n"), lexer))
    needs = ' data-diagram data-needs="previews/diagram.js"' if language == "mermaid" else ""
    button = '<button type="button" class="copy-code" aria-label="Copy the code"></button>'
    return f'<div class="code-block"{needs}><pre tabindex="0"><code>{html}</code></pre>{button}</div>'


def formula(tex: str, *, display: bool) -> str:
    """Return MathML, which needs no script or font. What can't be converted stays as written."""
    from latex2mathml.converter import convert

    html = f"<code>{escape(tex)}</code>"
    # Macros can explode.
    if len(tex) <= MAX_FORMULA_LENGTH and "\\def" not in tex and "newcommand" not in tex:
        try:
            html = _cleaner().clean(convert(tex, display="block" if display else "inline"))
        except Exception:  # noqa: BLE001 (its errors share no base class)
            html = f'<code title="This formula could not be read">{escape(tex)}</code>'
    return f'<span class="formula" tabindex="0">{html}</span>' if display else html


@cache
def _cleaner() -> nh3.Cleaner:
    return nh3.Cleaner(tags=set(_MATHML.split()), attributes={"*": set(_MATHML_ATTRIBUTES.split())})
