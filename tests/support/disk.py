"""What is really on the disk, whatever Pocketleaf says."""

import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest


def fill(folder, files):
    for path, data in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(data)


def on_disk(folder):
    """Every file's bytes by its path, temporary files too, but not the trash."""
    while True:
        # A save that is under way renames its temporary file.
        with suppress(FileNotFoundError):
            paths = {str(path.relative_to(folder)): path for path in folder.rglob("*") if path.is_file()}
            kept = (name for name in paths if not name.startswith(".pocketleaf-trash/"))
            return {name: paths[name].read_bytes() for name in kept}


@contextmanager
def small_disk(folder, size):
    """A real disk over `folder`. Gives the command that runs a program on it, and its path from here."""
    folder.mkdir(parents=True, exist_ok=True)
    script = f'mount -t tmpfs -o size={size} none "$0" && echo mounted && cat'
    command = ["sh", "-c", 'exec unshare -rm sh -c "$0" "$1"', script, folder]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        if not holder.stdout.readline():
            pytest.skip("this system lets no test mount a disk of its own")
        through = ["nsenter", "-t", str(holder.pid), "-U", "-m", "--preserve-credentials"]
        yield through, Path(f"/proc/{holder.pid}/root{folder}")
