"""A small code project, with a checkout that the feed folds into one row."""

from collections.abc import Iterator

from pocketleaf.demo.file import DAY, HOUR, MINUTE, DemoFile

_README = """\
# garden-api

A made-up service that decides when each bed needs watering.

```sh
python -m garden --config config.yaml
```

The rule itself is in [watering.py](garden/watering.py).
"""
_WATERING = '''\
"""Decides when a bed needs watering."""

from dataclasses import dataclass

DRY_BELOW = 0.28


@dataclass(frozen=True)
class Bed:
    name: str
    moisture: float
    litres_per_round: float = 4.0


def needs_water(bed: Bed, rain_tomorrow_mm: float) -> bool:
    # Five millimetres of rain do the job for free.
    return bed.moisture < DRY_BELOW and rain_tomorrow_mm < 5


def plan_morning(beds: list[Bed], rain_tomorrow_mm: float) -> dict[str, float]:
    return {bed.name: bed.litres_per_round for bed in beds if needs_water(bed, rain_tomorrow_mm)}
'''
_CONFIG = "valves:\n  tomatoes: 17\n  herbs: 27\nwatering:\n  starts_at: '06:30'\n  max_litres: 20\n"
_TABLES = ("beds", "sensors", "readings", "valves", "rounds", "forecasts", "alerts", "seasons")


def files() -> Iterator[DemoFile]:
    yield DemoFile("garden-api/garden/watering.py", 48 * MINUTE, _WATERING)
    for number, table in enumerate(_TABLES, start=1):
        sql = f"CREATE TABLE {table} (\n    id INTEGER PRIMARY KEY,\n    created TEXT NOT NULL\n);\n"
        yield DemoFile(f"garden-api/migrations/{number:03}_{table}.sql", 3 * HOUR - number, sql)
    yield DemoFile("garden-api/config.yaml", 2 * DAY, _CONFIG)
    yield DemoFile("garden-api/README.md", 12 * DAY, _README)
