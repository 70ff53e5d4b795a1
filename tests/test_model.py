import posixpath

from hypothesis import given
from hypothesis import strategies as st

from pocketleaf.catalog.order import name_key
from pocketleaf.errors import BadInput
from pocketleaf.library import cursors
from pocketleaf.model import Location, SourceName, SourceSet
from pocketleaf.storage import names

paths = st.lists(st.sampled_from(["..", ".", "", "a", "b c", "\0", "...", "\\"]), max_size=6).map("/".join)


@given(paths)
def test_location_is_refused_or_lies_within_its_source(path):
    try:
        location = Location(SourceName("notes"), path)
    except BadInput:
        return
    assert posixpath.normpath(f"/root/{location.path}") == f"/root/{path}".removesuffix("/")
    assert SourceSet([location.source]).locate(str(location)) == location


@given(paths)
def test_reference_never_leads_out_of_the_source(reference):
    target = Location(SourceName("notes"), "a/note.md").resolve(reference)

    assert target is None or (target.source == "notes" and ".." not in target.parts)


@given(st.binary())
def test_any_name_on_disk_is_valid_text_and_turns_back(raw):
    name = raw.decode(errors="surrogateescape")

    assert names.to_disk(names.from_disk(name).encode().decode()) == name


@given(st.floats(allow_nan=False, allow_infinity=False), st.text())
def test_cursor_turns_back(number, text):
    assert cursors.decode(cursors.encode((number, text))) == (number, text)


def test_names_sort_as_people_count():
    ordered = ["a2.md", "A10.md", "éclair", "Eddy", "plan.md", "plan 2.md", "plan 010.md"]

    assert sorted(ordered[3:] + ordered[:3], key=name_key) == ordered
