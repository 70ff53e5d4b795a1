"""This module makes the demo's files from `files.yaml`, and adds those that come in a series."""

import io
import json
import re
import sqlite3
import zipfile
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any

import yaml

MINUTE = 60
HOUR = 60 * MINUTE
DAY = 24 * HOUR

_DRAWN = Path(__file__).with_name("drawn")
_TABLES = ("beds", "sensors", "readings", "valves", "rounds", "forecasts", "alerts", "seasons")


@dataclass(frozen=True)
class DemoFile:
    path: str
    # Seconds since it changed, so that the feed is fresh whenever the demo runs.
    age: float
    content: str | bytes
    # Its earlier contents, each with its age, oldest first.
    earlier: tuple[tuple[float, str | bytes], ...] = ()


def before_now(age: float) -> datetime:
    return datetime.now().astimezone().replace(microsecond=0) - timedelta(seconds=age)


def listed_files() -> Iterator[DemoFile]:
    text = Path(__file__).with_name("files.yaml").read_text(encoding="utf-8")
    for path, file in yaml.safe_load(re.sub(r"{{(\w+) (.+?)}}", _format_time, text)).items():
        earlier = tuple((_seconds(age), _build(path, old)) for age, old in file.get("earlier", {}).items())
        yield DemoFile(path, _seconds(file["age"]), _build(path, file.get("content")), earlier)


def generated_files() -> Iterator[DemoFile]:
    """Yield a long log, and the photos and migrations that the feed folds into one row each."""
    for number, photo in enumerate(sorted(_DRAWN.glob("IMG_*"))):
        yield DemoFile(f"nas/Camera/{photo.name}", 2 * HOUR + number, photo.read_bytes())
    for number, table in enumerate(_TABLES, start=1):
        sql = f"CREATE TABLE {table} (\n    id INTEGER PRIMARY KEY,\n    created TEXT NOT NULL\n);\n"
        yield DemoFile(f"garden-api/migrations/{number:03}_{table}.sql", 3 * HOUR - number, sql)
    yield DemoFile("nas/Garden/pump.log", 18 * DAY, "".join(map(_log_line, range(900))))


def _seconds(age: str) -> int:
    return int(age[:-1]) * {"m": MINUTE, "h": HOUR, "d": DAY}[age[-1]]


def _format_time(placeholder: re.Match[str]) -> str:
    age, pattern = placeholder.groups()
    if age != "anniversary":
        return before_now(_seconds(age)).strftime(pattern)
    today = before_now(0)
    # Only every fourth year has a 29 February.
    years = 4 if (today.month, today.day) == (2, 29) else 1
    return today.replace(year=today.year - years).strftime(pattern)


def _build(path: str, content: Any) -> str | bytes:
    if content is None:
        return (_DRAWN / Path(path).name).read_bytes()
    if path.endswith(".sqlite"):
        with closing(sqlite3.connect(":memory:")) as connection:
            connection.executescript(content)
            return connection.serialize()
    if path.endswith((".zip", ".epub")):
        with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
            for name, text in content.items():
                archive.writestr(name, text)
        return buffer.getvalue()
    return content if isinstance(content, str) else json.dumps(content, indent=2)


def _log_line(number: int) -> str:
    minute = f"{number // 60:02}:{number % 60:02}"
    if number % 14 == 13:
        return f"{minute} WARN tank is low\n"
    return f"{minute} INFO pot {number % 6} got {80 + number % 7 * 10} ml\n"
