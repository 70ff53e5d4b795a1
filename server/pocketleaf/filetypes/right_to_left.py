"""Puts the letters of a PDF's Arabic or Hebrew into the order in which they are read.

Programs write such letters in any order, and PDFium guesses. Only their places on the page are certain.
"""

import re
import unicodedata
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

RIGHT_TO_LEFT = re.compile("[\u05d0-\u05f4\u0620-\u064a\u066e-\u06d5\u0710-\u08c9\ufb1d-\ufdfb\ufe70-\ufefc]")

# As shares of the font's size.
_WORD_GAP, _LINE_STEP = 0.15, 0.6
# In a line's classes of letters: a run of Latin words, or a number with its separators and units.
_LEFT_TO_RIGHT_RUN = re.compile(r"L(?:[^R]*[LN])?|T*N(?:[SN]*N)?T*")
_CLASSES = {"R": "R", "AL": "R", "L": "L", "EN": "N", "AN": "N", "CS": "S", "ES": "S", "ET": "T"}
_LAM, _ALEFS = "\u0644", "\u0622\u0623\u0625\u0627"
_BRACKETS = {bracket: pair for pair in ("()", "[]", "{}") for bracket in pair}


class Letter(NamedTuple):
    """A Letter's place is measured along its line, and `baseline` across it."""

    text: str
    # Its number among the page's characters.
    number: int
    left: float
    right: float
    origin: float
    baseline: float
    size: float


def in_reading_order(letters: list[Letter]) -> Iterator[Letter]:
    """Yield the letters with spaces and line ends. Lines stay in the order in which they were written."""
    lines = list(_lines(letters))
    page_leans_right = _is_mostly_right_to_left(letters)
    for line in lines:
        if any(RIGHT_TO_LEFT.match(letter.text) for letter in line):
            line = _reordered(line, page_leans_right)
        yield from line
        yield line[-1]._replace(text="\n")


def _lines(letters: list[Letter]) -> Iterator[list[Letter]]:
    line: list[Letter] = []
    for letter in letters:
        if letter.text.isspace() or unicodedata.combining(letter.text):
            line += [letter._replace(text=" ") if letter.text.isspace() else letter] if line else []
            continue
        if line and abs(letter.baseline - line[0].baseline) > _LINE_STEP * max(letter.size, line[0].size):
            # A vowel sign may be written before its letter.
            signs = []
            while unicodedata.combining(line[-1].text) and _is_nearer(line[-1], letter, line[0]):
                signs.append(line.pop())
            yield line
            line = [letter, *signs]
        else:
            line.append(letter)
    if line:
        yield line


def _is_nearer(sign: Letter, one: Letter, other: Letter) -> bool:
    return abs(sign.baseline - one.baseline) < abs(sign.baseline - other.baseline)


def _is_mostly_right_to_left(letters: list[Letter]) -> bool:
    classes = [_class_of(letter) for letter in letters]
    return classes.count("R") >= classes.count("L")


def _class_of(letter: Letter) -> str:
    return _CLASSES.get(unicodedata.bidirectional(letter.text[0]), " ")


def _reordered(line: list[Letter], page_leans_right: bool) -> list[Letter]:
    seen = _from_left_to_right(line)
    classes = "".join(map(_class_of, seen))
    ends = re.sub("[^LR]", "", classes)
    if ends[:1] == ends[-1:] == "L" and not _is_mostly_right_to_left(line):
        starts_right = False
    else:
        starts_right = ends[:1] == ends[-1:] or page_leans_right
    if starts_right:
        return _with_brackets_facing(_turn_round(seen, classes))
    for run in re.finditer("R(?:[^L]*R)?", classes):
        seen[run.start() : run.end()] = _turn_round(seen[run.start() : run.end()], run[0])
    return seen


def _turn_round(seen: list[Letter], classes: str) -> list[Letter]:
    """Reverse letters that are read from the right, but for the Latin words and the numbers among them."""
    for run in _LEFT_TO_RIGHT_RUN.finditer(classes):
        seen[run.start() : run.end()] = reversed(seen[run.start() : run.end()])
    return seen[::-1]


def _from_left_to_right(line: list[Letter]) -> list[Letter]:
    """Return a line as it looks: a ligature is one letter, with its vowel signs, and a gap is a space."""
    drawn = [letter for letter in line if not letter.text.isspace()]
    bases = (letter for letter in drawn if not unicodedata.combining(letter.text))
    glyphs = [_ligature(list(same)) for _, same in groupby(bases, lambda each: (each.left, each.right))]
    glyphs.sort(key=lambda glyph: glyph.left + glyph.right)
    for sign in (letter for letter in drawn if unicodedata.combining(letter.text)):
        at = min(range(len(glyphs)), key=lambda at: _distance(sign, glyphs[at]))
        glyphs[at] = glyphs[at]._replace(text=glyphs[at].text + sign.text)
    seen: list[Letter] = []
    for glyph in glyphs:
        if seen and min(glyph.left, glyph.origin) - seen[-1].right > _WORD_GAP * glyph.size:
            seen.append(glyph._replace(text=" "))
        seen.append(glyph)
    return seen


def _distance(sign: Letter, glyph: Letter) -> tuple[bool, float]:
    return sign.origin != glyph.origin, abs(sign.left + sign.right - glyph.left - glyph.right)


def _ligature(letters: list[Letter]) -> Letter:
    """PDFium reverses the letters of a ligature, except of those that Unicode has a character for."""
    text = "".join(letter.text for letter in letters)
    if RIGHT_TO_LEFT.match(text):
        is_in_order = (text[0] == _LAM and text[-1] in _ALEFS) or text == "\u0627\u0644\u0644\u0647"
        text = unicodedata.normalize("NFKC", text if is_in_order else text[::-1]).strip() or text
    return letters[0]._replace(text=text)


def _with_brackets_facing(line: list[Letter]) -> list[Letter]:
    """Some programs name a bracket by its shape and some by its role, so each pair is told by its order."""
    is_open = dict.fromkeys(_BRACKETS.values(), False)
    for at, letter in enumerate(line):
        if pair := _BRACKETS.get(letter.text):
            ends_word = (
                at > 0 and line[at - 1].text != " " and (at + 1 == len(line) or line[at + 1].text in " .,،")
            )
            closes = is_open[pair] or ends_word
            line[at], is_open[pair] = letter._replace(text=pair[closes]), not closes
    return line
