"""Word search as plainly as it can be written: no index, no arrays, every entry read for every query."""

from collections import Counter
from math import log

from pocketleaf.search.analyzer import TOKEN, analyze, split_words
from pocketleaf.search.bm25 import COMPLETION, FIELD_WEIGHTS, OTHER_FORM
from pocketleaf.search.english import stem
from pocketleaf.search.formulas import K1, B


def fields(entry):
    return {"text": entry.text, "title": entry.location.name, "path": entry.location.parent.path}


def terms(text):
    return Counter(term.text for chunk in TOKEN.findall(text) for term in analyze(chunk).terms)


def bm25(entries, worth):
    """`worth` says what an occurrence of a term counts for."""
    scores = Counter()
    for field, weight in FIELD_WEIGHTS.items():
        lengths = {entry.id: len(split_words(fields(entry)[field])) for entry in entries}
        average = sum(lengths.values()) / max(sum(map(bool, lengths.values())), 1)
        for entry in entries:
            if count := sum(worth(term) * times for term, times in terms(fields(entry)[field]).items()):
                norm = K1 * (1 - B + B * lengths[entry.id] / average)
                scores[entry.id] += weight * (K1 + 1) * count / (count + norm)
    rarity = log(1 + (len(entries) - len(scores) + 0.5) / (len(scores) + 0.5))
    return {key: score * rarity for key, score in scores.items()}, rarity


def word_scores(entries, word):
    def form(term):
        return 1 if term == word.text else OTHER_FORM * (stem(term) == stem(word.text))

    scores, rarity = bm25(entries, form)
    if word.prefix:
        longer, common = bm25(entries, lambda term: term.startswith(word.text) and not form(term))
        for key, score in longer.items():
            scores[key] = max(scores.get(key, 0), score * COMPLETION * min(1, rarity / common))
    return scores


def has_phrase(entry, phrase):
    for text in fields(entry).values():
        # At each position, the word and whatever else the analyzer puts there.
        places = [
            {term.text for term in analysis.terms if term.position == word.position}
            for analysis in map(analyze, TOKEN.findall(text))
            for word in analysis.words
        ]
        for start in range(len(places) - len(phrase) + 1):
            if all(word in places[start + step] for step, word in enumerate(phrase)):
                return True
    return False


def search(entries, query):
    """The score of each entry that matches."""
    scores = {word: word_scores(entries, word) for word in query.words}

    def has(entry, clause):
        return entry.id in scores.get(clause.compound, ()) or all(
            entry.id in scores[word] for word in clause.words
        )

    def unwanted(entry, words):
        if len(words) > 1:
            return has_phrase(entry, words)
        return any(stem(term) == stem(words[0]) for text in fields(entry).values() for term in terms(text))

    return {
        entry.id: sum(found.get(entry.id, 0) for found in scores.values())
        for entry in entries
        if any(has(entry, clause) for clause in query.clauses)
        and all(has_phrase(entry, phrase) for phrase in query.phrases)
        and not any(unwanted(entry, words) for words in query.excluded)
    }
