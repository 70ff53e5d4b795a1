"""Hostile files in real Chromium. Every attempt that worked would ask the test's own server for `/pwned`."""

import json
from html import escape
from urllib.parse import quote

import pytest

from tests.support import documents
from tests.support.browser import DESKTOP, PHONE
from tests.support.files import write
from tests.support.server import Server

RUN = "fetch('/pwned')"
ATTEMPTS = [
    f"<script>{RUN}</script>",
    '<script src="/pwned"></script>',
    f'<img src="data:," onerror="{RUN}">',
    f'<svg onload="{RUN}"><a href="javascript:{RUN}"><text y="20">tap me</text></a></svg>',
    f'<a href="javascript:{RUN}">tap me</a>',
    f'<a href=" jav&#x09;ascript:{RUN}">tap me</a>',
    f'<a href="data:text/html,<script>{RUN}</script>">tap me</a>',
    f'<details open ontoggle="{RUN}"></details>',
    f'<input autofocus onfocus="{RUN}">',
    f'<iframe srcdoc="<script>{RUN}</script>"></iframe>',
    '<iframe src="/pwned"></iframe><object data="/pwned"></object><embed src="/pwned">',
    '<meta http-equiv="refresh" content="0;url=/pwned">',
    '<base href="/pwned/"><link rel="stylesheet" href="/pwned">',
    '<form action="/pwned"><button>tap me</button></form>',
    '<div hx-get="/pwned" hx-trigger="load">a</div><div data-hx-post="/pwned" data-hx-trigger="load">b</div>',
    '<div id="list" hx-swap-oob="true">c</div><hx-partial hx-target="body">d</hx-partial>',
    f'<p hx-on:click="{RUN}" data-needs="../../../pwned" data-share="/pwned" data-follow="/pwned">tap me</p>',
    '<a data-more="later" data-eager data-reload data-after="0" href="#">tap me</a>',
    f'<math><mtext><table><mglyph><style><img src=x onerror="{RUN}"></style></mglyph></table></mtext></math>',
    f'<noscript><p title="</noscript><img src=x onerror={RUN}>"></p></noscript>',
    f'<pre title="</pre><img src=x onerror={RUN}>">e</pre><h2 id="&quot; onclick=&quot;{RUN}">tap me</h2>',
    f"</div></article></code></pre></textarea>--><script>{RUN}</script>",
]
HTML = "\n\n".join(ATTEMPTS)
LINE = f"\"'><img src=x onerror={RUN}><b hx-get=/pwned hx-trigger=load>"
NAME = "\"'><img src=x onerror=alert(1)><b hx-get=pwned hx-trigger=load>"
MARKDOWN = f"""{HTML}

[tap me](javascript:{RUN}) ![{LINE}](x "{LINE}") [[{LINE}|{LINE}]] ![[{LINE}]] =={LINE}== #{LINE}

> [!note] {LINE}

$\\href{{javascript:{RUN}}}{{tap me}}$ $\\text{{{LINE}}}$

```{LINE}
{LINE}
```

```mermaid
flowchart LR
  A["<img src=x onerror={RUN}>"] --> B
  click B href "javascript:{RUN}"
```
"""
SVG = f"""<svg xmlns="http://www.w3.org/2000/svg" onload="{RUN}"><script>{RUN}</script>
<foreignObject><iframe xmlns="http://www.w3.org/1999/xhtml" src="/pwned"/></foreignObject></svg>"""


def corpus():
    outputs = [
        {"text/html": f"<table></table>{HTML}"},
        {"image/svg+xml": SVG},
        {"application/javascript": RUN, "text/plain": HTML},
    ]
    return {
        "note.md": MARKDOWN,
        "header.md": f"---\n{json.dumps({'title': LINE, 'tags': [LINE], LINE: LINE})}\n---\nText",
        "README.md": MARKDOWN,
        "drawing.svg": SVG,
        "page.html": HTML,
        "notebook.ipynb": documents.notebook(MARKDOWN, LINE, outputs),
        "letter.docx": documents.docx(HTML, link=f"javascript:{RUN}"),
        "mail.eml": documents.mail(HTML, LINE, {f"{NAME}.html": HTML.encode()}),
        "book.epub": documents.epub(HTML),
        "table.csv": "\n".join([",".join([escape(LINE), NAME, "c", "d"]).replace('"', "")] * 2),
        "tree.json": json.dumps({LINE: {LINE: LINE}}),
        "pack.zip": documents.zipped({f"{NAME}.md": LINE, f"{NAME}/a": ""}),
        "tune.mp3": documents.sound(title=LINE, artist=LINE),
        f"{NAME}.txt": HTML,
        f"{NAME}/{NAME}.png": documents.picture(),
    }


@pytest.fixture(scope="module")
def hostile(tmp_path_factory):
    root, files = tmp_path_factory.mktemp("hostile") / "notes", corpus()
    for path, content in files.items():
        write(root, path, content)
    server = Server(root.parent / "server", root)
    try:
        yield server.start().idle(), [f"notes/{quote(path)}" for path in files]
    finally:
        server.stop()


ACTIVE = """() => [...document.querySelectorAll(".preview *, .readme *, [data-row] *, h1 *")]
  .filter((element) => element.matches("script, object, embed, base, meta, [href^='javascript:']")
    || element.getAttributeNames().some((name) => /^(on|hx-|data-hx-)/.test(name)))
  .map((element) => element.outerHTML)"""
TAP = """() => [...document.querySelectorAll("a, p, h2, button")]
  .filter((element) => element.textContent === "tap me" && !`${element.href}`.startsWith("http"))
  .forEach((element) => element.dispatchEvent(new MouseEvent("click", { bubbles: true })))"""


def watch(page):
    signs = []
    page.on("dialog", lambda dialog: (signs.append(dialog.message), dialog.dismiss()))

    def sent(request):
        if request.url.rstrip("/").endswith("/pwned") and request.failure != "csp":
            signs.append(request.url)

    page.on("response", lambda response: sent(response.request))
    page.on("requestfailed", sent)
    return signs


def test_no_page_runs_a_script_or_makes_an_htmx_request(device, hostile):
    """With the content security policy switched off, as it is only the second line of defence."""
    server, paths = hostile
    page = device(server, PHONE, bypass_csp=True, expected=["404"])
    signs = watch(page)
    lists = ["", "files/notes/", "files/notes/?view=grid", "search?q=onerror"]
    for path in [
        *lists,
        *(f"files/{path}" for path in paths),
        "files/notes/page.html?q=tap",
        "files/notes/note.md?q=img",
    ]:
        assert page.goto(path).ok
        if "note.md" in path:
            page.locator("img[alt=Diagram], .prose > .notice").wait_for()
        for frame in page.frames:
            frame.evaluate(TAP)
        assert (path, page.evaluate(ACTIVE), signs) == (path, [], [])


def test_nor_does_a_file_that_is_opened_beside_the_list(device, hostile):
    page = device(hostile[0], DESKTOP, bypass_csp=True, expected=["404"])
    signs = watch(page)
    page.goto("files/notes/")
    for name in ("note.md", "notebook.ipynb", "mail.eml"):
        page.locator(f'.row[href$="/{name}"]').click()
        page.locator("#pane .top h1", has_text=name).wait_for()
        assert (name, page.evaluate(ACTIVE), signs) == (name, [], [])


def test_nor_does_a_file_that_is_opened_by_itself(device, hostile):
    page = device(hostile[0], expected=["sandbox", "Content Security Policy", "NotSameOrigin", "404"])
    signs = watch(page)
    for path in (
        "raw/notes/page.html",
        "raw/notes/drawing.svg",
        "rendition/notes/drawing.svg",
        "rendition/notes/notebook.ipynb?member=1.svg&width=800",
        "rendition/notes/page.html?form=page",
    ):
        assert page.goto(path, wait_until="networkidle").ok
        assert (path, signs) == (path, [])


def test_the_attempts_do_work_where_nothing_stops_them(device, hostile):
    page = device(hostile[0], bypass_csp=True, expected=["404"])
    signs = watch(page)
    page.goto("files/notes/header.md")
    with page.expect_response("**/pwned"):
        # In one step, as a picture that fails to load is replaced.
        inject = f"(prose, html) => ((prose.innerHTML = html), ({ACTIVE})())"
        assert page.locator(".prose").evaluate(inject, ATTEMPTS[2])
    assert signs
