"""Previews rendered without a server."""

import re
from pathlib import Path
from urllib.parse import quote, urlencode

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from pocketleaf.previews import render
from pocketleaf.previews.preview import Viewing
from tests.support.files import opened

_templates = Environment(
    loader=FileSystemLoader(Path(__file__).parents[2] / "templates"),
    autoescape=True,
    undefined=StrictUndefined,
)
_templates.globals["icon"] = lambda name: ""
_templates.filters["size"] = str


class Links:
    def page(self, location, **options):
        return _url("files", location, options)

    def raw(self, location, **options):
        return _url("raw", location, options)

    def rendition(self, location, **options):
        return _url("rendition", location, options)

    def search(self, query):
        return f"/search?{urlencode({'q': query})}"


def _url(route, location, options):
    return f"/{route}/{quote(str(location))}?{urlencode(options)}".removesuffix("?")


def finder(word):
    return lambda text: [match.span() for match in re.finditer(re.escape(word), text, re.IGNORECASE)]


def viewing_of(root, path, content, *, find=None, **options):
    file = opened(root, path, content)

    def named(name):
        found = (other for other in root.rglob("*") if other.name.lower() == name.lower())
        return [file.location.resolve(f"/{other.relative_to(root)}") for other in found]

    options = {name: str(value) for name, value in options.items()}
    return Viewing(file, Links(), options, find and finder(find), named)


def view_of(root, path, content, **options):
    return render(viewing_of(root, path, content, **options))


def html_of(root, path, content, **options):
    view = view_of(root, path, content, **options)
    return _templates.get_template(view.template).render(view=view)
