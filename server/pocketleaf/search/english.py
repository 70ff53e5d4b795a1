"""This module holds English stop words, and finds the forms of an English word."""

import re
from functools import cache, lru_cache


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


QUESTION_WORDS = _words("what when where which who whom whose why how")
STOP_WORDS = QUESTION_WORDS | _words(
    """a about after also am an and any are as at be been before being both but by can could did do does
    doing during each for from had has have having he her hers herself him himself his i if in into is it
    its me might my myself of on or our ours she should so some such than that the their theirs them
    themselves then there these they this those to us was we were while will with would you your yours"""
)
# A prompt of nothing but these and stop words only tells an agent to carry on.
SMALL_TALK = _words(
    """yes yeah yep ok okay sure please thanks thank great good fine nice perfect cool go ahead continue
    proceed keep wait look sound right done try hello hi mean"""
)

# Forms that no rule for endings connects. Those that mostly mean something else (left, saw) are left out.
_IRREGULAR = """become:became begin:began:begun break:broke:broken bring:brought build:built buy:bought
    catch:caught child:children choose:chose:chosen come:came deal:dealt die:dying dig:dug draw:drew:drawn
    drink:drank:drunk drive:drove:driven eat:ate:eaten fall:fell:fallen feed:fed feel:felt fight:fought
    find:found fly:flew:flown foot:feet forget:forgot:forgotten freeze:froze:frozen get:got:gotten
    give:gave:given go:goes:went:gone grow:grew:grown hang:hung hear:heard hide:hid:hidden hold:held
    index:indices keep:kept knife:knives know:knew:known lead:led learn:learnt lend:lent lie:lying lose:lost
    make:made man:men mean:meant meet:met mouse:mice pay:paid person:people ride:rode:ridden run:ran say:said
    see:seen seek:sought sell:sold send:sent shelf:shelves shoot:shot show:shown sing:sang:sung sit:sat
    sleep:slept speak:spoke:spoken spend:spent stand:stood steal:stole:stolen swim:swam take:took:taken
    teach:taught tell:told think:thought throw:threw:thrown tooth:teeth understand:understood
    wake:woke:woken wear:wore:worn wife:wives win:won woman:women write:wrote:written"""
_FAMILIES = [family.split(":") for family in _IRREGULAR.split()]
_BASES = {form: base for base, *forms in _FAMILIES for form in forms}

# Numbers are padded with zeros up to this width.
MAX_DIGITS = 8

# All that the stemmer removes. It spares stemming the many words that merely start alike.
ENDING = (
    "[a-z]?(?:e?s|e?d|ing|e|y|i|l|ly|li|er|or|al|at|ion|ness|ful|ous|iv|iz|is[mt]|it|ic|[ai]bi?l|"
    "[ae]n[ct]|ment){0,5}"
)


@lru_cache(maxsize=16384)
def stem(word: str) -> str:
    """Return what all forms of a word have in common. `0023` is a form of `23`."""
    if not (word.isascii() and word.isalpha()):
        return (word.lstrip("0") or "0") if word.isdecimal() else word
    from whoosh.lang.porter2 import stem as porter

    return str(porter(_BASES.get(word, word)))


@lru_cache(maxsize=1024)
def roots(word: str) -> tuple[str, ...]:
    """Return prefixes such that every form of the word is one of them plus an `ENDING`."""
    base = stem(word)
    if word.isdecimal():
        return tuple(
            dict.fromkeys([word, *(base.zfill(width) for width in range(len(base), MAX_DIGITS + 1))])
        )
    root = re.sub(r"(?<=..)[eiy]$|(?<=..b)l$", "", base)
    return (root, *(form for form in (*_irregular_forms().get(base, ()), word) if not form.startswith(root)))


@cache
def _irregular_forms() -> dict[str, list[str]]:
    return {stem(base): forms for base, *forms in _FAMILIES}
