"""A folder is listed in one of these orders. The `by_*` columns of `nodes` hold the same keys."""

import re
import unicodedata
from enum import StrEnum

from pocketleaf.model import Node

Key = tuple[float, str]

_DIGITS = re.compile(r"0*([0-9]+)")
_ACCENTS = re.compile("[\u0300-\u036f]")


class Order(StrEnum):
    """The last three are the first three backwards: they have the same keys, and list the highest first."""

    TIME = "time"
    NAME = "name"
    SIZE = "size"
    OLDEST = "oldest"
    NAME_BACKWARDS = "name-backwards"
    SMALLEST = "smallest"

    @property
    def backwards(self) -> bool:
        return self in _FORWARDS

    @property
    def column(self) -> str:
        columns = {Order.TIME: "by_time", Order.NAME: "by_type", Order.SIZE: "by_size"}
        return columns[_FORWARDS.get(self, self)]

    def key(self, node: Node) -> Key:
        """Return a key that puts the newest, the folders or the largest first, and then sorts by name."""
        first = {Order.TIME: -node.modified, Order.NAME: int(not node.is_folder), Order.SIZE: -node.size}
        return first[_FORWARDS.get(self, self)], name_key(node.name)

    def follows(self, key: Key, other: Key) -> bool:
        return key < other if self.backwards else key > other


_FORWARDS = {Order.OLDEST: Order.TIME, Order.NAME_BACKWARDS: Order.NAME, Order.SMALLEST: Order.SIZE}


def name_key(name: str) -> str:
    """Return a key that sorts `a2` before `A10` and `é` beside `e`. No two names share one."""
    return natural(name) + "\x01" + name


def natural(name: str) -> str:
    folded = _ACCENTS.sub("", unicodedata.normalize("NFKD", name.casefold()))
    # The dot sorts first, so that `plan.md` comes before `plan 2.md`.
    return _DIGITS.sub(lambda run: f"{len(run[1]):03}{run[1]}", folded).replace(".", "\x02")
