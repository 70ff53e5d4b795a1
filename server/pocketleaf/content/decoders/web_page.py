"""HTML and SVG: their words, and a page with its styles but without anything that acts."""

from xml.etree import ElementTree

import nh3

from pocketleaf.content.decoders import whole
from pocketleaf.content.file import File
from pocketleaf.content.html import html_to_text, shallow
from pocketleaf.content.text import decode
from pocketleaf.errors import Unreadable

READS = "a web page or a drawing"
MAX_BYTES = 16 << 20

_TAGS = (
    "style link main section tfoot font "
    "svg g path rect circle ellipse line polyline polygon text tspan defs linearGradient stop"
)
_ATTRIBUTES = (
    "align alt bgcolor border cellpadding cellspacing class color colspan dir height hidden href id lang "
    "name open rel rowspan src start style title valign width "
    "cx cy d dx dy fill fill-rule font-size offset opacity points r rx ry stop-color stroke stroke-width "
    "text-anchor transform viewBox x x1 x2 y y1 y2"
)


def html(file: File) -> str:
    """A frame's sandbox and policy already stop scripts. This also drops forms, redirects and prefetching."""
    source = decode(whole(file, MAX_BYTES))
    if source is None:
        raise Unreadable("It is not text.")
    return nh3.clean(
        shallow(source),
        tags=nh3.ALLOWED_TAGS - {"area", "map"} | set(_TAGS.split()),
        clean_content_tags={"script", "title", "template"},
        attributes={"*": set(_ATTRIBUTES.split())},
        link_rel=None,
        url_schemes={"http", "https", "mailto", "tel", "data"},
    )


def text(file: File) -> str:
    if file.location.suffix != ".svg":
        return html_to_text(html(file))
    drawing = ElementTree.fromstring(whole(file, MAX_BYTES))
    labels = (label for name in ("title", "desc", "text") for label in drawing.iterfind(f".//{{*}}{name}"))
    return "\n".join(" ".join(label.itertext()) for label in labels)
