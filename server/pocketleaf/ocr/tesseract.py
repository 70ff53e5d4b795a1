"""This module runs the program Tesseract."""

import os
import subprocess

# Its own threads cost more than they gain, and would take every core.
_VARIABLES = {"OMP_THREAD_LIMIT": "1"}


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
