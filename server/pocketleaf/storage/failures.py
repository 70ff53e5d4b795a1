"""These functions word a source's errors, in the same way for every backend."""

import errno
import socket
import ssl
from collections.abc import Iterator
from contextlib import contextmanager

from pocketleaf.errors import NotFound, Offline, PocketleafError, Refused
from pocketleaf.settings import SourceSettings

_MAX_DETAIL = 200


class Rejected(Offline):
    """The server is there, but a login, a key or a setting is wrong. Trying again soon won't help."""


class Slow(Offline):
    """The caller stopped waiting. The server may still answer."""


def missing(path: str) -> NotFound:
    """Return the error for a missing file, or for a hidden one, so that its name can't be probed for."""
    return NotFound(f"{path} does not exist. It may have been moved or deleted.")


def not_a_folder(path: str) -> NotFound:
    return NotFound(f"{path} is not a folder.")


def not_a_file(path: str) -> Refused:
    return Refused(f"{path} is not a regular file.")


def forbidden(path: str) -> Refused:
    return Refused(f"{path} can't be opened: the server does not allow it.")


def leads_outside(path: str) -> Refused:
    return Refused(
        f"{path} is a link that leads out of this source, so it is not followed. To see what it "
        "points at, add that folder as a source of its own: pocketleaf serve NAME=FOLDER"
    )


def login_refused(settings: SourceSettings, what: str = "the username and the password") -> Rejected:
    return Rejected(f"{settings.server} refused the login. Check {what}.")


def ssl_context(settings: SourceSettings) -> ssl.SSLContext | None:
    """Return a context for the source's private certificate authority, if it names one."""
    if not settings.ca_file:
        return None
    try:
        context = ssl.create_default_context(cafile=settings.ca_file)
    except OSError:
        raise Rejected(f"ca_file: {settings.ca_file} is missing or is not a PEM certificate.") from None
    # Python 3.13 would refuse what `openssl req -x509` makes, and older ones a server's own certificate.
    context.verify_flags = context.verify_flags & ~ssl.VERIFY_X509_STRICT | ssl.VERIFY_X509_PARTIAL_CHAIN
    return context


def explain(error: Exception, settings: SourceSettings) -> Offline:
    """Describe a library's error by the system's error that lies beneath it."""
    server = settings.server
    for cause in _causes(error):
        if isinstance(cause, Offline):
            return cause
        if isinstance(cause, ssl.SSLCertVerificationError) and hasattr(cause, "verify_message"):
            advice = (
                f"It must be signed by the authority in {settings.ca_file}, be in date and name the server."
                if settings.ca_file
                else "If it comes from your own certificate authority, name that authority's file as ca_file "
                "in the config file."
            )
            return Rejected(f"The certificate of {server} is not trusted ({cause.verify_message}). {advice}")
        if isinstance(cause, ssl.SSLError) and getattr(cause, "reason", "") == "WRONG_VERSION_NUMBER":
            return Rejected(f"{server} does not speak HTTPS. Check the port, or use plain HTTP.")
        if isinstance(cause, TimeoutError):
            return Offline(f"{server} did not answer within {settings.timeout:g} s. It may be asleep or off.")
        if isinstance(cause, socket.gaierror):
            return Offline(f"The name {server} was not found. Check its spelling, and the network.")
        if isinstance(cause, ConnectionRefusedError):
            return Offline(f"{server} refused the connection. Check the port, and that the server runs.")
        if isinstance(cause, OSError) and cause.errno in (errno.EHOSTUNREACH, errno.ENETUNREACH):
            return Offline(f"{server} can't be reached. It may be asleep or off.")
        if isinstance(cause, ConnectionError | EOFError):
            return Offline(f"The connection to {server} was lost.")
    detail = " ".join(settings.redact(str(error)).split())[:_MAX_DETAIL].rstrip(".")
    return Offline(f"{server} failed: {detail or type(error).__name__}.")


@contextmanager
def explained(settings: SourceSettings) -> Iterator[None]:
    """Turn a library's error into `Offline`. The original is not chained on, as it can quote secrets."""
    try:
        yield
    except PocketleafError:
        raise
    except Exception as error:  # noqa: BLE001
        raise explain(error, settings) from None


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    seen = set()
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        yield error
        error = error.__cause__ or error.__context__
