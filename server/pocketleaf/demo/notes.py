"""A household's notes."""

from collections.abc import Iterator

from pocketleaf.demo.file import DAY, HOUR, MINUTE, DemoFile

_ABOUT = """\
# About this demo

Everything in this library is **made up**, and it is deleted when the demo stops.

- Search for *balcony*, or for `watering`
- Open [the moving plan](Home/moving-plan.md)
- Serve your own files with `pocketleaf serve ~/notes`
"""
_MOVING = """\
---
tags: [home, move]
---
# Moving plan

Book the van by the 3rd, then tell the landlord which day suits for the handover.

## This week

- [x] Measure the balcony door: 78 cm
- [x] Ask for three quotes
- [ ] Book the van
- [ ] Redirect the post

## Quotes

| Firm | Van | Helpers | Insurance | Free on the 14th | Price |
| --- | --- | --- | --- | --- | ---: |
| North Movers | 20 m³ | 2 | Included | Yes | 640 |
| Two Crates | 18 m³ | 2 | 45 extra | Mornings | 580 |
| Hire and drive | 14 m³ | none | 30 extra | Yes | 170 |

## On the day

Read the meters before anything is carried out. The [boiler notes](boiler.md) say where the stopcock is.

> The kettle goes in last and comes out first.
"""
_FLAT = """\
---
tags: [home]
---
# What the next flat needs

Two bedrooms, one of them the office, and a train line within ten minutes on foot.

A balcony that faces south would settle it: the tomatoes come along. See the [[moving-plan]].
"""
_BOILER = """\
# Boiler

Serviced in autumn. The pressure should read 1.2 bar when cold.

The stopcock is under the sink, behind the bin. Top up with the blue lever, a quarter turn at a time.
"""
_BREAD = """\
---
tags: [baking]
makes: one loaf
---
# Overnight rye bread

Mix at nine in the evening, bake at seven. No kneading.

| Ingredient | Grams |
| --- | ---: |
| Rye flour | 300 |
| Wheat flour | 200 |
| Water | 400 |
| Starter | 80 |
| Salt | 10 |

1. Stir until no dry flour is left, and cover.
2. In the morning, tip it into a hot pot.
3. Bake for 30 minutes with the lid and 15 without, at 240 °C.
"""
_CREME = (
    "# Crème brûlée\n\nFour yolks to 400 ml of cream. Bake low, in a water bath, until it just wobbles.\n"
)
_PLANTS = """\
# Balcony plants

Watering the tomatoes every morning stopped the fruit from splitting. The basil wants shade after two.

## Next spring

Sow the chillies indoors in February, and try dwarf beans along the rail.
"""
_TRIP = """\
# Four days on the coast path

Walk north, so the wind is behind you. The ferry does not run on Mondays.

## Stages

1. Harbour to the lighthouse, 14 km
2. Lighthouse to the salt marsh, 19 km
3. Across by ferry, then the dunes, 11 km

## Packing

Waterproofs, two pairs of socks, the tide table on paper.
"""
_BOOKS = "# Books to borrow\n\nSomething on soil, the rest of the sea trilogy, and a bicycle manual.\n"


def files() -> Iterator[DemoFile]:
    before = _MOVING.replace("- [ ] Redirect the post\n", "")
    yield DemoFile("notes/Home/moving-plan.md", 12 * MINUTE, _MOVING, ((2 * DAY, before),))
    yield DemoFile("notes/Garden/balcony-plants.md", 5 * HOUR, _PLANTS)
    yield DemoFile("notes/Recipes/rye-bread.md", DAY + 2 * HOUR, _BREAD)
    yield DemoFile("notes/Home/flat-wishes.md", 3 * DAY, _FLAT)
    yield DemoFile("notes/Trips/coast-path.md", 4 * DAY, _TRIP)
    yield DemoFile("notes/README.md", 6 * DAY, _ABOUT)
    yield DemoFile("notes/books.md", 9 * DAY, _BOOKS)
    yield DemoFile("notes/Recipes/crème brûlée.md", 16 * DAY, _CREME)
    yield DemoFile("notes/Home/wifi.txt", 46 * DAY, "The router is behind the bookshelf.\n")
    yield DemoFile("notes/Home/boiler.md", 53 * DAY, _BOILER)
