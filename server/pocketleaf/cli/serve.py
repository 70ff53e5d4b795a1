"""This module runs `pocketleaf serve` and `pocketleaf demo`."""

import signal
import socket
import sys
from argparse import Namespace
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import uvicorn

from pocketleaf import footprint, logs
from pocketleaf.bootstrap import hold_library
from pocketleaf.cli.arguments import settings_of
from pocketleaf.cli.welcome import print_welcome
from pocketleaf.errors import Refused
from pocketleaf.library import data_dir
from pocketleaf.library.access import Access
from pocketleaf.library.household.sign_in import set_password
from pocketleaf.settings import Settings, SourceSettings
from pocketleaf.state.accounts import OWNER
from pocketleaf.web.app import create_app

# How long a download may hold up stopping.
GRACE_SECONDS = 3
# Longer than a phone's pause between two taps, and than a proxy keeps an idle connection.
KEEP_ALIVE_SECONDS = 130


def run_serve(given: Namespace) -> None:
    _serve(settings_of(given))


def run_demo(given: Namespace) -> None:
    """Serve the demo from a temporary folder. A real data directory is used only if the flag names it."""
    from pocketleaf import demo

    settings = settings_of(given)
    with TemporaryDirectory(prefix="pocketleaf-demo-") as temporary:
        folders = demo.write_library(Path(temporary, "library"))
        sources = tuple(SourceSettings(folder.name, str(folder), writable=True) for folder in folders)
        home = settings.data_dir if given.data_dir else Path(temporary, "data")
        settings = replace(settings, sources=sources, data_dir=home, demo=True)
        with hold_library(settings) as library:
            demo.write_history(Access.unrestricted(library))
        _serve(settings)


def _serve(settings: Settings) -> None:
    settings.check()
    logs.to_stderr()
    footprint.limit_memory()
    # Uvicorn raises the signal again once it has stopped; the default action would skip the clean-up.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    with (
        hold_library(settings) as library,
        _listen(settings) as listener,
    ):
        data_dir.use_for_temp_files(settings.data_dir)
        # A password that differs from the last start's signs every device out.
        if settings.password and not library.state.accounts.password_matches(OWNER, settings.password):
            set_password(library.state, OWNER, settings.password)
        with library.syncing():
            config = uvicorn.Config(
                create_app(library),
                log_config=None,
                # Addresses hold file names, searches and one-time links.
                access_log=False,
                server_header=False,
                proxy_headers=False,
                ws="none",
                timeout_keep_alive=KEEP_ALIVE_SECONDS,
                timeout_graceful_shutdown=GRACE_SECONDS,
            )
            print_welcome(library, listener.getsockname()[1])
            uvicorn.Server(config).run([listener])


def _listen(settings: Settings) -> socket.socket:
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    try:
        listener = socket.create_server(
            (settings.host, settings.port), family=family, dualstack_ipv6=settings.host == "::"
        )
    except (OSError, TypeError) as error:
        cause = str(getattr(error, "strerror", error)).partition(" (")[0]
        raise Refused(
            f"Can't listen on {settings.host}:{settings.port}: {cause}. Choose another --port or --host."
        ) from None
    # Connections inherit it. Without it a small reply waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
