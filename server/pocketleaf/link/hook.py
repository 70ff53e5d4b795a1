"""`link.py hook` is the agents' hook. It tells the server nothing of a project that is left out."""

from __future__ import annotations

import os
import sys

from pocketleaf.cli.hook import run_hook

OWN_FOLDER = os.path.join(os.path.expanduser("~"), ".pocketleaf")
# It has one folder on each line.
LEFT_OUT_FILE = os.path.join(OWN_FOLDER, "left-out.txt")


def left_out_folders() -> list[str]:
    try:
        with open(LEFT_OUT_FILE, encoding="utf-8-sig") as file:
            return [os.path.expanduser(line.strip()) for line in file if line.strip()]
    except FileNotFoundError:
        return []


def lies_in(path: str, folders: list[str]) -> bool:
    """Tell whether a path is at or below one of the folders, also through a link or in other letter case."""

    def spellings(name: str) -> set[str]:
        return {
            composed(os.path.join(spell(name), "")).lower() for spell in (os.path.abspath, os.path.realpath)
        }

    starts = tuple(each for folder in folders for each in spellings(folder))
    return bool(starts) and any(each.startswith(starts) for each in spellings(path))


def composed(name: str) -> str:
    """Join accents to their letters. macOS takes a name in either spelling."""
    if name.isascii():
        return name
    import unicodedata

    return unicodedata.normalize("NFC", name)


def is_private(address: str) -> bool:
    """Tell whether an IP address is one of this computer, a home network or a VPN such as Tailscale."""
    import ipaddress

    parsed = ipaddress.ip_address(address.partition("%")[0])
    return not (getattr(parsed, "ipv4_mapped", None) or parsed).is_global


def _is_of_shared_project(event: bytes) -> bool:
    if not (folders := left_out_folders()):
        return True
    import json

    fields = json.loads(event)
    places = [fields.get("cwd") or os.getcwd(), *(fields.get("workspace_roots") or ())]
    return not any(lies_in(place, folders) for place in places)


if __name__ in ("__main__", "link") and sys.argv[1:2] == ["hook"]:
    run_hook(sys.argv[2:], _is_of_shared_project, is_private)
