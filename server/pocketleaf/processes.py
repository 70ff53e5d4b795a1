"""Runs a function in a child process that ends with its parent.

A process from `multiprocessing` would outlive a parent that is killed.
"""

import os
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection, Pipe

# What Python and its libraries need in order to start. None of these holds a password or a key.
_HARMLESS_VARIABLES = ("PATH", "HOME", "LANG", "LC_", "PYTHON", "LD_", "DYLD_")


class ChildProcess:
    """A ChildProcess calls `function` with the other end of `channel`. `name` tells it apart in `ps`.

    The function is pickled, so it is one of a module or a `partial` of one. An `untrusted` child gets
    no secrets from the environment and can't write to the log. One in its `own_session` ignores Ctrl-C.
    """

    def __init__(
        self,
        name: str,
        function: Callable[[Connection], None],
        *,
        untrusted: bool = False,
        own_session: bool = False,
    ) -> None:
        self.channel, child_end = Pipe()
        harmless = {key: value for key, value in os.environ.items() if key.startswith(_HARMLESS_VARIABLES)}
        with child_end:
            self.process = subprocess.Popen(
                # `-P` keeps the working folder, which may hold anyone's files, off the import path.
                [sys.executable, "-P", "-m", __name__, name, str(child_end.fileno())],
                pass_fds=[child_end.fileno()],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL if untrusted else None,
                env=harmless if untrusted else None,
                start_new_session=own_session,
            )
        # The arguments go through the channel, as anyone on the machine can read a command line.
        self.send(function)

    def send(self, message: object) -> None:
        """Send a message, or drop it if the child has ended, which the next read or poll will show."""
        with suppress(ConnectionError):
            self.channel.send(message)

    def stop(self) -> None:
        self.process.kill()
        self.process.communicate()
        self.channel.close()


def _exit_with_parent() -> None:
    # The parent never writes to standard input, so this returns when the system closes the parent's end.
    os.read(0, 1)
    os._exit(0)


if __name__ == "__main__":
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    with suppress(EOFError, ConnectionError, KeyboardInterrupt):
        channel = Connection(int(sys.argv[2]))
        channel.recv()(channel)
    # An orderly exit would wait for threads, and one may be stuck on a dead mount.
    os._exit(0)
