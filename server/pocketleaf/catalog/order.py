"""A folder is listed in one of these orders. The `by_*` columns of `nodes` hold the same keys."""

import re
import unicodedata
from enum import Flag, StrEnum

from pocketleaf.model import Node

Key = tuple[float, str]
# The key of a folder in the order of dates taken, which is before that of any date.
FOLDERS_FIRST = -1e12

_DIGITS = re.compile(r"0*([0-9]+)")
_ACCENTS = re.compile("[\u0300-\u036f]")


class Omit(Flag):
    """A list leaves out clutter, and a grid also the companions of its photos, such as RAW files."""

    NOTHING = 0
    CLUTTER = 1
    COMPANIONS = 2


class Order(StrEnum):
    """The last four are the first four backwards: they have the same keys, and list the highest first."""

    TIME = "time"
    NAME = "name"
    SIZE = "size"
    TAKEN = "taken"
    OLDEST = "oldest"
    NAME_BACKWARDS = "name-backwards"
    SMALLEST = "smallest"
    FIRST_TAKEN = "first-taken"

    @property
    def backwards(self) -> bool:
        return self in _FORWARDS

    @property
    def reverse(self) -> "Order":
        return (_FORWARDS | {forwards: other for other, forwards in _FORWARDS.items()})[self]

    @property
    def column(self) -> str:
        columns = {
            Order.TIME: "by_time",
            Order.NAME: "by_type",
            Order.SIZE: "by_size",
            Order.TAKEN: "by_taken",
        }
        return columns[_FORWARDS.get(self, self)]

    def key(self, node: Node) -> Key:
        """Return a key that puts the newest, the folders or the largest first, and then sorts by name."""
        taken = node.modified if node.taken is None else node.taken
        first = {
            Order.TIME: -node.modified,
            Order.NAME: int(not node.is_folder),
            Order.SIZE: -node.size,
            Order.TAKEN: FOLDERS_FIRST if node.is_folder else -taken,
        }
        return first[_FORWARDS.get(self, self)], name_key(node.name)

    def follows(self, key: Key, other: Key) -> bool:
        return key < other if self.backwards else key > other


_FORWARDS = {
    Order.OLDEST: Order.TIME,
    Order.NAME_BACKWARDS: Order.NAME,
    Order.SMALLEST: Order.SIZE,
    Order.FIRST_TAKEN: Order.TAKEN,
}


def name_key(name: str) -> str:
    """Return a key that sorts `a2` before `A10` and `é` beside `e`. No two names share one."""
    return natural(name) + "\x01" + name


def natural(name: str) -> str:
    folded = _ACCENTS.sub("", unicodedata.normalize("NFKD", name.casefold()))
    # The dot sorts first, so that `plan.md` comes before `plan 2.md`.
    return _DIGITS.sub(lambda run: f"{len(run[1]):03}{run[1]}", folded).replace(".", "\x02")
