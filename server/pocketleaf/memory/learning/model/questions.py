"""The model answers a question from the best search results. A claim counts only if it quotes one."""

import threading
from dataclasses import dataclass

from pocketleaf.content.note import plain_words
from pocketleaf.content.secrets import mask
from pocketleaf.errors import BadInput, Rebuilding, Refused, TooManyAttempts
from pocketleaf.library import search
from pocketleaf.library.access import Access
from pocketleaf.memory.learning.model import calls, sources
from pocketleaf.memory.learning.model.calls import Prompt, Reply, list_field, text_field, tidy
from pocketleaf.memory.learning.model.tables import Calls, Job
from pocketleaf.memory.recall.budget import awaits_keeping
from pocketleaf.memory.recall.obsolete import find_obsolete
from pocketleaf.memory.recall.passages import plain_words_of
from pocketleaf.model import Entry

MAX_QUESTION_LENGTH = 500
PASSAGES, PASSAGE_LENGTH = 6, 1400
MAX_CLAIMS, CLAIM_LENGTH = 4, 300
# Fewer words stand in almost any passage, and prove nothing.
LEAST_QUOTED_WORDS = 3
_SNIPPET_START = 40

_GUIDE = """\
Answer the question in a few sentences, from the numbered passages alone, in the question's language.
Each claim is one sentence of the answer. For each, first give the number of the passage that supports it, \
then copy the supporting words from that passage exactly, then write the sentence.
If passages disagree, say so. If none answers the question, give no claims."""
# A question holds one of the server's threads for as long as the model takes.
_AT_ONCE = threading.BoundedSemaphore(2)


class ClaimReply(Reply):
    passage: int
    quote: str = text_field(CLAIM_LENGTH)
    sentence: str = text_field(CLAIM_LENGTH)


class AnswerReply(Reply):
    claims: list[ClaimReply] = list_field(MAX_CLAIMS)


@dataclass(frozen=True)
class Claim:
    sentence: str
    quote: str
    entry: Entry


@dataclass(frozen=True)
class Answer:
    claims: list[Claim]
    # How many passages the model was given, and how many of its claims quoted none of them.
    passages: int = 0
    unsupported: int = 0


def answer(access: Access, request: search.SearchRequest) -> Answer:
    access.require_language_model()
    if not request.text.strip() or len(request.text) > MAX_QUESTION_LENGTH:
        raise BadInput(f"A question needs 1 to {MAX_QUESTION_LENGTH} characters.")
    sendable = sources.readable_by_model(access.only(request.sources))
    if not sendable.readable:
        raise Refused("The model may read none of these sources. The owner chooses under Language model.")
    if not (passages := _passages(sendable, request)):
        return Answer([])
    numbered = (
        f"Passage {number}, from “{mask(entry.title)}” ({entry.time:%Y-%m-%d}):\n{text}"
        for number, (entry, text) in enumerate(passages, 1)
    )
    prompt = Prompt(Job.QUESTION, _GUIDE, "\n\n".join([*numbered, f"Question: {mask(request.text)}"]))
    if not _AT_ONCE.acquire(blocking=False):
        raise TooManyAttempts("The model is busy with other questions. Try again in a moment.")
    try:
        row, reply = calls.call(access, prompt, AnswerReply)
    finally:
        _AT_ONCE.release()
    checked = [_supported(claim, passages) for claim in reply.claims[:MAX_CLAIMS]]
    claims = list({claim.sentence: claim for claim in checked if claim}.values())
    Calls(access.grant).update(row, outcome="Answered." if claims else "Found no answer.")
    return Answer(claims, len(passages), checked.count(None))


def _passages(access: Access, request: search.SearchRequest) -> list[tuple[Entry, str]]:
    everywhere = search.SearchRequest(request.text, request.now, (), request.kinds, filters=request.filters)
    found = search.search(access, everywhere, None, 3 * PASSAGES)
    if not found.index_ready:
        raise Rebuilding("The search index is being built. Try again in a moment.")
    hits = found.results.hits
    loaded = access.catalog.entries.load([hit.entry.id for hit in hits])
    entries = list(loaded.values())
    left_out = {*find_obsolete(access, entries), *awaits_keeping(access, entries)}
    usable = [hit for hit in hits if hit.entry.id in loaded.keys() - left_out and loaded[hit.entry.id].text]
    return [(hit.entry, _around(loaded[hit.entry.id].full_text, hit)) for hit in usable[:PASSAGES]]


def _around(whole: str, hit: search.Hit) -> str:
    """Return the text around a result's snippet. It is masked as a whole, as a cut could halve a secret."""
    text, snippet = " ".join(mask(whole).split()), hit.snippet.text
    # A snippet has lost its markup, so the text may hold no more of it than the words that match.
    marks = [snippet[start : start + _SNIPPET_START].strip("… ") for start, _ in hit.snippet.spans]
    marks += [snippet.strip("… ")[:_SNIPPET_START], *(snippet[start:end] for start, end in hit.snippet.spans)]
    place = next((found for mark in marks if (found := text.find(mark)) >= 0), 0)
    start = max(min(place - PASSAGE_LENGTH // 3, len(text) - PASSAGE_LENGTH), 0)
    # It starts with a whole word, unless the script has no spaces.
    start = max(text.find(" ", start, start + _SNIPPET_START) + 1, start) if start else 0
    return text[start : start + PASSAGE_LENGTH]


def _supported(claim: ClaimReply, passages: list[tuple[Entry, str]]) -> Claim | None:
    """Find the passage that holds a claim's quote. Small models often give the wrong number."""
    sentence, words = tidy(claim.sentence, CLAIM_LENGTH), plain_words_of(claim.quote)
    quoted = " ".join(words)
    # Some scripts put no spaces between words.
    is_long = len(words) >= LEAST_QUOTED_WORDS or len(quoted.encode()) >= 6 * LEAST_QUOTED_WORDS
    if not sentence or not is_long:
        return None
    for entry, text in [*passages[claim.passage - 1 : claim.passage], *passages]:
        if quoted in " ".join(plain_words_of(text)):
            return Claim(sentence, tidy(plain_words(claim.quote), CLAIM_LENGTH), entry)
    return None
