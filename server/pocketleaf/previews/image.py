"""Photos and drawings."""

from pocketleaf.previews.preview import Preview, View, Viewing


def show(viewing: Viewing) -> View:
    location = viewing.file.location
    return View("previews/image.html", {"name": location.name, "source": viewing.links.raw(location)})


PREVIEW = Preview({".jpg", ".jpeg", ".png", ".gif", ".webp", ".avif", ".bmp", ".ico", ".svg"}, show)
