"""What the owner does and sees on the Language model screen."""

from tests.support.agents import html_of, words_of
from tests.support.server import eventually

CORRECTION = "No, we never use npm in this repository. Always install with pnpm."
RULE = "Install packages with pnpm, never with npm."
TALK = ("Add the date library", "I ran npm install dayjs.", CORRECTION, "Understood, I switched to pnpm.")


def screen(server):
    return words_of(html_of(server, "/model"))


def settled(server):
    return eventually(lambda: "Reflecting." not in (words := screen(server)) and words, 240)


def reflect(server):
    """Press Reflect now, and return the screen's words once that is done."""
    assert server.client.post("/model/reflect").status_code == 303
    return settled(server)


def choose(server, *sources):
    saved = server.client.post("/model/sources", data={f"source:{name}": "on" for name in sources})
    assert saved.status_code == 303


def in_review(server):
    return words_of(html_of(server, "/review"))
