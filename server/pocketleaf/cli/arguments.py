"""This module declares the commands and their flags."""

import os
from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Sequence
from importlib.metadata import version
from typing import NoReturn

from pocketleaf.cli.config import load_settings
from pocketleaf.settings import Settings
from pocketleaf.settings.server import OPTIONS

_DATA_OPTIONS = ("config", "data_dir")
_SERVER_OPTIONS = tuple(name for name, option in OPTIONS.items() if not option.secret)
_SEARCH_OPTIONS = ("semantic", "semantic_model", "ocr", "ocr_languages")
_INDEX_OPTIONS = (*_DATA_OPTIONS, "agents", *_SEARCH_OPTIONS, "archive_mb", "no_archive")

_MODEL_OPTIONS = tuple(name for name in _SERVER_OPTIONS if name.startswith("model"))
_REFLECT_OPTIONS = (*_INDEX_OPTIONS, "writable", "remember_in", *_MODEL_OPTIONS)


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: {message}. See {self.prog} --help.\n")


def parse(arguments: Sequence[str] | None) -> Namespace:
    parser = _Parser(prog="pocketleaf", description="Your files and your agents' memory, on your phone.")
    parser.add_argument("--version", action="version", version=f"%(prog)s {version('pocketleaf')}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, purpose: str, options: Iterable[str] = _DATA_OPTIONS) -> ArgumentParser:
        return _add_options(commands.add_parser(name, help=purpose, description=purpose), options)

    _add_sources(command("serve", "serve folders to your browser and your phone", _SERVER_OPTIONS))
    command("demo", "serve a made-up library", _SERVER_OPTIONS)

    index = _add_sources(
        command("index", "bring the catalog and the index up to date, then exit", _INDEX_OPTIONS)
    )
    index.add_argument("--rebuild", action="store_true", help="read everything again")

    _add_sources(command("doctor", "check the sources, the data directory and the index", _INDEX_OPTIONS))

    _add_sources(command("reflect", "have the language model read new conversations now", _REFLECT_OPTIONS))

    search = command("search", "search what has been indexed", (*_DATA_OPTIONS, "semantic"))
    search.add_argument("query", nargs="+", metavar="QUERY")
    search.add_argument("--limit", type=int, default=20, metavar="N", help="how many results (default 20)")
    search.add_argument("--json", action="store_true", help="print a page of items, as the API does")

    tokens = command("token", "manage API tokens", ()).add_subparsers(dest="action", required=True)
    create = _add_options(tokens.add_parser("create", help="make a token and print it"), _DATA_OPTIONS)
    create.add_argument("name", metavar="NAME")
    create.add_argument("--source", action="append", metavar="NAME", help="only this source; may be repeated")
    create.add_argument("--read-only", action="store_true", help="it may neither write nor review")
    create.add_argument("--no-review", action="store_true", help="it may not keep, correct or forget")
    create.add_argument(
        "--link", action="store_true", help="it links a computer, whose source is called NAME"
    )
    _add_options(tokens.add_parser("list", help="show the tokens and their last use"), _DATA_OPTIONS)
    revoke = _add_options(tokens.add_parser("revoke", help="end the tokens of this name"), _DATA_OPTIONS)
    revoke.add_argument("name", metavar="NAME")

    _add_user_actions(command("user", "manage accounts", ()))
    backup = command("backup", "save all that can't be made again; safe while the server runs")
    backup.add_argument("file", metavar="FILE", help="- for standard output")
    restore = command("restore", "put a backup in place; stop the server first")
    restore.add_argument("file", metavar="FILE", help="- for standard input")

    mcp = command("mcp", "serve the agents' tools on standard input and output, through a running server", ())
    mcp.add_argument("--url", help="the server (default http://127.0.0.1:8484); set POCKETLEAF_TOKEN too")
    # Only for the list of commands: it reads its own arguments.
    command("hook", "add memories to an agent's prompts and tool calls, from a running server", ())

    given, rest = parser.parse_known_args(arguments)
    # argparse takes one run of positional arguments; sources may also stand after a flag.
    if rest and "sources" in given and not any(word.startswith("-") for word in rest):
        given.sources += rest
    elif rest:
        parser.error(f"{given.command} does not take {' '.join(rest)}")
    return given


def settings_of(given: Namespace) -> Settings:
    return load_settings(vars(given), getattr(given, "sources", ()), os.environ)


def _add_options(parser: ArgumentParser, names: Iterable[str]) -> ArgumentParser:
    for option in (OPTIONS[name] for name in names):
        if option.metavar:
            parser.add_argument(option.flag, metavar=option.metavar, help=option.help)
        else:
            parser.add_argument(option.flag, action="store_true", default=None, help=option.help)
    return parser


def _add_sources(parser: ArgumentParser) -> ArgumentParser:
    parser.add_argument("sources", nargs="*", metavar="SOURCE", help="[NAME=]PATH_OR_URL")
    return parser


def _add_user_actions(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(dest="action", required=True, metavar="ACTION")
    for name, purpose in {
        "list": "show the accounts and their rights",
        "add": "add an account, and print a link to choose its password",
        "grant": "change what someone may do with sources",
        "password": "set a password, asked for or read from standard input",
        "link": "print a one-time link to choose a new password",
        "rename": "change a name; single sign-on goes by it",
        "sign-out": "sign all of someone's devices out",
        "remove": "remove an account; no file is touched",
    }.items():
        action = _add_options(actions.add_parser(name, help=purpose, description=purpose), _DATA_OPTIONS)
        if name != "list":
            action.add_argument("name", metavar="NAME")
        if name == "rename":
            action.add_argument("new_name", metavar="NEW_NAME")
        if name in ("add", "grant"):
            for right, effect in {"read": "may read", "write": "may also write", "none": "can't see"}.items():
                action.add_argument(
                    f"--{right}", action="append", metavar="SOURCE", help=f"they {effect} this"
                )
