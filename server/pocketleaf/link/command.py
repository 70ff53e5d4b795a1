"""This is the command line. It asks before it sends or changes anything, unless it is told not to."""

from __future__ import annotations

import os
import re
import shlex
import signal
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from pocketleaf.agents.hooked_events import EVENTS
from pocketleaf.agents.installer import (
    connected_settings,
    disconnected_settings,
    hook_command,
    save_files,
    settings_files,
)
from pocketleaf.link.config import (
    CONFIG_FILE,
    DROPPED_FILE,
    IMPORT_LINK,
    PROGRESS_FILE,
    READ_ONLY_FILE,
    SCRIPT_FILE,
    TOKEN_FILE,
    Config,
    LinkError,
    Progress,
)
from pocketleaf.link.connection import Connection, Revoked
from pocketleaf.link.exchange import Exchange, report
from pocketleaf.link.files import Inventory
from pocketleaf.link.hook import LEFT_OUT_FILE, OWN_FOLDER, left_out_folders
from pocketleaf.link.projects import is_transcript, path_on_disk
from pocketleaf.link.service import LOG_FILE, remove_service, service_file, start_service
from pocketleaf.settings.agent_folders import AGENT_FOLDERS


def main() -> None:
    import argparse

    parser = argparse.ArgumentParser(description="Link this computer's agents to a Pocketleaf server.")
    parser.add_argument(
        "action",
        nargs="?",
        choices=("install", "run", "list", "uninstall"),
        default="install",
        help="set the link up (the default), keep exchanging, name each file that is sent, or undo it all",
    )
    parser.add_argument("--url", help="the server's address; POCKETLEAF_TOKEN holds the token")
    parser.add_argument(
        "--once", action="store_true", help="exchange once without asking, and install nothing"
    )
    parser.add_argument("--yes", action="store_true", help="install without asking")
    parser.add_argument(
        "--leave-out", action="append", default=[], metavar="FOLDER", help="from now on, send nothing of it"
    )
    parser.add_argument(
        "--read-only", action=argparse.BooleanOptionalAction, help="from now on, refuse all writing"
    )
    given = parser.parse_args()
    with _reporting(keeps_running=given.action == "run" and not given.once):
        _act(given)


def serve() -> None:
    """Keep exchanging with the saved settings, as the service does."""
    with _reporting(keeps_running=True):
        Exchange(Config(), TOKEN_FILE.read_text().strip()).run()


@contextmanager
def _reporting(*, keeps_running: bool) -> Iterator[None]:
    # This lets the note of what was sent be saved when the system stops the service.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0 if keeps_running else 1))
    try:
        yield
    except (LinkError, OSError, ValueError) as error:
        report(f"Pocketleaf link: {error}")
        # Neither systemd nor launchd starts a service again that ended with 0.
        sys.exit(0 if isinstance(error, Revoked) and keeps_running else 1)
    except KeyboardInterrupt:
        sys.exit("\nStopped.")
    except EOFError:
        sys.exit("\nWithout a terminal to ask in, add --yes or --once.")


def _act(given: Any) -> None:
    config = Config()
    _leave_out(given.leave_out)
    if given.read_only:
        save_files({READ_ONLY_FILE: ""})
    elif given.read_only is not None:
        READ_ONLY_FILE.unlink(missing_ok=True)
    if given.action == "uninstall":
        _uninstall(config)
        return
    if given.action == "list":
        print(*sorted(Inventory(Progress()).files.values()), sep="\n")
        return
    url = (given.url or config.url or os.environ.get("POCKETLEAF_URL") or "").rstrip("/")
    # The saved token goes to no other server than its own.
    saved = TOKEN_FILE.read_text() if url == config.url and TOKEN_FILE.exists() else ""
    token = (os.environ.get("POCKETLEAF_TOKEN") or saved).strip()
    is_adjusting = token == saved != "" and (given.leave_out or given.read_only is not None)
    config.url = url
    if given.once:
        exchange = Exchange(config, token)
        exchange.once()
        print(f"Sent {_counted(exchange.sent, 'file')} as {exchange.name}, and wrote {exchange.written}.")
        sys.exit(1 if exchange.failed else 0)
    elif given.action == "run":
        Exchange(config, token).run()
    elif is_adjusting and not given.yes:
        print("That is saved, and a running link heeds it at once.")
    else:
        _install(config, token, asks=not given.yes)


def _install(config: Config, token: str, *, asks: bool) -> None:
    import py_compile

    def agrees(question: str, *, usual: bool = True) -> bool:
        answer = input(f"{question} [{'Y/n' if usual else 'y/N'}] ").strip().lower() if asks else "y"
        return answer.startswith("y") if answer else usual

    Connection(config.url, token, "")  # A wrong address is refused before any question.
    while (projects := _describe()) and asks:
        answer = input("Type the numbers of the projects to leave out, or press Enter to go on: ")
        if not (numbers := [int(each) for each in re.findall("[0-9]+", answer)]):
            break
        _leave_out([str(projects[number - 1]) for number in numbers if 0 < number <= len(projects)])
    if not agrees(f"Send these to {config.url}?", usual=False):
        print("Nothing was sent.")
        return
    question = "Write your decisions back into memory, instruction and skill files?"
    if not READ_ONLY_FILE.exists() and not agrees(question):
        save_files({READ_ONLY_FILE: ""})
    exchange = Exchange(config, token)
    exchange.once(transcripts=False)
    print(f"This computer is linked as {exchange.name}.")
    save_files({SCRIPT_FILE: Path(sys.argv[0]).read_text(encoding="utf-8")})
    py_compile.compile(str(SCRIPT_FILE))
    found = [agent for agent in EVENTS if settings_files(agent)[0].parent.is_dir()]
    if found and agrees(f"Set up recall (the hook and MCP) for {', '.join(found)}?"):
        config.agents = sorted({*config.agents, *(each for each in found if _connect(each, config, token))})
    config.save(token)
    if agrees(f"Keep the link running in the background ({service_file()})?"):
        try:
            start_service()
            print("It is running, and sends the conversations now.")
            return
        except LinkError as error:
            report(error)
    print("Sending the conversations…")
    exchange.once()
    print(f"To keep it up to date, run: python3 {shlex.quote(str(SCRIPT_FILE))} run")


def _describe() -> list[Path]:
    """Print what would be sent, and return the projects in the order of their numbers."""
    inventory = Inventory(Progress())
    counts, sizes = Counter[tuple[Path, bool]](), Counter[Path]()
    for path, stamp in inventory.stamps.items():
        if stamp and (place := inventory.locate(path)):
            counts[place[0], is_transcript(path)] += 1
            sizes[place[0]] += stamp[1]
    print("\nThe link sends agents' memory, instructions, skills and conversations, and no settings or keys:")
    for agent in AGENT_FOLDERS:
        if (folder := inventory.folders.get(agent.below_home)) and sizes[folder]:
            amounts = f"{_counted(counts[folder, True], 'conversation')}, {counts[folder, False]} other"
            print(f"     {agent.agent}, in {folder}: {amounts}, {sizes[folder] / 1e6:.1f} MB")
    projects = sorted(each for each in inventory.projects if each in inventory.folders)
    print("Of each project that a conversation names, now or later: instructions, decisions and Git remote.")
    for number, path in enumerate(projects, 1):
        files = _counted(counts[path_on_disk(path), False], "file")
        print(f"{number:3}. {path_on_disk(path)}: {files}, {inventory.projects[path] or 'no remote'}")
    for name in left_out_folders():
        print(f"Left out, with its conversations and memory, and the databases that may hold them: {name}")
    print(f"`python3 {shlex.quote(sys.argv[0])} list` names every file.\n")
    return [path_on_disk(path) for path in projects]


def _connect(agent: str, config: Config, token: str) -> bool:
    command = hook_command(["-c", IMPORT_LINK, SCRIPT_FILE.as_posix(), "hook"], agent, config.url, TOKEN_FILE)
    if authority := config.environment.get("SSL_CERT_FILE"):
        command = f"SSL_CERT_FILE={shlex.quote(authority)} {command}"
    try:
        save_files(connected_settings(agent, command, config.url, token))
    except (OSError, ValueError) as error:
        report(f"{agent} is not set up: {error}")
        return False
    print(f"Start {agent} anew{', and approve the hooks under /hooks' if agent == 'codex' else ''}.")
    return True


def _leave_out(folders: list[str]) -> None:
    if folders:
        added = (os.path.abspath(os.path.expanduser(folder)) for folder in folders)
        lines = dict.fromkeys([*left_out_folders(), *added])
        save_files({Path(LEFT_OUT_FILE): "".join(f"{line}\n" for line in lines)})


def _uninstall(config: Config) -> None:
    # Every file is read before any is changed, so that a bad one leaves all as they were.
    changed = {path: text for agent in config.agents for path, text in disconnected_settings(agent).items()}
    remove_service()
    save_files({path: text or ("" if path.suffix == ".toml" else "{}\n") for path, text in changed.items()})
    compiled = Path(OWN_FOLDER, "__pycache__")
    emptied = [path for path, text in changed.items() if not text and not path.is_symlink()]
    for path in (
        *emptied,
        *compiled.glob("link.*"),
        CONFIG_FILE,
        PROGRESS_FILE,
        DROPPED_FILE,
        READ_ONLY_FILE,
        TOKEN_FILE,
        Path(LEFT_OUT_FILE),
        LOG_FILE,
        SCRIPT_FILE,
    ):
        path.unlink(missing_ok=True)
    for folder in (compiled, OWN_FOLDER):
        with suppress(OSError):
            os.rmdir(folder)
    print(
        "The link is removed. The server keeps what it was sent; end the link there under Connect a computer."
    )


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


if __name__ == "__main__":
    main()
