"""The copy of Kingfisher's patterns lets through all that the rules find, and spares loading them."""

import os
import random
import re
import subprocess
import sys
from functools import cache
from importlib import import_module
from pathlib import Path

import pytest

from pocketleaf.content import loose_patterns, token_rules
from pocketleaf.content.secrets import MASK
from tests.support.server import needs_a_program

COMMIT = "commit 9f8e7d6c5b4a39281706f5e49f8e7d6c5b4a3928"
TOKEN = "shpat_" + "3f9a1c7e5b2d8046" * 2
ASCII = [chr(code) for code in range(1, 128)]
parser, compiler = import_module("re._parser"), import_module("re._compiler")


@cache
def characters(operation, value):
    pattern = compiler.compile(parser.SubPattern(parser.State(), [(operation, value)]), re.ASCII)
    return list(filter(pattern.match, ASCII))


def example(parsed, chance):
    """A text that the parsed pattern matches, unless an anchor is in the way."""
    text = ""
    for operation, value in parsed:
        if operation.name == "SUBPATTERN":
            text += example(value[-1], chance)
        elif operation.name == "BRANCH":
            text += example(chance.choice(value[-1]), chance)
        elif operation.name.endswith("REPEAT"):
            times = min(value[1], value[0] + chance.choice((0, 1, 20)))
            text += "".join(example(value[-1], chance) for _ in range(times))
        elif operation.name != "AT":
            text += chance.choice(characters(operation, tuple(value) if operation.name == "IN" else value))
    return text


def variants(text, chance):
    at, other = chance.randrange(len(text)), chance.choice(ASCII)
    yield from (text, text.swapcase(), text[:at] + text[at:].swapcase(), text[:at] + other + text[at + 1 :])
    yield from (other + text, text + other, f"a {text}\nb", text[:-1] + "aB3" * 9, "aB3" * 9 + text)


def test_the_copy_matches_whatever_a_rule_finds():
    scanner, chance, tried = token_rules.load_rules(), random.Random(1), set()
    shown = [rule["id"] for rule in scanner.rules.metadata() if rule["visible"]]
    for rule in shown:
        pattern = scanner.rules.detail(rule)["detection_regex"]
        copy = loose_patterns.loosen_all([pattern])
        parsed = parser.parse(pattern.replace("(?i)", "").replace(r"\z", "$").replace("[:alnum:]", "a-z0-9"))
        for text in (each for _ in range(3) for each in variants(example(parsed, chance), chance)):
            if any(finding.rule_id == rule for finding in scanner.scan(text)):
                tried.add(rule)
                assert loose_patterns.any_matches(copy, text), (rule, text)

    # The others need a second secret nearby, or a checksum.
    assert len(tried) > 0.8 * len(shown)


@pytest.mark.parametrize(
    ("pattern", "text"),
    [
        (r"k[[:digit:]]", "k7"),
        (r"k[a[0-9]]", "k7"),
        (r"k[a-z&&[^b]]", "kc"),
        (r"\<key\>", "a key"),
        (r"\b{start}key", "a key"),
        (r"k\pL", "kb"),
        (r"ka++a", "kaa"),
        (r"[^a-z]k(?i)ey", "AkEY"),
        (r"k(?i)ey|word", "WORD"),
        (r"(?:key)?word", "word"),
        (r"(?:key|)\d", "7"),
    ],
)
def test_a_pattern_that_python_reads_otherwise_still_matches(pattern, text):
    assert loose_patterns.any_matches(loose_patterns.loosen_all([pattern]), text)


def test_a_repeat_in_a_repeat_is_not_run():
    assert loose_patterns.any_matches(loose_patterns.loosen_all([r"key(?:a+)+\d"]), "key" + "a" * 80)


def mask_in_a_new_process(text):
    """The masked text, and whether the rules were loaded."""
    needs_a_program()
    code = (
        "import sys, pocketleaf.content.secrets as s; print(s.mask(input()), 'kingfisher_sdk' in sys.modules)"
    )
    masked, _, loaded = subprocess.check_output(
        [sys.executable, "-c", code], input=text, text=True
    ).rpartition(" ")
    return masked, loaded == "True\n"


def test_the_rules_are_loaded_only_for_a_likely_token_or_without_a_sound_copy():
    mask_in_a_new_process(COMMIT)

    assert mask_in_a_new_process(COMMIT) == (COMMIT, False)
    assert mask_in_a_new_process(f"the shop has {TOKEN}") == (f"the shop has {MASK}", True)

    copy = Path(os.environ["KF_RULE_CACHE_DIR"], "patterns")
    copy.write_text(copy.read_text().replace("shpat_", "shpot_"))

    assert mask_in_a_new_process(f"the shop has {TOKEN}") == (f"the shop has {MASK}", True)
    assert mask_in_a_new_process(COMMIT) == (COMMIT, False)
