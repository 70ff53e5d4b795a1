"""This module prints what a starting server has to say."""

import sys
from collections.abc import Sequence

from pocketleaf.library.core import Library
from pocketleaf.library.household.people import People
from pocketleaf.settings import Settings, SourceSettings
from pocketleaf.settings.agent_folders import AGENT_FOLDERS
from pocketleaf.settings.server import is_loopback
from pocketleaf.state.accounts import OWNER
from pocketleaf.web.addresses import reachable_origins


def print_welcome(library: Library, port: int) -> None:
    settings = library.settings
    addresses = addresses_of(settings, port)
    served = "a made-up demo library" if settings.demo else ", ".join(library.sources) or "no source yet"
    print(f"Pocketleaf is serving {served}")
    for address in addresses:
        print(f"  {address}/")
    if settings.container and not settings.public_url:
        print("From another device, put this machine's name or address in place of 127.0.0.1.")
    if settings.agents:
        _print_agent_folders(settings.sources)
    if not library.sources:
        print("To see a folder, name it: pocketleaf serve ~/notes")
    if settings.no_auth:
        print("Sign-in is off, so only this machine is let in.")
    elif is_loopback(settings.host) and not settings.public_url:
        print("Only this machine can reach it. For a phone, add --host 0.0.0.0")
    # An owner with a name of their own gets in through single sign-on.
    named = library.state.accounts.named(OWNER.name) is None
    if not (
        settings.no_auth or library.state.accounts.has_password(OWNER) or (settings.single_sign_on and named)
    ):
        _print_setup_link(f"{addresses[0]}/setup/{People(library).invite(OWNER)}")
    sys.stdout.flush()


def addresses_of(settings: Settings, port: int) -> list[str]:
    """Return the server's addresses, with the likeliest for a phone first."""
    origins = filter(
        None, (settings.public_origin, *reachable_origins(settings.host, port, container=settings.container))
    )
    return [origin + settings.base_path for origin in dict.fromkeys(origins)]


def _print_agent_folders(sources: Sequence[SourceSettings]) -> None:
    found = [source for source in sources if source.agent]
    if not found:
        usual = ", ".join(folder.below_home for folder in AGENT_FOLDERS)
        print(f"No agent folder was found under HOME. The usual ones are {usual}.")
        return
    mode = "with writable memory" if any(source.writable for source in found) else "read-only"
    print(f"Agent folders found, {mode} and without their settings or credentials:")
    for source in found:
        print(f"  {source.name}: {source.agent}, {source.url}")


def _print_setup_link(link: str) -> None:
    import segno

    print(f"\nOpen this link, or scan it, to choose your password. It works once.\n  {link}\n")
    segno.make(link).terminal(compact="utf" in sys.stdout.encoding.lower(), border=2)
