"""This backend serves what a linked computer has sent. No setting names one: `library/computers/` does."""

from dataclasses import dataclass
from pathlib import Path

from pocketleaf.backends.backend import Backend
from pocketleaf.backends.computer.folder import ComputerFolder
from pocketleaf.backends.computer.store import ComputerStore
from pocketleaf.settings import SourceSettings, urls
from pocketleaf.settings.agent_folders import AGENT_FOLDERS, PROJECT_FOLDER

_WRITABLE = (
    *(f"{folder.below_home}/{pattern}" for folder in AGENT_FOLDERS for pattern in folder.writable),
    *(f"**/{pattern}" for pattern in PROJECT_FOLDER.writable if not pattern.startswith("*/")),
)


@dataclass(frozen=True)
class ComputerSettings(SourceSettings):
    home: str = ""

    @classmethod
    def of(cls, name: str, computer: str, home: str, *, writable: bool) -> "ComputerSettings":
        # Each file was checked when it arrived, so all may be seen.
        return cls(
            name,
            f"computer://{computer}",
            writable,
            only=("**",),
            only_writable=_WRITABLE,
            computer=computer,
            home=home,
        )


def _open(settings: ComputerSettings, data_dir: Path) -> ComputerStore:
    return ComputerStore(settings, ComputerFolder(data_dir, settings.computer), settings.home)


def _refuse(url: urls.Url) -> None:
    raise ValueError("a computer is linked under Connect a computer, or with `token create NAME --link`")


BACKEND = Backend(ComputerSettings, _open, schemes={"computer": set()}, check_url=_refuse)
