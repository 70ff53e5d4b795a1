"""This is the `pocketleaf` command. Each subcommand is a `run_` function, imported only when it is chosen."""

import os
import sys
from collections.abc import Sequence
from importlib import import_module

from pocketleaf.errors import BadInput, PocketleafError

# These commands are in a module of another name.
_MODULES = {"demo": "serve", "doctor": "index", "restore": "backup", "token": "accounts", "user": "accounts"}


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    # A flag may stand before the word, and a usage error's exit status would block the prompt.
    if "hook" in arguments and (arguments[0] == "hook" or arguments[0].startswith("--")):
        from pocketleaf.cli import hook

        hook.run_hook([word for word in arguments if word != "hook"])
    from pocketleaf.footprint import loading_code

    try:
        with loading_code():
            from pocketleaf.cli.arguments import parse

            given = parse(arguments)
            module = import_module(f"{__name__}.{_MODULES.get(given.command, given.command)}")
        return int(getattr(module, f"run_{given.command}")(given) or 0)
    except PocketleafError as error:
        print(f"pocketleaf: {error}", file=sys.stderr)
        return 2 if isinstance(error, BadInput) else 1
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        # This happens under `| head`. Python would complain once more as it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
