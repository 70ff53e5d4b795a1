"""Renders terminal output in the app's colours, which are readable in light and dark."""

import colorsys
import re
from collections.abc import Iterator

from pocketleaf.rendering.highlight import styled_lines

_ESCAPE = re.compile(r"\x1b(?:\[([\d;:]{0,60})m|\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)?|\(?.?)")
_LEVEL = re.compile(r"\b(?:(ERROR|FATAL|CRITICAL|FAILED|PANIC)|WARN(?:ING)?)\b")
_BASIC = ("c-soft", "c-red", "c-green", "c-amber", "c-blue", "c-purple", "c-teal", "")
_BY_HUE = ("c-red", "c-amber", "c-green", "c-teal", "c-blue", "c-purple")


def ansi_lines(text: str) -> list[str]:
    """Return the HTML of each line. A log without colours gets them on its errors and warnings."""
    if "\x1b" not in text:
        text = _LEVEL.sub(lambda level: f"\x1b[1;{31 if level[1] else 33}m{level[0]}\x1b[m", text)
    return styled_lines(_pieces(text))


def _pieces(text: str) -> Iterator[tuple[str, str]]:
    colour = weight = ""
    for index, piece in enumerate(_ESCAPE.split(text)):
        if index % 2 == 0:
            yield f"{colour} {weight}".strip(), piece
        elif piece is not None:
            codes = (int(code or 0) for code in re.split(r";|:+", piece))
            for code in codes:
                if code in (0, 39):
                    colour = ""
                if code in (0, 1, 22):
                    weight = "c-bold" if code == 1 else ""
                elif code // 10 in (3, 9) and code % 10 < 8:
                    colour = _BASIC[code % 10]
                elif code in (38, 48):
                    extended = _extended(codes)
                    colour = extended if code == 38 else colour


def _extended(codes: Iterator[int]) -> str:
    """Return the class of the colour nearest to one of the 256, or to a red, green and blue."""
    if next(codes, 0) == 2:
        red, green, blue = (next(codes, 0) for _ in range(3))
    elif (number := next(codes, 7)) < 16:
        return _BASIC[number % 8]
    elif number >= 232:
        return "c-soft"
    else:
        red, green, blue = (number - 16) // 36, (number - 16) // 6 % 6, (number - 16) % 6
    hue, saturation, _ = colorsys.rgb_to_hsv(red, green, blue)
    return _BY_HUE[round(hue * 6) % 6] if saturation > 0.2 else ""
