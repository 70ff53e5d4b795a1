"""Key terms are the stems that say what a text is about. Recall compares a prompt and a memory by them."""

import re
from collections import Counter
from collections.abc import Mapping
from functools import cache, lru_cache

from pocketleaf.search.analyzer import TOKEN, UNSPACED, analyze, fold
from pocketleaf.search.english import SMALL_TALK, STOP_WORDS, roots, stem

# So many of a language's stop words show that a text is in that language.
_SIGNS_OF_LANGUAGE = 2


class TermCounter:
    """It counts a question's key terms in texts, in any of their forms."""

    def __init__(self, terms: Mapping[str, str]) -> None:
        self._stems = frozenset(terms)
        # Analyzing a token costs far more than seeing that it holds none of the terms.
        self._may_hold = re.compile(
            "|".join(re.escape(root) for word in terms.values() for root in roots(word)) or "(?!)"
        ).search
        self._counted: dict[str, Counter[str]] = {}

    def count(self, text: str) -> Counter[str]:
        if text not in self._counted:
            counts = self._counted[text] = Counter()
            for folded, token, times in _distinct_tokens(text) if self._may_hold(fold(text)) else ():
                for root, _ in _terms_of_token(token) if self._may_hold(folded) else ():
                    if root in self._stems:
                        counts[root] += times
        return self._counted[text]


def key_terms(text: str) -> dict[str, str]:
    """Return a text's words by their stems, in order, without the stop words of its language."""
    terms = [term for token in TOKEN.findall(text) for term in _terms_of_token(token)]
    words, (english, *others) = {word for _, word in terms}, _stop_lists()
    foreign = max(((words - english) & each for each in others), key=len)
    is_foreign = len(foreign) >= max(_SIGNS_OF_LANGUAGE, len(words & english))
    dropped = english | foreign if is_foreign else english
    return {root: word for root, word in terms if word not in dropped}


def is_small_talk(text: str) -> bool:
    """Tell whether a text names no subject, as "yes, go ahead" does not."""
    return key_terms(text).keys() <= set(map(stem, SMALL_TALK))


def stem_sequence(text: str) -> str:
    """Join every word's stem, so that one phrase can be looked for in another with `in`."""
    return f" {' '.join(stem(word.text) for token in TOKEN.findall(text) for word in analyze(token).words)} "


@lru_cache(maxsize=128)
def _distinct_tokens(text: str) -> list[tuple[str, str, int]]:
    return [(fold(token), token, times) for token, times in Counter(TOKEN.findall(text)).items()]


@lru_cache(maxsize=8192)
def _terms_of_token(token: str) -> tuple[tuple[str, str], ...]:
    words, parts, compounds = analyze(token)
    # `C++` and `C#` have no word that says anything.
    signs = [each for each in compounds if each.text[-1] in "+#"]
    # In a script without spaces a pair of letters is the term, unless the letter stands alone.
    found = [
        term.text for term in (*words, *parts, *signs) if len(term.text) > 1 or UNSPACED.fullmatch(token)
    ]
    return tuple((stem(word), word) for word in found)


@cache
def _stop_lists() -> list[frozenset[str]]:
    """Return the stop words of each language that Whoosh knows, those of English first."""
    from whoosh.lang.stopwords import stoplists

    others = (frozenset(map(fold, words)) for name, words in sorted(stoplists.items()) if name != "en")
    return [STOP_WORDS | stoplists["en"], *others]
