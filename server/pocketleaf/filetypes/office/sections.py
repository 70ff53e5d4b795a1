"""Lays out the parts that documents and presentations have in common."""

from collections.abc import Iterable
from html import escape

from pocketleaf.rendering.view import member_address

MARGINS, ON_SEVERAL_SLIDES = "Headers and footers", "On several slides"
NOT_SHOWN = "[An embedded object, which can’t be shown here]"


def slides(titles_and_html: Iterable[tuple[str, str]]) -> str:
    return "<hr>".join(
        f"<h2>{number}. {escape(title)}</h2>{rest}" if title else f"<h2>Slide {number}</h2>{rest}"
        for number, (title, rest) in enumerate(titles_and_html, 1)
    )


def appendix(title: str, blocks: Iterable[str]) -> str:
    """Return a section for the end of a document, with each distinct block of HTML once."""
    html = "".join(dict.fromkeys(blocks))
    return f"<hr><h2>{title}</h2>{html}" if html else ""


def paragraphs(lines: Iterable[str]) -> str:
    return "".join(f"<p>{escape(line)}</p>".replace("\n", "<br>") for line in lines if line.strip())


def comment(author: str, html: str) -> str:
    return f"<blockquote><p><b>{escape(author or 'Comment')}:</b></p>{html}</blockquote>"


def picture(path: str) -> str:
    return f'<img src="{member_address(path)}" alt="">'
