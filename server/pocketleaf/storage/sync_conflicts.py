"""A program that syncs keeps both versions of a file that was changed in two places. One gets a new name."""

import re

# What each program puts before the ending.
_MARK = re.compile(
    r"""
    (?: \.sync-conflict-\d{8}-\d{6} (?:-[A-Z0-9]{7})?  # Syncthing
      | _conflict-\d{8}-\d{6}  # ownCloud
      | (?P<after_computer> _[A-Z][a-z]{2}-\d\d-\d{4,6}-\d{4}_[A-Za-z]*Conflict (?:_\d+)? )  # Synology
      # Dropbox in several languages, Nextcloud, Qsync, Obsidian, Seafile, Proton Drive and pCloud.
      | \ ?\( [^()]* (?i: conflicted\ copy | in\ Konflikt\ stehende\ Kopie | copie\ en\ conflit
                        | copia\ en\ conflicto | SFConflict | \#\ Edit\ conflict ) [^()]* (?:\(\d+\))? \)
      | \ [(\[]conflicted (?:\ \d+)? [)\]]
    ) (?= (?:\.[^.\ ]+)* \Z)
    """,
    re.VERBOSE,
)


def original_names(name: str) -> list[str]:
    """Return the names that a conflict copy's original may have, the likeliest first, or else none."""
    if not (mark := _MARK.search(name)):
        return []
    start, ending = name[: mark.start()], name[mark.end() :]
    # Synology adds the computer's name, which may have underscores of its own.
    cuts = (
        [at for at, letter in enumerate(start) if letter == "_"] if mark["after_computer"] else [len(start)]
    )
    return [found for at in reversed(cuts) if (found := start[:at] + ending).strip(".")]


def is_conflict_copy(name: str) -> bool:
    return bool(original_names(name))
