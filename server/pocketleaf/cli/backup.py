"""This module runs `pocketleaf backup` and `pocketleaf restore`."""

import os
import shutil
import sys
from argparse import Namespace
from pathlib import Path
from tempfile import TemporaryDirectory

from pocketleaf.cli.arguments import settings_of
from pocketleaf.cli.config import load_settings
from pocketleaf.library import data_dir
from pocketleaf.state import backup


def run_backup(given: Namespace) -> None:
    data_dir = settings_of(given).data_dir
    if given.file != "-":
        backup.write(data_dir, Path(given.file))
        print(f"Saved {data_dir} to {given.file}. It holds logins and conversations, so keep it private.")
        return
    with TemporaryDirectory(dir=data_dir if data_dir.is_dir() else None) as folder:
        backup.write(data_dir, Path(folder, "backup"))
        with Path(folder, "backup").open("rb") as file:
            shutil.copyfileobj(file, sys.stdout.buffer)


def run_restore(given: Namespace) -> None:
    home, file = load_settings(vars(given), (), os.environ, needs_data_dir=True).data_dir, Path(given.file)
    with data_dir.exclusive(home), TemporaryDirectory(dir=home) as folder:
        if given.file == "-":
            with (file := Path(folder, "standard-input")).open("wb") as copy:
                shutil.copyfileobj(sys.stdin.buffer, copy)
        report = backup.restore(file, home)
    print(f"Restored into {home}.", *report, sep="\n")
