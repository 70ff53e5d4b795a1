"""Shows and searches the types that have pages, as pictures or as text, a few pages at a time."""

import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any
from urllib.parse import parse_qsl

from pocketleaf.content import hyphens
from pocketleaf.content.file import File
from pocketleaf.content.page_words import PageWords
from pocketleaf.errors import Unreadable
from pocketleaf.filetypes.filetype import SearchText, TextPart
from pocketleaf.rendering import seeking
from pocketleaf.rendering.matches import Marker
from pocketleaf.rendering.pictures import marked_picture
from pocketleaf.rendering.view import Choice, Heading, View, ViewRequest

PAGES_AT_ONCE = 6
# A hit further in comes with its page's number.
PAGES_SEARCHED = 40
# The entry for the whole file holds this much, so that words on two pages find a short file.
OPENING_LENGTH = 30_000

# The number of pages, the sizes of those asked for, and each heading's level, text and page.
Layout = tuple[int, dict[int, Any], list[tuple[int, str, int]]]


@dataclass(frozen=True)
class PageReader:
    """A PageReader adds what OCR has found on a page to the text that the page itself holds."""

    # Takes the first page's number and how many pages are wanted.
    read_layout: Callable[[File, int, int], Layout]
    # Takes the same. Returns the number of all pages, and the texts as far as the limits allow.
    read_texts: Callable[[File, int, int], tuple[int, list[str]]]
    read_words: Callable[[File, int], PageWords] = lambda file, page: PageWords()

    def show(self, request: ViewRequest) -> View:
        before, wanted = request.number("before"), request.number("page")
        if not (before or wanted):
            wanted = seeking.find_match(request, partial(self._pages_from, request))
            # Stepping back ends on the last match that is shown.
            before = wanted + 1 if wanted and "match_before" in request.options else None
        wanted = max(before - PAGES_AT_ONCE, 1) if before else wanted or 1
        count, sizes, headings = self.read_layout(request.file, wanted, PAGES_AT_ONCE)
        numbers = [number for number in sizes if not before or number < max(before, 2)]
        if not numbers:
            raise Unreadable("It has no pages.")
        first, last = numbers[0], numbers[-1]
        as_text = request.options.get("view") == "text"
        texts = self._texts(request.file, first, len(numbers))[1] if as_text or request.find else []
        marker = Marker(request.find)
        pages = [
            {"number": number, "text": marker.text(_paragraphs(text))}
            if as_text
            else {"number": number, "size": sizes[number], **self._picture(request, number, text)}
            for number, text in zip(numbers, texts + [""] * len(numbers), strict=False)
        ]

        def url(**place: object) -> str:
            return request.url(**{"page": None, "before": None} | place)

        address, _, kept = url().partition("?")
        data = {
            "pages": pages,
            "count": count,
            "first_with_match": next((page["number"] for page in pages if page.get("boxes")), None),
            "matches": seeking.match_links(request, first, last + 1) if len(numbers) < count else None,
            "as_text": as_text,
            "earlier": url(before=first) if first > 1 else None,
            "later": url(page=last + 1) if last < count else None,
            # A form drops the options of its address.
            "address": address,
            "kept": dict(parse_qsl(kept)),
        }
        outline = [Heading(level, title, url(page=page)) for level, title, page in headings]
        choices = [
            Choice("Pages", url(page=first, view=None), not as_text),
            Choice("Text", url(page=first, view="text"), as_text),
        ]
        return View("previews/pdf.html", data, outline, choices=choices)

    def search_text(self, file: File) -> SearchText:
        count, texts = self._texts(file, 1, sys.maxsize)
        pages = list(map(hyphens.with_both_spellings, texts))
        parts = [
            TextPart(f"page={n}", f"page {n}", text) for n, text in enumerate(pages, 1) if len(pages) > 1
        ]
        notice = ""
        if len(pages) < count:
            notice = f"Search looks in the first {len(pages):,} of its {count:,} pages."
        elif not any(map(str.strip, pages)):
            notice = "Its pages are pictures, so search finds it only by its name."
        extent = "1 page" if count == 1 else f"{count:,} pages"
        opening = "\n\n".join(pages).strip()[:OPENING_LENGTH]
        return SearchText(opening, parts, extent=extent, notice=notice, cut=len(pages) < count)

    def _texts(self, file: File, first: int, count: int) -> tuple[int, list[str]]:
        total, texts = self.read_texts(file, first, count)
        return total, [f"{text}\n{file.recognised(n).text}".strip() for n, text in enumerate(texts, first)]

    def _pages_from(self, request: ViewRequest, start: int) -> Iterator[tuple[int, str]]:
        start, count = max(start, 1), sys.maxsize
        while start <= count:
            count, texts = self._texts(request.file, start, PAGES_SEARCHED)
            yield from enumerate(map(hyphens.with_both_spellings, texts), start)
            start = start + PAGES_SEARCHED if seeking.is_stepping(request) else count + 1

    def _picture(self, request: ViewRequest, number: int, text: str) -> dict[str, Any]:
        words = PageWords()
        if request.find and any(map(request.find, hyphens.readings(text))):
            words = self.read_words(request.file, number) + _LINE_END + request.file.recognised(number)
        return marked_picture(request, words, page=number)


_LINE_END = PageWords(("\n",), ((0, 0, 0, 0),))


def _paragraphs(text: str) -> str:
    """Join the lines that run to the margin, as the page broke those and not the writer."""
    lines = hyphens.rejoin(text).splitlines()
    # Two lines with a broken word between them have become one.
    lengths = sorted(map(len, text.replace(hyphens.BREAK, "\n").splitlines()))
    full = max(40, 0.8 * lengths[len(lengths) * 4 // 5]) if lines else 0
    return "".join(line.rstrip() + (" " if len(line) >= full else "\n") for line in lines).strip()
