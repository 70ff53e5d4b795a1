"""An EPUB book, a chapter at a time."""

from dataclasses import replace

from pocketleaf.content import decoding
from pocketleaf.errors import Unreadable
from pocketleaf.previews.markup.long_html import long_html
from pocketleaf.previews.preview import Heading, Pager, Preview, View, Viewing


def show(viewing: Viewing) -> View:
    chapters = decoding.run("book.contents", viewing.file)["chapters"]
    if not chapters:
        raise Unreadable("It has no chapters.")
    number = min(viewing.number("chapter") or 1, len(chapters))
    view = long_html(viewing, decoding.run("book.chapter", viewing.file, path=list(chapters)[number - 1]))

    def url(chapter: int) -> str | None:
        return viewing.url(chapter=chapter, part=None) if 1 <= chapter <= len(chapters) else None

    within = view.pager or Pager("", None, None)
    pager = Pager(
        f"{number} of {len(chapters)}", within.previous or url(number - 1), within.next or url(number + 1)
    )
    titles = enumerate(chapters.values(), 1)
    outline = [Heading(1, title, url(chapter) or "") for chapter, title in titles if title]
    data = {**view.data, "place": list(chapters.values())[number - 1] or f"part {number}"}
    return replace(
        view, template="previews/book.html", data=data, pager=pager, outline=outline or view.outline
    )


PREVIEW = Preview({".epub"}, show, unpacked_by="archive")
