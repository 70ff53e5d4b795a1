"""What holds for every file type."""

import subprocess
import sys
from collections import Counter

import pytest

from pocketleaf.filetypes.registry import FILE_TYPES
from pocketleaf.web.display.icons import icon
from tests.support import documents
from tests.support.previews import view_of

DECODING_LIBRARIES = {"PIL", "apsw", "av", "mammoth", "numpy", "pillow_heif", "pypdfium2", "python_calamine"}
VIEW_LIBRARIES = {"jinja2", "latex2mathml", "mdit_py_plugins", "pygments", "starlette"}


def imported_by(*modules):
    code = f"import sys, {', '.join(modules)}; print(*sys.modules)"
    return set(subprocess.check_output([sys.executable, "-c", code], text=True).split())


def test_an_ending_belongs_to_one_type():
    suffixes = Counter(suffix for file_type in FILE_TYPES for suffix in file_type.suffixes)
    assert [suffix for suffix, count in suffixes.items() if count > 1] == []
    assert all(suffix.startswith(".") and suffix == suffix.lower() for suffix in suffixes)


def test_every_label_has_an_icon():
    assert all("<path" in icon(file_type.label.icon) for file_type in FILE_TYPES if file_type.label)


def test_declaring_the_types_imports_no_heavy_library():
    assert not imported_by("pocketleaf.filetypes.registry") & (DECODING_LIBRARIES | VIEW_LIBRARIES)


def test_the_worker_imports_no_library_of_a_view_or_a_decoder():
    assert not imported_by("pocketleaf.sync.worker") & (DECODING_LIBRARIES - {"numpy"} | VIEW_LIBRARIES)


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
