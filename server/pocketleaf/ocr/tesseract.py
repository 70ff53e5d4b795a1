"""This module runs the program Tesseract."""

import os
import subprocess
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from pocketleaf.errors import Unreadable

MAX_CPU_SECONDS = 180

# Its own threads cost more than they gain, and would take every core.
_VARIABLES = {"OMP_THREAD_LIMIT": "1"}

# The limit is on processor time, as at the lowest priority a page may wait long on a busy machine.
_AT_LOW_PRIORITY = ("sh", "-c", f'ulimit -t {MAX_CPU_SECONDS}; ulimit -c 0; exec nice -n 19 "$@"', "sh")


class Missing(Exception):
    """Tesseract, or the data of a language, is no longer installed."""


class Word(NamedTuple):
    text: str
    confidence: float
    # Left, top, right and bottom.
    pixels: tuple[int, int, int, int]
    # The numbers of its block, paragraph and line.
    line: tuple[str, ...]


def read(picture: bytes, languages: str) -> tuple[tuple[int, int], list[Word]]:
    """Return the size of a picture in the PGM format, and its words in reading order."""
    # With its data for orientation, Tesseract reads a page that is upside down too.
    layout = "1" if _knows_orientation() else "3"
    options = ("-l", languages, "--psm", layout, "--dpi", "300", "-c", "tessedit_create_tsv=1")
    command = (*_AT_LOW_PRIORITY, "tesseract", "stdin", "stdout", *options)
    result = subprocess.run(command, input=picture, capture_output=True, env=_environment())
    rows = [line.split("\t") for line in result.stdout.decode(errors="replace").split("\n")[1:] if line]
    # It goes on without a language that it lacks, as long as it has another.
    if (result.returncode or b"Failed loading language" in result.stderr) and problem(languages):
        raise Missing
    if result.returncode:
        raise Unreadable("Tesseract failed on it.")
    width, height = map(int, picture.split(maxsplit=3)[1:3])
    return (width, height), [_word(row) for row in rows if len(row) == 12 and row[11].strip()]


def _word(row: list[str]) -> Word:
    left, top, width, height = map(int, row[6:10])
    text = row[11].strip().strip("\u200e\u200f") or row[11]
    return Word(text, float(row[10]), (left, top, left + width, top + height), tuple(row[2:5]))


@cache
def _knows_orientation() -> bool:
    with suppress(OSError, subprocess.SubprocessError):
        return "osd" in _installed_languages()
    raise Missing


def problem(languages: str) -> str | None:
    """Return what is missing to read text in some languages, such as `eng+deu`, and how to get it."""
    wanted = languages.split("+")
    try:
        installed = _installed_languages()
    except (OSError, subprocess.SubprocessError):
        return f"The program tesseract is not installed, or does not start. {_how_to_install(wanted)}"
    if missing := [language for language in wanted if language not in installed]:
        has = ", ".join(sorted(installed - {"osd"})) or "none"
        return f"Tesseract has no data for {', '.join(missing)} (it has {has}). {_how_to_install(missing)}"
    return None


def _how_to_install(languages: list[str]) -> str:
    packages = " ".join(f"tesseract-ocr-{each.lower().replace('_', '-')}" for each in languages)
    return f"On Debian or Ubuntu: apt install {packages} tesseract-ocr. For the image, set LEAF_OCR."


def _installed_languages() -> set[str]:
    command = ["tesseract", "--list-langs"]
    listed = subprocess.run(command, capture_output=True, check=True, timeout=60, env=_environment())
    return set(listed.stdout.decode(errors="replace").splitlines()[1:])


def _environment() -> dict[str, str]:
    return {name: os.environ[name] for name in ("PATH", "TESSDATA_PREFIX") if name in os.environ} | _VARIABLES
