"""This module loads the settings. A flag wins over a variable, and a variable over the TOML file."""

import os
import shlex
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import platformdirs

from pocketleaf.backends.parsing import parse_argument, parse_table
from pocketleaf.content.text import decode
from pocketleaf.errors import BadInput
from pocketleaf.settings import agent_sources, values
from pocketleaf.settings.server import OPTIONS, Settings
from pocketleaf.settings.sources import SourceSettings


def load_settings(
    flags: Mapping[str, Any],
    arguments: Sequence[str],
    environment: Mapping[str, str],
    *,
    needs_data_dir: bool = False,
) -> Settings:
    """Load the settings, given the options (`flags`) and the sources (`arguments`) on the command line."""
    given: dict[str, Any] = {}
    for name, option in OPTIONS.items():
        if flags.get(name) is not None:
            given[name] = values.checked(option.flag, option.read, flags[name])
        elif environment.get(option.variable):
            given[name] = values.checked(option.variable, option.read, environment[option.variable])

    # An arbitrary UID in a container has no home, and so no usual places.
    has_home = os.path.expanduser("~") != "~"
    if has_home and os.path.isfile(
        usual_config := platformdirs.user_config_path("pocketleaf") / "config.toml"
    ):
        given.setdefault("config", usual_config)
    from_file, file_sources = _read_config(given["config"].absolute()) if "config" in given else ({}, [])
    merged = from_file | given
    if "data_dir" not in merged:
        if not has_home:
            raise BadInput(f"UID {os.geteuid()} has no home folder to keep data in. Give a --data-dir.")
        merged["data_dir"] = platformdirs.user_data_path("pocketleaf")
        if needs_data_dir:
            raise BadInput(
                "Name the server's data directory with --data-dir or --config. "
                f"A server that you start without either uses {merged['data_dir']}."
            )
    settings = Settings(**merged)

    listed = arguments or values.checked(
        "POCKETLEAF_SOURCES", shlex.split, environment.get("POCKETLEAF_SOURCES", "")
    )
    named = [replace(parse_argument(argument), writable=settings.writable) for argument in listed]
    for source in named:
        if not source.scheme and not os.path.isdir(source.url):
            _require_known(source, settings.data_dir)
    if settings.agents:
        file_sources += agent_sources.find_sources(
            environment, named + file_sources, writable=settings.writable
        )
    return replace(
        settings, data_dir=settings.data_dir.absolute(), sources=_require_distinct_names(named + file_sources)
    )


def _read_config(path: Path) -> tuple[dict[str, Any], list[SourceSettings]]:
    try:
        text = decode(path.read_bytes())
        if text is None:
            raise BadInput(f"config: {path} is not a text file. Give a TOML file.")
        table = tomllib.loads(text)
    except OSError as error:
        raise BadInput(f"config: {path} can't be read: {error.strerror}.") from None
    except tomllib.TOMLDecodeError as error:
        raise BadInput(f"config: {path} is not valid TOML: {error}.") from None

    values.refuse_unknown(f"{path}: ", table, {*OPTIONS, "sources"} - {"config"})
    tables = table.pop("sources", {})
    if not isinstance(tables, dict):
        raise BadInput(f"{path}: sources: give each source a table of its own, such as [sources.notes].")
    options = {
        name: values.checked(f"{path}: {name}", OPTIONS[name].read, value) for name, value in table.items()
    }
    if "data_dir" in options:
        options["data_dir"] = path.parent / options["data_dir"]
    return options, [parse_table(name, source, path.parent) for name, source in tables.items()]


def _require_known(source: SourceSettings, data_dir: Path) -> None:
    """Take a missing folder for a typo, unless it was served before: its disk may be mounted late."""
    from pocketleaf.library.source_ids import was_served

    if not was_served(source, data_dir):
        raise BadInput(f"source {source.url} does not exist.")


def _require_distinct_names(found: list[SourceSettings]) -> tuple[SourceSettings, ...]:
    seen: set[str] = set()
    for source in found:
        if source.name in seen:
            raise BadInput(f"Two sources are called {source.name!r}. Give one another name: NAME=PATH.")
        seen.add(source.name)
    return tuple(found)
