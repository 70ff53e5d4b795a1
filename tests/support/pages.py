"""Reading a page's HTML without a browser."""

import html
import re


def row_links(page):
    return [html.unescape(link) for link in re.findall(r'<a [^>]*href="([^"]*)"[^>]* data-row', page)]


def next_page(page):
    found = re.search(r'next-page" href="([^"]*)"', page)
    return found and html.unescape(found[1])


def words(page):
    """The text of the page's main part."""
    main = page.partition("<main")[2].partition("</main>")[0] or page
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", main)).split())
