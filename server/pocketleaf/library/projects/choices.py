"""An account's choices rename, merge and hide its projects. Each is stored under a project's id."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class ProjectChoices:
    # Every name that a project was given, the current one last. Memories may state an earlier one.
    names: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    # The project that each one was merged into.
    merged: Mapping[str, str] = field(default_factory=dict)
    hidden: tuple[str, ...] = ()
