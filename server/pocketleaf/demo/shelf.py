"""One file of each type that has a preview. Those in `drawn/` come from scripts/draw-demo-files."""

import io
import json
import sqlite3
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import closing
from email.message import EmailMessage
from pathlib import Path

from pocketleaf.demo.file import DAY, HOUR, DemoFile

_DRAWN = Path(__file__).with_name("drawn")

_WATERING = """\
---
tags: [garden]
---
# When to water

> [!tip] Mornings are best
> Less evaporates, and the leaves dry before night.[^1]

```mermaid
flowchart TD
  soil{Is the soil dry?} -->|no| wait[Wait a day]
  soil -->|yes| rain{Rain today?}
  rain -->|yes| wait
  rain -->|no| water[Water]
```

## How much

A pot of radius $r$ that loses $d$ millimetres a day needs

$$V = \\frac{\\pi r^2 d}{1000}$$

millilitres. What grows in them is in [[seeds.sqlite|the seed list]].

![[IMG_2041.jpg]]

[^1]: Wet leaves at night invite mildew.
"""
_BUDGET = """\
Date;Item;Category;Paid by;Amount
2026-11-01;Rent;Home;Transfer;950.00
2026-11-03;Moving boxes;Move;Card;38.40
2026-11-08;Train to the coast;Trips;Card;64.00
2026-11-12;Rye flour, 5 kg;Food;Cash;9.75
2026-11-19;Boiler service;Home;Transfer;118.00
"""
_SUBTITLES = "1\n00:00:00,500 --> 00:00:06,000\nThe path follows the ridge for two miles.\n"
_REPORT = """\
<!doctype html><title>Energy report</title>
<style>body { font-family: Georgia; margin: 24px }
.bar { margin: 6px 0; padding: 8px; background: #f3c17d }</style>
<h1>Energy report</h1><p>The flat used a tenth less than last year.</p>
<div class="bar" style="width: 90%">2025: 2,910 kWh</div>
<div class="bar" style="width: 81%">2026: 2,620 kWh</div>
"""
_SEEDS = """
CREATE TABLE seeds (plant, sown, packets);
INSERT INTO seeds VALUES ('Basil', 'April', 2), ('Rocket', 'March', 1), ('Sweet pea', 'February', 3);
CREATE TABLE harvests (plant, grams);
INSERT INTO harvests VALUES ('Basil', 340), ('Rocket', 610);
"""
_FLOOR_PLAN = """\
<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 240 160">
<g fill="none" stroke="#1d6b45" stroke-width="3">
<path d="M20 20h200v120H20zM120 20v45m0 30v45M120 80h35m30 0h35"/></g>
<g font-family="sans-serif" font-size="12">
<text x="40" y="84">Living room</text><text x="146" y="54">Bedroom</text>
<text x="154" y="114">Office</text></g></svg>"""
_CHAPTERS = {
    "The gate": "Nobody had opened the orchard's gate since the spring, and the hinge said so.",
    "The quince": "At the far wall stood one quince, heavy with fruit that no one had asked for.",
}


def files() -> Iterator[DemoFile]:
    for number, photo in enumerate(sorted(_DRAWN.glob("IMG_*"))):
        yield DemoFile(f"nas/Camera/{photo.name}", 2 * HOUR + number, photo.read_bytes())
    drawn = (
        "Home/lease-draft.pdf",
        "Home/balcony.heic",
        "Home/notice.docx",
        "Home/meters.xlsx",
        "Films/walk.mp4",
    )
    for days, path in enumerate((*drawn, "Music/01 Scale.mp3", "Music/02 Chords.mp3"), 1):
        yield DemoFile(f"nas/{path}", days * DAY, (_DRAWN / Path(path).name).read_bytes())
    written: dict[str, str | bytes] = {
        "nas/Films/walk.en.srt": _SUBTITLES,
        "nas/Home/budget.csv": _BUDGET,
        "nas/Home/floor-plan.svg": _FLOOR_PLAN,
        "nas/Home/energy-report.html": _REPORT,
        "nas/Home/boiler-service.eml": _mail(),
        "nas/Home/old-papers.zip": _zip(
            {"2025/budget.csv": _BUDGET, "about.md": "# Old papers\n\nKept for tax."}
        ),
        "nas/Garden/when-to-water.md": _WATERING,
        "nas/Garden/seeds.sqlite": _database(),
        "nas/Garden/harvest.ipynb": _notebook(),
        "nas/Garden/sensors.json": json.dumps(
            {"pots": [{"plant": "Basil", "moisture": 0.41}], "online": True}
        ),
        "nas/Garden/pump.log": "".join(map(_log_line, range(900))),
        "nas/Books/the-orchard.epub": _book(),
    }
    for days, (path, content) in enumerate(written.items(), 8):
        yield DemoFile(path, days * DAY, content)


def _log_line(number: int) -> str:
    event = (
        "WARN tank is low" if number % 14 == 13 else f"INFO pot {number % 6} got {80 + number % 7 * 10} ml"
    )
    return f"{number // 60:02}:{number % 60:02} {event}\n"


def _zip(members: Mapping[str, str]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def _mail() -> bytes:
    message = EmailMessage()
    message["Subject"], message["Date"] = "Your boiler service", "Thu, 19 Nov 2026 09:30:00 +0100"
    message["From"], message["To"] = "Workshop <desk@example.org>", "home@example.org"
    message.set_content(
        "The boiler is serviced, and the pressure valve is new.\n\nThe next visit is due in a year."
    )
    message.add_attachment(
        "Part,Price\nService,90\nPressure valve,28\n", subtype="csv", filename="invoice.csv"
    )
    return bytes(message)


def _database() -> bytes:
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.executescript(_SEEDS)
        return connection.serialize()


def _notebook() -> str:
    bars = "".join(
        f'<path d="M{20 + n * 56} 120v-{kilos * 20}h40v{kilos * 20}z"/>'
        for n, kilos in enumerate((1, 3, 5, 4))
    )
    chart = f'<svg xmlns="http://www.w3.org/2000/svg" width="250" height="130" fill="#1d6b45">{bars}</svg>'
    outputs = [{"text": "13 kilos in all\n"}, {"data": {"image/svg+xml": chart}}]
    cells = [
        {"cell_type": "markdown", "source": "# Tomato harvest\n\nKilos a month, June to September."},
        {
            "cell_type": "code",
            "source": 'kilos = [1, 3, 5, 4]\nprint(sum(kilos), "kilos in all")\nbars(kilos)',
            "outputs": outputs,
        },
    ]
    return json.dumps({"nbformat": 4, "metadata": {}, "cells": cells})


def _book() -> bytes:
    numbered = list(enumerate(_CHAPTERS.items()))
    items = "".join(f'<item id="c{number}" href="{number}.xhtml"/>' for number, _ in numbered)
    spine = "".join(f'<itemref idref="c{number}"/>' for number, _ in numbered)
    return _zip(
        {
            "mimetype": "application/epub+zip",
            "META-INF/container.xml": '<container><rootfile full-path="book.opf"/></container>',
            "book.opf": f"<package><metadata><title>The Orchard</title></metadata><manifest>{items}"
            f'<item id="nav" href="nav.xhtml" properties="nav"/></manifest><spine>{spine}</spine></package>',
            "nav.xhtml": "".join(f'<a href="{number}.xhtml">{title}</a>' for number, (title, _) in numbered),
            **{f"{number}.xhtml": f"<h1>{title}</h1><p>{text}</p>" for number, (title, text) in numbered},
        }
    )
