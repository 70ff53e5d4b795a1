import pytest

from pocketleaf.bootstrap import hold_library
from pocketleaf.errors import NotFound, Refused
from pocketleaf.library.access import Access
from pocketleaf.settings import Settings, SourceSettings
from pocketleaf.state.accounts import OWNER
from pocketleaf.state.rights import Right

NAMES = ("family", "diary", "work")


@pytest.fixture
def library(tmp_path):
    sources = tuple(SourceSettings(name, str(tmp_path / name), writable=True) for name in NAMES)
    with hold_library(Settings(tmp_path / "data", sources)) as library:
        yield library


def test_a_member_has_only_what_was_given(library):
    member = library.state.accounts.add("member")
    library.state.rights.give(member, {"family": Right.WRITE, "diary": Right.READ, "gone": Right.WRITE})

    access = Access.of(library, member)

    assert (list(access.readable), list(access.may_write)) == (["family", "diary"], ["family"])
    with pytest.raises(NotFound, match="no source called work"):
        access.source("work")
    with pytest.raises(Refused, match="Only the owner"):
        access.require_owner()


def test_the_owner_has_everything_until_they_step_back(library):
    assert tuple(Access.of(library, OWNER).readable) == NAMES

    library.state.rights.give(OWNER, {"diary": Right.NONE})

    assert tuple(Access.of(library, OWNER).readable) == ("family", "work")
    assert Access.of(library, OWNER).manages
    assert tuple(Access.unrestricted(library).readable) == NAMES


def test_a_new_person_inherits_nothing_from_a_removed_one(library):
    first = library.state.accounts.add("member")
    library.state.rights.give(first, {"diary": Right.READ})
    library.state.accounts.remove(first)

    second = library.state.accounts.add("member")

    assert second != first
    assert tuple(Access.of(library, second).readable) == ()
