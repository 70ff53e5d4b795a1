"""More people than the owner on a test server."""

import html
import re
from urllib.parse import urljoin

from tests.support.server import PASSWORD


def link_in(response):
    """The link that a page hands over."""
    return html.unescape(re.search(r'data-link="(.*?)"', response.text)[1])


def add_person(server, name, **rights):
    """Gives the address of their screen."""
    screen = urljoin(server.url, server.client.post("/people", data={"name": name}).headers["location"])
    give(server, screen, **rights)
    return screen


def give(server, screen, **rights):
    saved = server.client.post(screen, data={f"right:{source}": right for source, right in rights.items()})
    assert saved.status_code == 303, saved.text


def join(server, screen, client):
    """Signs `client` in through an invitation."""
    link = link_in(server.client.post(f"{screen}/link"))
    assert client.post(link, data={"password": PASSWORD}).status_code == 303
    return client
