"""Parses a spreadsheet's format code, such as `#,##0.00;[Red](#,##0.00)`, into its sections."""

import operator
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import NamedTuple

_TOKEN = re.compile(
    r"""  "(?P<quoted>[^"]*)"? | \\(?P<escaped>.) | (?P<padding>[_*].)
        | (?P<date>\[(?:h+|m+|s+)\] | am/pm | a/p | y+ | m+ | d+ | h+ | s+ | a{3,4} | n{2,4}
                  | g+(?!eneral) | e+(?![+-]))
        | \[(?P<bracket>[^\]]*)\] | (?P<general>general|@) | (?P<exponent>e[+-])
        | (?P<digit>[0\#?]) | (?P<sign>[.,%/;]) | (?P<other>.)""",
    re.IGNORECASE | re.VERBOSE | re.DOTALL,
)
_CONDITION = re.compile(r"(<=|>=|<>|<|>|=)\s*(-?\d+(?:\.\d+)?)")
_COMPARISONS = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "=": operator.eq,
    "<>": operator.ne,
}


class Token(NamedTuple):
    # `literal`, `date`, `general`, `exponent`, `digit`, or one of the signs `.,%/` itself.
    kind: str
    text: str


@dataclass(eq=False)
class Section:
    tokens: list[Token] = field(default_factory=list)
    condition: Callable[[float], bool] | None = None
    # As Windows numbers it in hexadecimal, or as a tag such as `de-DE`.
    language: str = ""

    @cached_property
    def kinds(self) -> set[str]:
        return {token.kind for token in self.tokens}


@lru_cache(maxsize=1024)
def parse(code: str) -> list[Section]:
    sections = [Section()]
    for match in _TOKEN.finditer(code[:255]):
        section, kind = sections[-1], str(match.lastgroup)
        text = match[kind]
        if kind == "bracket":
            _read_bracket(section, text)
        elif kind == "sign" and text == ";":
            sections.append(Section())
        elif kind == "sign":
            section.tokens.append(Token(text, text))
        elif kind in ("quoted", "escaped", "other"):
            section.tokens.append(Token("literal", text))
        elif kind != "padding":
            section.tokens.append(Token(kind, text))
    return sections


def _read_bracket(section: Section, text: str) -> None:
    """Take a condition, or a currency with its language. A colour is left out."""
    if condition := _CONDITION.fullmatch(text):
        section.condition = lambda number: _COMPARISONS[condition[1]](number, float(condition[2]))
    elif text.startswith("$"):
        currency, _, section.language = text[1:].partition("-")
        section.tokens.append(Token("literal", currency))
