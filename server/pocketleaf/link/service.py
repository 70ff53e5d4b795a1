"""These functions have systemd, launchd or Windows' Startup folder keep the link running."""

from __future__ import annotations

import json
import os
import sys
from pathlib import Path

from pocketleaf.agents.installer import lasting_python, save_files
from pocketleaf.link.config import IMPORT_LINK, SCRIPT_FILE, LinkError

LOG_FILE = SCRIPT_FILE.with_name("link.log")
_UNIT = "pocketleaf-link.service"
_LABEL = "app.pocketleaf.link"


def service_file(system: str = sys.platform) -> Path:
    if system == "darwin":
        return Path.home() / f"Library/LaunchAgents/{_LABEL}.plist"
    if system == "win32":
        return Path(
            os.environ["APPDATA"], "Microsoft/Windows/Start Menu/Programs/Startup/Pocketleaf link.cmd"
        )
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config", "systemd/user", _UNIT)


def service_text(system: str = sys.platform) -> str:
    words = [str(lasting_python()), "-IS", "-c", f"{IMPORT_LINK}; link.serve()", str(SCRIPT_FILE)]
    if system == "darwin":
        import plistlib

        job = {"Label": _LABEL, "ProgramArguments": words, "StandardErrorPath": str(LOG_FILE)}
        return plistlib.dumps({**job, "RunAtLoad": True, "KeepAlive": {"SuccessfulExit": False}}).decode()
    if system == "win32":
        line = " ".join(f'"{word}"' for word in (lasting_python().with_name("pythonw.exe"), *words[1:]))
        return f'@chcp 65001 > nul\n@start "" {line.replace("%", "%%")}\n'
    command = " ".join(json.dumps(word, ensure_ascii=False).replace("%", "%%") for word in words)
    return (
        "[Unit]\nDescription=Pocketleaf link\n\n"
        f"[Service]\nExecStart=:{command}\nRestart=on-failure\nRestartSec=30\nNice=10\n\n"
        "[Install]\nWantedBy=default.target\n"
    )


def start_service() -> None:
    """Install the service and start it, in place of any that runs."""
    file = service_file()
    save_files({file: service_text()})
    try:
        if sys.platform == "darwin":
            _run("launchctl", "bootout", f"gui/{os.getuid()}/{_LABEL}", may_fail=True)
            _run("launchctl", "bootstrap", f"gui/{os.getuid()}", str(file))
        elif sys.platform == "win32":
            os.startfile(file)
        else:
            for action in (["daemon-reload"], ["enable", _UNIT], ["restart", _UNIT]):
                _run("systemctl", "--user", *action)
    except LinkError:
        remove_service()
        raise


def remove_service() -> None:
    """Stop the service and remove it. On Windows the link ends by itself, once its settings change."""
    if not (file := service_file()).exists():
        return
    if sys.platform == "darwin":
        _run("launchctl", "bootout", f"gui/{os.getuid()}/{_LABEL}", may_fail=True)
    elif sys.platform != "win32":
        _run("systemctl", "--user", "disable", "--now", _UNIT, may_fail=True)
    file.unlink()


def _run(*command: str, may_fail: bool = False) -> None:
    import subprocess

    try:
        done = subprocess.run(command, capture_output=True, text=True, errors="replace", timeout=60)
        problem = done.returncode and (done.stderr.strip() or f"exit status {done.returncode}")
    except (OSError, subprocess.TimeoutExpired) as error:
        problem = str(error)
    if problem and not may_fail:
        raise LinkError(f"`{' '.join(command)}` failed: {problem}")
