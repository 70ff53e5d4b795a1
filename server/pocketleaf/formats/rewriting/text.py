"""Rewrites Markdown and plain text. A person decides on masked text, and the file keeps its secrets."""

from collections.abc import Iterator

from pocketleaf.content.revisions.alignment import align
from pocketleaf.content.revisions.joining import with_statements
from pocketleaf.content.revisions.merging import merge, take_ours
from pocketleaf.content.revisions.statements import Shape, Statement, split
from pocketleaf.content.revisions.wording import Wording
from pocketleaf.content.secrets import MASK, find_secrets, mask
from pocketleaf.errors import BadInput
from pocketleaf.formats.format import EarlierTexts, NotRewritable
from pocketleaf.model import Entry


class TextRewriter:
    """A TextRewriter changes an entry that is a whole file, or a run of lines in one."""

    has_records = False

    def revise(self, text: str, entry: Entry, wanted: Wording, earlier: EarlierTexts) -> str:
        if not entry.key:
            return revise_text(text, entry.text, wanted.text, earlier)
        start, end = _span(text, entry)
        # The bullet or the heading that opens it is no part of the entry's text.
        opening = split(text[start:end])[0]
        words = start + (opening.end if opening.shape is Shape.HEADING else len(opening.mark))
        words = end - len(text[words:end].lstrip("\n"))
        rest = revise_text(text[words:end], entry.text.strip("\n"), wanted.text.strip("\n"), earlier)
        return text[:words] + rest + text[end:] if rest.strip() else self.remove(text, entry)

    def remove(self, text: str, entry: Entry) -> str:
        start, end = _span(text, entry)
        within = (index for index, each in enumerate(split(text)) if start <= each.start < end)
        return with_statements(Wording(text), dict.fromkeys(within, "")).text

    def restore(self, text: str, entry: Entry, origin: str) -> str:
        return merge(Wording(self.remove(origin, entry)), Wording(origin), Wording(text), take_ours).text


TEXT_REWRITER = TextRewriter()


def revise_text(text: str, shown: str, wanted: str, earlier: EarlierTexts) -> str:
    """Return the text with `wanted` in place of `shown`, which is the text or a part of it, maybe masked."""
    if MASK not in shown + wanted:
        return merge(Wording(shown), Wording(wanted), Wording(text), take_ours).text
    masked = merge(Wording(shown), Wording(wanted), Wording(mask(text)), take_ours).text
    return restore_secrets(masked, text, earlier)


def restore_secrets(masked: str, old: str, earlier: EarlierTexts) -> str:
    """Replace each mask by the secret that its statement had in the old text, or else in an earlier one."""
    if MASK not in masked:
        return masked
    known = {statement.start: secrets for statement, secrets in _secrets_by_statement(old)}
    found: list[str] = []
    for before, after in align(split(mask(old)), split(masked)):
        if not after or MASK not in after.text:
            continue
        secrets = known.get(before.start) if before else None
        if not before or before.key != after.key:
            texts = (text for some in ([old], earlier()) for text in some)
            same = (
                held for text in texts for each, held in _secrets_by_statement(text) if each.key == after.key
            )
            secrets = next(same, secrets)
        if secrets is None or len(secrets) != after.text.count(MASK):
            raise BadInput(f"It is not clear what {MASK} stands for here. Type it out, or leave it out.")
        found += secrets
    if len(found) != masked.count(MASK):
        raise NotRewritable
    return "".join(map("".join, zip(masked.split(MASK), [*found, ""], strict=True)))


def _secrets_by_statement(text: str) -> Iterator[tuple[Statement, list[str]]]:
    """Yield the masked statements, each with what its masks stand for. One in the file stands for itself."""
    secrets, position = [], 0
    for secret in find_secrets(text):
        secrets += [*[MASK] * text.count(MASK, position, secret.start), text[secret.start : secret.end]]
        position = secret.end
    secrets += [MASK] * text.count(MASK, position)
    masked = mask(text)
    for statement in split(masked) if secrets else ():
        if count := statement.text.count(MASK):
            first = masked.count(MASK, 0, statement.start)
            yield statement, secrets[first : first + count]


def _span(text: str, entry: Entry) -> tuple[int, int]:
    if not (entry.facts.position and entry.facts.position.lines):
        raise NotRewritable
    first, last = entry.facts.position.lines
    lines = text.split("\n", last)
    return sum(len(line) + 1 for line in lines[: first - 1]), len("\n".join(lines[:last]))
