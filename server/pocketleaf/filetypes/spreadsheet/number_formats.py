"""Writes a cell's value as its format code says, with a point for decimals and commas for thousands."""

import math
from decimal import ROUND_HALF_UP, Context, Decimal
from fractions import Fraction
from functools import lru_cache
from itertools import takewhile

from pocketleaf.filetypes.spreadsheet.date_formats import format_date
from pocketleaf.filetypes.spreadsheet.format_codes import Section, Token, parse

_ROUNDING = Context(prec=1000, rounding=ROUND_HALF_UP)


def formatted(value: float | str, code: str) -> str:
    if not code:
        return value if isinstance(value, str) else _general(value)
    sections = parse(code)
    is_for_text = len(sections) == 4 or Token("general", "@") in sections[-1].tokens
    if isinstance(value, str):
        return _filled(sections[-1].tokens, value) if is_for_text else value
    section, shows_sign = _choose(sections[:-1] if is_for_text else sections, value)
    if not section or not math.isfinite(value):
        return _general(value)
    if "date" in section.kinds and "general" not in section.kinds:
        return format_date(value, section) or _general(value)
    text = _number(section, abs(value))
    # What is rounded to zero has no sign.
    is_negative = value < 0 and shows_sign and ("digit" not in section.kinds or text != _number(section, 0))
    return " ".join((f"-{text.lstrip()}" if is_negative and text else text).split())


def _general(number: float) -> str:
    text = f"{number:.15G}"  # A spreadsheet's own precision: 0.1 + 0.2 is 0.3, and 3.0 is 3.
    return f"{Decimal(text):f}" if 1e-9 <= abs(number) < 1e-4 else text


def _filled(tokens: list[Token], text: str) -> str:
    return "".join(text if token.kind == "general" else token.text for token in tokens)


def _choose(sections: list[Section], number: float) -> tuple[Section | None, bool]:
    """Return the section for a number, and whether a minus has to be put before what that gives."""
    if any(section.condition for section in sections):
        for at, section in enumerate(sections):
            if section.condition and section.condition(number):
                return section, section.condition(0) or section.condition(1e300)
            if not section.condition and (at == len(sections) - 1 or (number < 0 if at else number > 0)):
                return section, at != 1 or at == len(sections) - 1
        return None, True
    at = 1 if number < 0 and len(sections) > 1 else 2 if number == 0 and len(sections) > 2 else 0
    return (sections[at] if sections else None), at == 0


def _number(section: Section, number: float) -> str:
    if "general" in section.kinds or "digit" not in section.kinds:
        return _filled(section.tokens, _general(number))
    tokens, scale, is_grouped = _without_commas(section)
    amount, kinds = Decimal(_general(number)).scaleb(scale), [token.kind for token in tokens]
    if "exponent" in kinds:
        return _scientific(tokens, kinds.index("exponent"), amount)
    if (
        "/" in kinds
        and (bar := kinds.index("/"))
        and kinds[bar - 1] == "digit"
        and _denominator(tokens[bar + 1 :])
    ):
        return _fraction(tokens, bar, Fraction(amount), is_grouped)
    return _decimal(tokens, amount, is_grouped)


@lru_cache(maxsize=1024)
def _without_commas(section: Section) -> tuple[list[Token], int, bool]:
    """Return the tokens, the power of ten to multiply by, and whether thousands are grouped."""
    tokens: list[Token] = []
    scale, is_grouped = 2 * section.tokens.count(Token("%", "%")), False
    for at, token in enumerate(section.tokens):
        # A comma between digits groups them, and one after them divides by a thousand.
        if token.kind != "," or not tokens or tokens[-1].kind not in ("digit", "."):
            tokens.append(token)
        elif next((each.kind for each in section.tokens[at:] if each.kind != ","), "") == "digit":
            is_grouped = True
        else:
            scale -= 3
    return tokens, scale, is_grouped


def _decimal(tokens: list[Token], amount: Decimal, is_grouped: bool = False) -> str:
    before, after = _at_point(tokens)
    places = [token.text for token in after if token.kind == "digit"]
    whole, _, decimals = f"{_rounded(amount, len(places)):f}".partition(".")
    needed = len("".join(places).rstrip("#?"))
    digits = iter(decimals.rstrip("0").ljust(needed, "0"))
    return _whole(before, whole, is_grouped) + "".join(
        next(digits, "") if kind == "digit" else text for kind, text in after
    )


def _at_point(tokens: list[Token]) -> tuple[list[Token], list[Token]]:
    before = list(takewhile(lambda token: token.kind != ".", tokens))
    return before, tokens[len(before) :]


def _rounded(amount: Decimal, places: int) -> Decimal:
    return amount.quantize(Decimal(1).scaleb(-places), context=_ROUNDING)


def _whole(tokens: list[Token], whole: str, is_grouped: bool = False) -> str:
    """Put a whole number's digits into their places from the right. The first takes all that is left."""
    places = "".join(token.text for token in tokens if token.kind == "digit")
    digits = list(whole.lstrip("0").rjust(len(places.lstrip("#?")), "0"))
    for at in range(len(digits) - 4, -1, -3) if is_grouped else ():
        digits[at] += ","
    extra = len(digits) - len(places)
    shares = iter(
        ["".join(digits[: extra + 1]), *digits[extra + 1 :]] if extra > 0 else [""] * -extra + digits
    )
    # Without a place, as in `.00`, they stand just before the point.
    return "".join(next(shares) if kind == "digit" else text for kind, text in tokens) + "".join(shares)


def _scientific(tokens: list[Token], at: int, amount: Decimal) -> str:
    before, after = (sum(token.kind == "digit" for token in side) for side in _at_point(tokens[:at]))
    step = max(before, 1)
    exponent = amount.adjusted() // step * step if amount else 0
    if _rounded(amount.scaleb(-exponent), after) >= 10**step:
        exponent += step
    letter, plus = tuple(tokens[at].text)
    sign = "-" if exponent < 0 else plus.strip("-")
    return (
        _decimal(tokens[:at], amount.scaleb(-exponent))
        + letter
        + sign
        + _whole(tokens[at + 1 :], str(abs(exponent)))
    )


def _denominator(tokens: list[Token]) -> str:
    return "".join(
        token.text for token in takewhile(lambda each: each.kind == "digit" or each.text.isdecimal(), tokens)
    )


def _fraction(tokens: list[Token], bar: int, amount: Fraction, is_grouped: bool) -> str:
    above = len(list(takewhile(lambda token: token.kind == "digit", reversed(tokens[:bar]))))
    before, below = tokens[: bar - above], _denominator(tokens[bar + 1 :])
    rest = "".join(token.text for token in tokens[bar + 1 :])[len(below) :]
    if below.isdecimal() and int(below):
        denominator = int(below)
    else:
        denominator = amount.limit_denominator(10 ** len(below) - 1).denominator
    numerator = math.floor(amount * denominator + Fraction(1, 2))
    if not any(token.kind == "digit" for token in before):
        return f"{_filled(before, '')}{numerator}/{denominator}{rest}"
    whole, numerator = divmod(numerator, denominator)
    start = _whole(before, str(whole), is_grouped)
    return f"{start}{numerator}/{denominator}{rest}" if numerator else f"{start.rstrip() or 0}{rest}"
