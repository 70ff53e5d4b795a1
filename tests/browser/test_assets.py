"""Scripts and styles mean the same after the server has joined and minified them."""

import re

from pocketleaf.web.assets import folder, minify

PARSED = """(text) => {
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(text);
  // A value that holds `var()` is kept as it was written, with the spaces that mean nothing.
  return [...sheet.cssRules].map((rule) => rule.cssText.replace(/\\s*([,/*])\\s*/g, "$1"));
}"""
NEWER_SYNTAX = """
.card { color: red; & :hover, &:focus { margin: calc(1px + 2%) } > a b { color: blue } }
@media (400px <= width < 1000px) and (hover: hover) { a :is(b, i) :not(u) { content: "/" / "" } }
"""


def test_chromium_reads_minified_styles_as_it_reads_their_source(chromium):
    page = chromium.new_page()
    files = sorted(folder("static").rglob("*.css"))
    for file, text in [(files[0], NEWER_SYNTAX), *((file, file.read_text()) for file in files)]:
        assert page.evaluate(PARSED, minify(file, text)) == page.evaluate(PARSED, text), file


def test_no_script_nests_template_literals_which_the_minifier_would_damage():
    scripts = [*folder("static").glob("js/**/*.js"), *folder("manifest").rglob("*.js")]
    assert scripts
    assert [script for script in scripts if re.search(r"\$\{[^}]*`", script.read_text())] == []


def test_every_script_and_stylesheet_that_a_template_names_is_served(demo):
    templates = "".join(file.read_text() for file in folder("templates").rglob("*.html"))
    names = {f"js/{name}" for name in re.findall(r"""[" ](\w+/[\w-]+\.js)""", templates)}
    names |= {f"css/{name}.css" for name in re.findall(r'stylesheet\("(.+?)"', templates)}
    assert len(names) > 30
    assert [name for name in names if demo.client.get(f"/static/any/{name}").status_code != 200] == []


def test_scripts_leave_no_global(demo, device):
    page = device(demo)
    page.add_init_script("window.atStart = ['atStart', ...Object.getOwnPropertyNames(window)]")
    added = "Object.getOwnPropertyNames(window).filter((name) => !atStart.includes(name))"
    for path in ("", "search", "review", "capture", "files/notes/Home/", "files/nas/Home/lease-draft.pdf"):
        page.goto(path)
        assert (path, page.evaluate(added)) == (path, [])
