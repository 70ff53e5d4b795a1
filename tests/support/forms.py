"""A page's forms, with the fields that a browser would send."""

from dataclasses import dataclass, field
from html.parser import HTMLParser
from urllib.parse import urljoin


@dataclass
class Form:
    page: str
    action: str
    fields: dict = field(default_factory=dict)

    def send(self, client, **typed):
        return client.post(self.action, data=self.fields | typed, headers={"Referer": self.page})


class _Page(HTMLParser):
    def __init__(self, address):
        super().__init__()
        self.address, self.forms, self.links = address, [], []
        self._form = self._field = None

    def handle_starttag(self, tag, attributes):
        given = {name: value or "" for name, value in attributes}
        name = given.get("name")
        if tag == "a" and "href" in given:
            self.links.append(urljoin(self.address, given["href"]).partition("#")[0])
        elif tag == "form" and given.get("method") == "post":
            self._form = Form(self.address, urljoin(self.address, given.get("action", "")))
            self._buttons = []
        elif not self._form:
            return
        elif tag == "button" and given.get("type") != "button":
            action = urljoin(self.address, given.get("formaction", self._form.action))
            self._buttons.append((action, {name: given.get("value", "")} if name else {}))
        elif (
            tag == "input" and name and (given.get("type") not in ("radio", "checkbox") or "checked" in given)
        ):
            self._form.fields[name] = given.get("value", "on" if "checked" in given else "")
        elif tag in ("textarea", "select") and name:
            self._field = name if tag == "textarea" else None
            self._select = name
        elif tag == "option" and ("selected" in given or self._select not in self._form.fields):
            self._form.fields[self._select] = given.get("value", "")

    def handle_data(self, data):
        if self._field:
            self._form.fields[self._field] = data.removeprefix("\n")

    def handle_endtag(self, tag):
        self._field = None
        if tag == "form" and (form := self._form):
            buttons = self._buttons or [(form.action, {})]
            self.forms += [Form(form.page, action, form.fields | own) for action, own in buttons]
            self._form = None


def parsed(response):
    """Its `forms`, one for each button that sends one, and its `links`."""
    page = _Page(str(response.url))
    page.feed(response.text)
    return page


def form_on(client, address, ending=""):
    """The form whose address has this ending. Without one, that is the page's own address."""
    page = parsed(client.get(address, follow_redirects=True))
    return next(each for each in page.forms if each.action.endswith(ending or page.address))
