import random

import pytest

from pocketleaf.memory import likeness
from pocketleaf.memory.conflicts.differences import difference
from pocketleaf.memory.conflicts.reading import read_text


def differences(first, second):
    pairs = ((ours.claim, theirs.claim) for ours in read_text(first) for theirs in read_text(second))
    return [found for pair in pairs if (found := difference(*pair))]


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("Never push without asking first", "Push without asking", ("negation", ("Never",), ())),
        ("Ask before pushing.", "Push without asking.", ("negation", (), ("without",))),
        ("**Don’t** water the ferns.", "Water the ferns.", ("negation", ("Don’t",), ())),
        ("Never:\n- water the ferns", "Water the ferns.", ("negation", (), ())),
        ("The NAS is at 10.0.0.2.", "NAS address: `10.0.0.3`", ("number", ("10.0.0.2",), ("10.0.0.3",))),
        ("Retry uploads three times.", "Retry uploads 5 times.", ("number", ("three",), ("5",))),
        ("# Grafana\nPort: 3000", "Grafana listens on port 3001.", ("number", ("3000",), ("3001",))),
        ("Use pnpm for installs.", "Use npm for installs.", ("name", ("pnpm",), ("npm",))),
        ("The bins go out on Monday.", "Bins go out on Friday.", ("name", ("Monday",), ("Friday",))),
    ],
)
def test_a_difference_is_found_and_marked(first, second, expected):
    assert differences(first, second) == [expected]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Never push without asking", "Ask before pushing"),
        ("Use pnpm, not npm.", "Use pnpm."),
        ("Never push to main.", "Push to a feature branch."),
        ("Do not water and do not feed the ferns.", "Never water or feed the ferns."),
        ("Push without asking.", "When asked to commit, also push."),
        ("Use Postgres for storage.", "Use PostgreSQL for storage."),
        ("`/ready` — the full gate.", "It is slow — do not use it in `/ready`."),
        ("Deploys run on Fridays.", "Deploys of the docs run on Mondays."),
        ("Bed 3 is watered by hand.", "Bed 4 is watered by hand."),
        ("Never stack branches.", "Stack-free branches."),
        ("The NAS is at 10.0.0.2.", "The printer is at 10.0.0.3."),
        ("# Grafana\nPort: 3000", "# Loki\nPort: 3100"),
        ("Zone 1 gets 10 minutes.", "Zone 2 gets 10 minutes."),
        ("The build took 14 minutes.", "The build took 9 minutes."),
        ("Run ruff before committing.", "Run mypy before committing."),
        ("Tidy up.\n\n```\nretry uploads 3 times\n```", "Retry uploads 5 times."),
        ("Tidy up.\n\n**Why:** agents push without asking.", "Never push without asking."),
    ],
)
def test_what_agrees_or_is_about_something_else_is_left_alone(first, second):
    assert differences(first, second) == []


def test_proposals_are_compared_by_the_same_denials():
    assert likeness.may_agree("Never push without asking", "Ask before pushing")
    assert likeness.may_agree("Use pnpm, not npm", "Use pnpm")
    assert not likeness.may_agree("Never push without asking", "Push without asking")


WORDS = """never without not use the NAS is at 10.0.0.2 10.0.0.3 3 push ask `main` Berlin if , ; * ` 不要 it
rather than"""


@pytest.mark.parametrize("seed", range(5))
def test_any_two_texts_disagree_both_ways_and_none_with_itself(seed):
    chance, found = random.Random(seed), 0
    for _ in range(300):
        words = chance.choices(WORDS.split(), k=chance.randint(1, 8))
        changed = [*words]
        changed[chance.randrange(len(words))] = chance.choice(WORDS.split())
        for ours in (each.claim for each in read_text(" ".join(words))):
            assert difference(ours, ours) is None
            for theirs in (each.claim for each in read_text(" ".join(changed))):
                there, back = difference(ours, theirs), difference(theirs, ours)
                assert there == (back and back.turned())
                found += bool(there)
    assert found
