"""`Settings` holds the settings of the whole program, and `OPTIONS` says how each is given."""

import ipaddress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from pocketleaf.errors import BadInput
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
    semantic: bool = False
    semantic_model: str = "Xenova/all-MiniLM-L6-v2"
    ocr: bool = False
    ocr_languages: str = "eng"
    base_path: str = ""
    remember_in: str = ""
    recall_decay: float = 0.01
    model_url: str = ""
    model: str = ""
    model_key: str | None = field(default=None, repr=False)
    model_daily_tokens: int = 200_000
    model_timeout: int = 300
    password: str | None = field(default=None, repr=False)
    public_url: str | None = None
    container: bool = False
    trusted_proxies: tuple[values.Network, ...] = ()
    auth_header: str | None = None
    oidc_issuer: str | None = None
    oidc_client_id: str | None = None
    oidc_client_secret: str | None = field(default=None, repr=False)
    oidc_claim: str = "preferred_username"
    history_mb: int = 256
    archive_mb: int = 2048
    no_archive: bool = False
    offline_mb: int = 50
    # Set by the demo command, so that every page can say that the library is made up.
    demo: bool = False

    def check(self) -> None:
        """Refuse settings that are each valid, but wrong together."""
        if self.no_auth and not is_loopback(self.host):
            raise BadInput(
                f"--no-auth is for loopback only, and --host {self.host} would let others in. Leave one out."
            )
        if self.no_auth and self.single_sign_on:
            raise BadInput("--no-auth turns off single sign-on too. Leave one out.")
        if self.auth_header and not self.trusted_proxies:
            raise BadInput(
                "auth_header needs trusted_proxies: the address of the proxy that sets the header."
            )
        if bool(self.oidc_issuer) != bool(self.oidc_client_id):
            raise BadInput("OpenID Connect needs both oidc_issuer and oidc_client_id.")
        if self.public_url and urlsplit(self.public_url).path.rstrip("/") not in ("", self.base_path):
            raise BadInput(f"public_url has a path, so set base_path to it: {urlsplit(self.public_url).path}")
        self.check_model()

    def check_model(self) -> None:
        if bool(self.model_url) != bool(self.model):
            raise BadInput("A language model needs both model_url and model.")

    @property
    def single_sign_on(self) -> bool:
        return bool(self.auth_header or self.oidc_issuer)

    @property
    def public_origin(self) -> str | None:
        return urlsplit(self.public_url)._replace(path="").geturl() if self.public_url else None

    @property
    def cache_dir(self) -> Path:
        return self.data_dir / "cache"

    @property
    def index_dir(self) -> Path:
        return self.cache_dir / "index"

    @property
    def vectors_dir(self) -> Path:
        return self.cache_dir / "vectors"

    @property
    def pictures_dir(self) -> Path:
        return self.cache_dir / "pictures"

    @property
    def archive_dir(self) -> Path:
        return self.data_dir / "archive"

    @property
    def ocr_dir(self) -> Path:
        return self.data_dir / "ocr"

    @property
    def computers_dir(self) -> Path:
        return self.data_dir / "computers"

    @property
    def models_dir(self) -> Path:
        return self.cache_dir / "models"

    @property
    def history_bytes(self) -> int:
        return self.history_mb * 2**20

    @property
    def private_paths(self) -> list[Path]:
        """Return the paths that are hidden wherever they lie inside a source."""
        secret_files = [file for source in self.sources for file in source.secret_files]
        return [self.data_dir, *([self.config] if self.config else []), *secret_files]

    def without_secrets(self) -> "Settings":
        """Return what any asker may know: neither the passwords nor the list of sources."""
        return replace(self, sources=(), password=None, oidc_client_secret=None, model_key=None)


@dataclass(frozen=True)
class Option:
    """An Option such as `data_dir` is given as `--data-dir`, as `POCKETLEAF_DATA_DIR` or in the TOML file."""

    name: str
    read: values.Reader
    help: str
    # What the help calls the value; None for a switch.
    metavar: str | None = None
    # It has no flag, as anyone on the machine can read a command line.
    secret: bool = False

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


OPTIONS = {
    option.name: option
    for option in (
        Option("config", values.path, "a TOML file of settings", "FILE"),
        Option("data_dir", values.path, "where accounts and caches are kept", "DIR"),
        Option("host", values.text, "the address to listen on; 0.0.0.0 lets a phone in", "H"),
        Option("port", values.port, "the port to listen on (default 8484)", "N"),
        Option("no_auth", values.switch, "no sign-in; for loopback only"),
        Option(
            "writable", values.switch, "mark the sources given as arguments, and agents' memory, as writable"
        ),
        Option("agents", values.switch, "add the usual agent folders under HOME"),
        Option("semantic", values.switch, "search by meaning too; needs pocketleaf[semantic]"),
        Option("semantic_model", values.text, "its model: a Hugging Face name, or a folder", "MODEL"),
        Option("ocr", values.switch, "read the text in scans and pictures; needs Tesseract"),
        Option("ocr_languages", values.languages, "their languages, such as eng+deu (default eng)", "CODES"),
        Option("base_path", values.base_path, "serve under this path, behind a proxy", "/sub"),
        Option("history_mb", values.megabytes, "the space for earlier versions of files (default 256)", "MB"),
        Option("archive_mb", values.megabytes, "the space for archived conversations (default 2048)", "MB"),
        Option("no_archive", values.switch, "keep no conversation that its agent deletes"),
        Option(
            "remember_in",
            values.text,
            "the source for agents' memories (default: the first writable, private if any is)",
            "NAME",
        ),
        Option(
            "recall_decay",
            values.fraction,
            "a memory weighs 1/(1 + RATE × its age in days) (default 0.01)",
            "RATE",
        ),
        Option("model_url", values.api_address, "an OpenAI-compatible server, to reflect with", "URL"),
        Option("model", values.text, "the language model's name there", "NAME"),
        Option("model_key", values.api_key, "that server's API key", "TEXT", secret=True),
        Option("model_daily_tokens", values.count, "the model's budget for a day (default 200000)", "N"),
        Option("model_timeout", values.count, "how long an answer may take (default 300)", "SECONDS"),
        Option("offline_mb", values.megabytes, "the space for saved pages on a device (default 50)", "MB"),
        Option("password", read_password, "the owner's password", "TEXT", secret=True),
        Option("public_url", values.web_address, "the address that people open, for links", "URL"),
        Option("container", values.switch, "this machine's own addresses lead nowhere from outside"),
        Option("trusted_proxies", values.networks, "whose forwarded headers to believe", "ADDRESSES"),
        Option("auth_header", values.header_name, "the header in which the proxy names the person", "NAME"),
        Option("oidc_issuer", values.web_address, "an OpenID Connect provider to sign in at", "URL"),
        Option("oidc_client_id", values.text, "Pocketleaf's client id at the provider", "ID"),
        Option("oidc_client_secret", values.text, "its client secret", "TEXT", secret=True),
        Option("oidc_claim", values.text, "the claim that holds an account's name", "NAME"),
    )
}
