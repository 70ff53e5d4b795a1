"""This module turns a Rust regular expression into a Python one that matches at least the same ASCII texts.

Whatever it is unsure of, it lets through.
"""

import re
from collections.abc import Iterable
from functools import cache
from importlib import import_module
from typing import Any

# For each lower-case word, the patterns that are worth trying on a text that holds it.
Patterns = dict[str, list[str]]

_PIECE = re.compile(r"\[\^?\]?(?:\\.|[^\]\\])*\]|\\.|\(\?i\)|.", re.DOTALL)
# Kingfisher confirms a match in a part of the text, so its end can be anywhere.
_IN_PYTHON = {"(?i)": "", "$": "(?:)", r"\z": "(?:)"}
# Python reads these otherwise: operations on sets, and the two edges of a word.
_FOREIGN = re.compile(r"\[(?:\\.|[^\\])*?(?:\[|&&|--|~~)|\\[<>]")


def any_matches(patterns: Patterns, text: str) -> bool:
    lower = text.lower()
    worth_trying = {each for word in patterns if word in lower for each in patterns[word]}
    return any(_compiled(each).search(text) for each in worth_trying)


def loosen_all(patterns: Iterable[str]) -> Patterns:
    by_word: Patterns = {}
    for words, loose in map(_loosen, patterns):
        for word in sorted(words):
            by_word.setdefault(word, []).append(loose)
    return by_word


def _loosen(pattern: str) -> tuple[set[str], str]:
    """Return words of which every match holds one, and the Python pattern."""
    pieces = _PIECE.findall(pattern.replace("[:alnum:]", "a-zA-Z0-9"))
    loose = "".join(_IN_PYTHON.get(piece, piece) for piece in pieces)
    if r"\b{" in pattern or any(map(_FOREIGN.match, pieces)):
        return {""}, ""
    try:
        parsed = import_module("re._parser").parse(loose)
    except (ImportError, re.error):
        return {""}, ""
    needed = _needed_words(parsed)
    # Python can ignore case only from the start, which would narrow a `[^a-z]` before the flag.
    if "[^" in pattern.rpartition("(?i)")[0] or _has_nested_repeat(parsed):
        choices = ("|".join(map(re.escape, sorted(words))) for words in needed)
        return _longest(needed), r"(?is)\A" + "".join(f"(?=.*(?:{each}))" for each in choices)
    return _longest(needed), f"(?i){loose}" if "(?i)" in pieces else loose


def _needed_words(parsed: Any) -> list[set[str]]:
    """Return sets of words. Every match holds a word of each."""
    needed, words = [], [""]
    for operation, value in parsed:
        if operation.name == "LITERAL":
            words[-1] += chr(value).lower()
            continue
        words.append("")
        if operation.name == "SUBPATTERN":
            needed += _needed_words(value[-1])
        elif operation.name == "BRANCH":
            needed.append(set().union(*(_longest(_needed_words(each)) for each in value[-1])))
    return [each for each in (*needed, *({word} for word in words)) if "" not in each]


def _longest(needed: list[set[str]]) -> set[str]:
    return max(needed, key=lambda words: min(map(len, words)), default={""})


def _has_nested_repeat(parsed: Any, *, is_repeated: bool = False) -> bool:
    """Tell whether one repeat holds another, over which Python's engine can take exponential time."""
    for operation, value in parsed:
        repeats = operation.name.endswith("_REPEAT") and value[1] > 1
        # To Rust, `a++` is such a repeat.
        if operation.name == "POSSESSIVE_REPEAT" or (repeats and is_repeated and value[0] < value[1]):
            return True
        if operation.name.endswith(("_REPEAT", "SUBPATTERN", "BRANCH")):
            parts = value[-1] if operation.name == "BRANCH" else [value[-1]]
            if any(_has_nested_repeat(part, is_repeated=is_repeated or repeats) for part in parts):
                return True
    return False


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.ASCII)
