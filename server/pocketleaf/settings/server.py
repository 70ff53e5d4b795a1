"""The settings of the whole program, and the table of options that fills them."""

import ipaddress
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pocketleaf.settings import values
from pocketleaf.settings.sources import SourceSettings

MIN_PASSWORD_LENGTH = 8
MAX_PASSWORD_LENGTH = 1024


@dataclass(frozen=True)
class Settings:
    data_dir: Path
    sources: tuple[SourceSettings, ...] = ()
    config: Path | None = None
    host: str = "127.0.0.1"
    port: int = 8484
    no_auth: bool = False
    writable: bool = False
    agents: bool = False
    base_path: str = ""
    password: str | None = field(default=None, repr=False)
    # Set by the demo command, so that every page can say that the library is made up.
    demo: bool = False

    @property
    def cache_dir(self) -> Path:
        return self.data_dir / "cache"

    @property
    def index_dir(self) -> Path:
        return self.cache_dir / "index"

    @property
    def private_paths(self) -> list[Path]:
        """Hidden wherever they lie inside a source."""
        secret_files = [file for source in self.sources for file in source.secret_files]
        return [self.data_dir, *([self.config] if self.config else []), *secret_files]


@dataclass(frozen=True)
class Option:
    """`data_dir` is `--data-dir`, `POCKETLEAF_DATA_DIR`, and `data_dir` in the TOML file."""

    name: str
    read: values.Reader
    help: str
    # What the help calls the value; None for a switch.
    metavar: str | None = None

    @property
    def flag(self) -> str:
        return "--" + self.name.replace("_", "-")

    @property
    def variable(self) -> str:
        return "POCKETLEAF_" + self.name.upper()


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def read_password(value: Any) -> str:
    if not MIN_PASSWORD_LENGTH <= len(values.text(value)) <= MAX_PASSWORD_LENGTH:
        raise ValueError(f"a password needs {MIN_PASSWORD_LENGTH} to {MAX_PASSWORD_LENGTH} characters")
    return str(value)


def _base_path(value: Any) -> str:
    path = values.text(value).strip("/")
    if not re.fullmatch(r"(?:[\w~-][\w.~-]*/?)*", path, re.ASCII):
        raise ValueError(f"{value!r} is not a plain path; give one like /leaf")
    return f"/{path}" if path else ""


OPTIONS = {
    option.name: option
    for option in (
        Option("config", values.path, "a TOML file of settings", "FILE"),
        Option("data_dir", values.path, "where accounts and caches are kept", "DIR"),
        Option("host", values.text, "the address to listen on; 0.0.0.0 lets a phone in", "H"),
        Option("port", values.port, "the port to listen on (default 8484)", "N"),
        Option("no_auth", values.switch, "no sign-in; for loopback only"),
        Option("writable", values.switch, "mark the sources given as arguments as writable"),
        Option("agents", values.switch, "add the usual agent folders under HOME, read-only"),
        Option("base_path", _base_path, "serve under this path, behind a proxy", "/sub"),
        Option("password", read_password, "the owner's password", "TEXT"),
    )
}
