"""What holds for every file type."""

import subprocess
import sys

import pytest

from pocketleaf.filetypes.registry import types_by_suffix
from pocketleaf.model import Location, SourceName
from pocketleaf.web.display.images import icon
from tests.support import documents
from tests.support.previews import view_of

DECODING_LIBRARIES = {"PIL", "apsw", "av", "mammoth", "pillow_heif", "pypdfium2", "python_calamine"}
VIEW_LIBRARIES = {"jinja2", "latex2mathml", "mdit_py_plugins", "pygments", "starlette"}


def imported_by(*modules, then="pass"):
    code = f"import sys, {', '.join(modules)}; {then}; print(*sys.modules)"
    return set(subprocess.check_output([sys.executable, "-c", code], text=True).split())


def test_every_ending_is_written_as_a_location_gives_it():
    assert all(Location(SourceName("notes"), f"a{suffix}").suffix == suffix for suffix in types_by_suffix())


def test_every_label_has_an_icon():
    assert all("<path" in icon(each.label.icon) for each in types_by_suffix().values() if each.label)


def test_the_worker_loads_all_types_without_a_library_of_a_view_or_a_decoder():
    imported = imported_by("pocketleaf.sync.worker", then="pocketleaf.filetypes.registry.types_by_suffix()")
    assert "pocketleaf.filetypes.pdf" in imported
    assert not imported & (DECODING_LIBRARIES | VIEW_LIBRARIES)


def test_a_decoder_process_starts_without_the_libraries_of_other_types():
    modules = [f"pocketleaf.filetypes.{name}" for name in ("archive", "database", "image", "media", "pdf")]
    assert not imported_by(*modules) & {"markdown_it", "nh3", "yaml"}


def is_data(value):
    if isinstance(value, dict):
        return all(map(is_data, value.values()))
    if isinstance(value, list | tuple):
        return all(map(is_data, value))
    if hasattr(value, "__dataclass_fields__"):
        return is_data(vars(value))
    return isinstance(value, str | int | float | None)


@pytest.mark.parametrize(
    ("name", "make"),
    [
        ("a.md", lambda: "# One"),
        ("a.py", lambda: "one = 1"),
        ("a.json", lambda: '{"one": [1]}'),
        ("a.csv", lambda: "one,two\n1,2"),
        ("a.html", lambda: "<p>One"),
        ("a.pdf", lambda: documents.pdf("One")),
        ("a.png", documents.picture),
        ("a.mp3", documents.sound),
        ("a.zip", lambda: documents.zipped({"a": "b"})),
        ("a.epub", lambda: documents.epub("<p>One</p>")),
        ("damaged.docx", lambda: "One"),
    ],
)
def test_a_template_gets_data_and_nothing_that_it_could_query(root, name, make):
    assert is_data(view_of(root, name, make()))
