"""A Jupyter notebook with the outputs that were saved in it. Nothing is run."""

from dataclasses import replace

from markupsafe import Markup

from pocketleaf.content import decoding
from pocketleaf.previews.markup import blocks
from pocketleaf.previews.markup.ansi import ansi_lines
from pocketleaf.previews.markup.prose import Prose
from pocketleaf.previews.paging import best_match, pager
from pocketleaf.previews.preview import Preview, View, Viewing

PAGE_PIECES = 120


def show(viewing: Viewing) -> View:
    notebook = decoding.run("notebook.read", viewing.file)
    pieces = notebook["pieces"]
    start = viewing.number("skip")
    if start is None:
        start = (best_match(viewing, (text for _, text in pieces)) or 0) // PAGE_PIECES * PAGE_PIECES
    prose = Prose(viewing)
    shown = [_html(prose, kind, text, notebook["language"]) for kind, text in pieces[start:][:PAGE_PIECES]]
    more = start + PAGE_PIECES < len(pieces)
    view = prose.view("previews/notebook.html", html=Markup().join(shown))
    return replace(view, pager=pager(viewing, "Blocks", start, len(shown), PAGE_PIECES, more=more))


def _html(prose: Prose, kind: str, text: str, language: str) -> Markup:
    match kind:
        case "markdown":
            return prose.markdown(text)
        case "code":
            return prose.marker.html(Markup(blocks.code_block(text, language)))
        case "output":
            lines = Markup("\n".join(ansi_lines(text.rstrip("\n"))))
            return Markup('<pre class="output">{}</pre>').format(prose.marker.html(lines))
    return Markup('<div class="output">{}</div>').format(prose.html(text))


PREVIEW = Preview({".ipynb"}, show, label="Notebook", unpacked_by="notebook")
