"""A PDF, as pictures of its pages or as its text, a few pages at a time."""

from typing import Any
from urllib.parse import parse_qsl

from pocketleaf.content import decoding
from pocketleaf.content.documents import without_hyphen_marks
from pocketleaf.errors import Unreadable
from pocketleaf.previews.markup.matches import Marker
from pocketleaf.previews.paging import best_match
from pocketleaf.previews.pictures import WIDTHS, picture_url, srcset
from pocketleaf.previews.preview import Choice, Heading, Preview, View, Viewing

PAGES_AT_ONCE = 6
# A hit further in comes with its page's number.
PAGES_SEARCHED = 40
MAX_MARKS = 40


def show(viewing: Viewing) -> View:
    before = viewing.number("before")
    wanted = max(before - PAGES_AT_ONCE, 1) if before else viewing.number("page") or _page_of_match(viewing)
    layout = decoding.run("pdf.layout", viewing.file, first=wanted, count=PAGES_AT_ONCE)
    numbers = [number for number in layout["sizes"] if not before or number < max(before, 2)]
    if not numbers:
        raise Unreadable("It has no pages.")
    first, last, count = numbers[0], numbers[-1], layout["count"]
    as_text = viewing.options.get("view") == "text"
    texts = _texts(viewing, first, len(numbers)) if as_text or viewing.find else []
    marker = Marker(viewing.find)
    pages = [
        {"number": number, "text": marker.text(_paragraphs(text))}
        if as_text
        else {"number": number, "size": layout["sizes"][number], **_drawn(viewing, number, text)}
        for number, text in zip(numbers, texts + [""] * len(numbers), strict=False)
    ]

    def url(**place: object) -> str:
        return viewing.url(**{"page": None, "before": None} | place)

    address, _, kept = url().partition("?")
    data = {
        "pages": pages,
        "count": count,
        "as_text": as_text,
        "earlier": url(before=first) if first > 1 else None,
        "later": url(page=last + 1) if last < count else None,
        # A form drops the options of its address.
        "address": address,
        "kept": dict(parse_qsl(kept)),
    }
    outline = [Heading(level, title, url(page=page)) for level, title, page in layout["outline"]]
    choices = [
        Choice("Pages", url(page=first, view=None), not as_text),
        Choice("Text", url(page=first, view="text"), as_text),
    ]
    return View("previews/pdf.html", data, outline, choices=choices)


def _page_of_match(viewing: Viewing) -> int:
    return 1 + (best_match(viewing, _texts(viewing, 1, PAGES_SEARCHED)) or 0) if viewing.find else 1


def _texts(viewing: Viewing, first: int, count: int) -> list[str]:
    return list(decoding.run("pdf.texts", viewing.file, first=first, count=count)["pages"])


def _drawn(viewing: Viewing, number: int, text: str) -> dict[str, Any]:
    options: dict[str, Any] = {"page": number}
    if spans := viewing.find(text)[:MAX_MARKS] if viewing.find else ():
        options["marks"] = ".".join(f"{start}-{end}" for start, end in spans)
    return {"source": picture_url(viewing, WIDTHS[1], **options), "srcset": srcset(viewing, **options)}


def _paragraphs(text: str) -> str:
    """A line that runs to the margin was broken by the page, not by the writer."""
    lines = without_hyphen_marks(text).splitlines()
    lengths = sorted(map(len, lines))
    full = max(40, 0.8 * lengths[len(lengths) * 4 // 5]) if lines else 0
    return "".join(line.rstrip() + (" " if len(line) >= full else "\n") for line in lines).strip()


PREVIEW = Preview({".pdf"}, show, drawn_by="pdf", signature=b"%PDF-")
