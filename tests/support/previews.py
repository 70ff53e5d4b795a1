"""Previews rendered without a server."""

import io
import re
from html import unescape
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import parse_qsl, quote, urlencode, urlsplit

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from PIL import Image

from pocketleaf.content.link_resolver import LinkResolver
from pocketleaf.previews import render
from pocketleaf.previews.renditions import draw
from pocketleaf.rendering.pictures import PictureOptions
from pocketleaf.rendering.view import ViewRequest
from tests.support.files import local_source, opened

_templates = Environment(
    loader=FileSystemLoader(Path(__file__).parents[2] / "templates"),
    autoescape=True,
    undefined=StrictUndefined,
)
_templates.globals["icon"] = lambda name: ""
_templates.globals["urls"] = SimpleNamespace(to=str)
_templates.globals["assets"] = SimpleNamespace(path=str, stylesheet=lambda name: "")
_templates.filters |= {"size": str, "with_code": str, "counted": lambda count, noun: f"{count} {noun}"}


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


def request_of(root, path, content, *, find=None, **options):
    """Without `content`, of the file that is there."""
    file = local_source(root).open(path) if content is None else opened(root, path, content)

    def named(name):
        found = (other for other in root.rglob("*") if other.name.lower() == name.lower())
        return [file.location.resolve(f"/{other.relative_to(root)}") for other in found]

    def beside():
        return [file.location.parent.child(other.name) for other in sorted((root / path).parent.iterdir())]

    options = {name: str(value) for name, value in options.items()}
    return ViewRequest(file, Links(), options, find and finder(find), LinkResolver(named), beside)


def view_of(root, path, content, **options):
    return render(request_of(root, path, content, **options))


def html_of(root, path, content, **options):
    view = view_of(root, path, content, **options)
    return _templates.get_template(view.template).render(view=view)


def options_of(url):
    return dict(parse_qsl(urlsplit(unescape(url)).query))


def drawn(root, path, content, **options):
    wanted = PictureOptions.parse({name: str(value) for name, value in options.items()})
    return Image.open(io.BytesIO(draw(opened(root, path, content), wanted))).convert("RGB")


def first_picture(root, path, content, **options):
    """What a browser would get for the page's first `img`."""
    source = re.search(r'<img src="([^"]*)"', html_of(root, path, content, **options))[1]
    return drawn(root, path, content, **options_of(source))


def is_near(colour, expected):
    return all(abs(one - other) < 40 for one, other in zip(colour, expected, strict=True))
