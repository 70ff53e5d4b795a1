"""Turns what Tesseract sees in a picture into a page's words, without those that it made up."""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from pocketleaf.content.hyphens import BREAK
from pocketleaf.content.page_words import Box, PageWords
from pocketleaf.filetypes.scans import Prepared
from pocketleaf.ocr import tesseract
from pocketleaf.ocr.tesseract import Word

# Tesseract's confidence runs to 100. It finds letters in leaves and bricks too, but is seldom sure of them.
SURE, POSSIBLE = 80, 30
# A picture has text if it has so many letters in words that are sure.
MIN_SURE_LETTERS = 5
# With fewer words, it may be a poster or a sign, whose letters are too large for the first look.
FEW_WORDS = 40

# Chinese, Japanese and Thai, which Tesseract parts into words although they are written without spaces.
_UNSPACED = re.compile("[\u0e01-\u0e5b\u3001-\u30ff\u3400-\u9fff]")

_Line = list[tuple[str, Box]]


def recognise(pictures: Sequence[Prepared], languages: str) -> PageWords:
    """Read a page. Each further picture of it adds only lines at places where none were found."""
    lines: list[_Line] = []
    for picture, angle in pictures:
        taken = [box for line in lines for _, box in line]
        if len(taken) < FEW_WORDS:
            size, words = tesseract.read(picture, languages)
            found = (
                [(word.text, _on_page(word, size, angle)) for word in line] for line in _likely_lines(words)
            )
            lines += [
                line for line in found if not any(_overlap(box, other) for _, box in line for other in taken)
            ]
    boxes = tuple(box for line in lines for _, box in line)
    return PageWords(tuple(_with_spaces(lines)), boxes)


def _likely_lines(words: list[Word]) -> list[list[Word]]:
    lines = [
        [word for word in line if word.confidence >= POSSIBLE or _letters(word) > 3]
        for _, line in groupby(words, lambda word: word.line)
    ]
    lines = [line for line in lines if any(map(_is_sure, line)) or _is_sure_as_a_whole(line)]
    sure = sum(_letters(word) for line in lines for word in line if _is_sure(word))
    return lines if sure >= MIN_SURE_LETTERS else []


def _letters(word: Word) -> int:
    return sum(3 if _UNSPACED.match(each) else each.isalnum() for each in word.text)


def _is_sure(word: Word) -> bool:
    return word.confidence >= SURE and _letters(word) >= 3


def _is_sure_as_a_whole(line: list[Word]) -> bool:
    """Tell whether a line is likely without a sure word, as a rare name or a row of short numbers is."""
    letters = sum(map(_letters, line))
    return letters >= 4 and sum(word.confidence * _letters(word) for word in line) >= 60 * letters


def _with_spaces(lines: list[_Line]) -> Iterator[str]:
    for line, following in zip(lines, [*lines[1:], [("", (0, 0, 0, 0))]], strict=False):
        *words, last = (text for text, _ in line)
        for word, after in zip(words, [*words[1:], last], strict=False):
            yield word if _UNSPACED.match(word[-1]) and _UNSPACED.match(after) else f"{word} "
        is_broken = last.endswith("-") and last[-2:-1].isalpha() and following[0][0][:1].isalpha()
        yield last[:-1] + BREAK if is_broken else f"{last}\n"


def _on_page(word: Word, size: tuple[int, int], angle: float) -> Box:
    """Return a word's box, with a margin, on the page as it was before its lines were levelled."""
    (left, top, right, bottom), (width, height) = word.pixels, size
    margin = min(bottom - top, right - left) / 5
    cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
    corners = [
        (x - width / 2, y - height / 2)
        for x in (left - margin, right + margin)
        for y in (top - margin, bottom + margin)
    ]
    xs = [min(max(500 + 1000 * (x * cos - y * sin) / width, 0), 1000) for x, y in corners]
    ys = [min(max(500 + 1000 * (x * sin + y * cos) / height, 0), 1000) for x, y in corners]
    return int(min(xs)), int(min(ys)), math.ceil(max(xs)), math.ceil(max(ys))


def _overlap(one: Box, other: Box) -> bool:
    return one[0] < other[2] and other[0] < one[2] and one[1] < other[3] and other[1] < one[3]
