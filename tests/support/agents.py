"""One running server for a module's tests of agents' files, and the words on its pages."""

import re
from contextlib import contextmanager
from html import unescape

from tests.support.files import write
from tests.support.server import Server

DAY = 86400


@contextmanager
def serving(folder, files):
    """`files` maps a path, whose first part names its source, to its content or to that and its age."""
    for path, content in files.items():
        text, age = content if isinstance(content, tuple) else (content, 2 * DAY)
        write(folder / "files", path, text, age=age)
    server = Server(folder, *sorted((folder / "files").iterdir()))
    server.root = folder / "files"
    try:
        yield server.start().idle()
    finally:
        server.stop()


def html_of(server, url, status=200, zone=None, **params):
    if zone:
        server.client.cookies.set("pocketleaf_zone", zone)
    try:
        response = server.client.get(url, params=params or None)
    finally:
        server.client.cookies.delete("pocketleaf_zone")
    assert response.status_code == status, response.text + server.output
    return response.text.partition("<main")[2].partition("</main>")[0]


def words_of(html):
    return " ".join(unescape(re.sub(r"<[^>]*>", " ", re.sub(r"</?mark[^>]*>", "", html))).split())


def titles_in(html):
    return [words_of(title) for title in re.findall(r"<strong>(.*?)</strong>", html)]


def link_in(html, words):
    """The address of the first link whose words or attributes hold these."""
    links = re.finditer(r'<a\b[^>]*?href="([^"]*)".*?</a>', html, re.DOTALL)
    return next(unescape(link[1]) for link in links if words in link[0])
