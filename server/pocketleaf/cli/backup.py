"""`pocketleaf backup`."""

import shutil
import sys
from argparse import Namespace
from pathlib import Path
from tempfile import TemporaryDirectory

from pocketleaf.cli.arguments import settings_of
from pocketleaf.state import backup


def run(given: Namespace) -> None:
    data_dir = settings_of(given).data_dir
    if given.file != "-":
        backup.write(data_dir, Path(given.file))
        print(f"Saved to {given.file}. It holds logins and earlier versions of files, so keep it private.")
        return
    with TemporaryDirectory(dir=data_dir if data_dir.is_dir() else None) as folder:
        backup.write(data_dir, Path(folder, "backup"))
        with Path(folder, "backup").open("rb") as file:
            shutil.copyfileobj(file, sys.stdout.buffer)
