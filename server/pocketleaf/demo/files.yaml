# The demo's files, by path. A path's first part names the source. See files.py for how this is read.
#
# age      How long ago the file changed: 5m, 2h or 3d.
# content  Its text. For JSON it may be the data, for an archive it is the members, and for a database the SQL.
#          Without it, the file is copied from drawn/, which scripts/draw-demo-files fills.
# earlier  Its earlier contents by their ages, oldest first.
#
# {{3d %F}} stands for the time three days ago, in that format. The age `anniversary` is today in an earlier year.

# What agents remember and were told. Some of it is unhealthy on purpose.

agents/.claude/projects/-home-demo-garden-api/memory/deploy_routine.md:
  age: 4m
  content: |
    ---
    name: Deploy routine
    description: Which branch is deployed, and when.
    metadata:
      type: project
      originSessionId: demo-deploys
    ---

    Tag the commit before every deploy.

    Deploys run from **release**, any weekday.

    Roll back with the previous tag. The [[staging_address]] gets each build first.
  earlier:
    30d: |
      ---
      name: Deploy routine
      description: Which branch is deployed, and when.
      metadata:
        type: project
        originSessionId: demo-deploys
      ---

      Tag the commit before every deploy.

      Deploys run from **main** on Fridays.
    9d: |
      ---
      name: Deploy routine
      description: Which branch is deployed, and when.
      metadata:
        type: project
        originSessionId: demo-deploys
      ---

      Tag the commit before every deploy.

      Deploys run from **main** on Fridays.

      Roll back with the previous tag. The [[staging_address]] gets each build first.
agents/.claude/projects/-home-demo-garden-api/memory/real_database.md:
  age: 2d
  content: |
    ---
    name: Run the real database in tests
    description: A mock hid a broken migration once.
    when: [the tests are too slow, fake the storage, stub that out]
    before: ["tests/**/conftest.py", pip install pytest-mock]
    metadata:
      type: feedback
    ---

    Tests use a temporary SQLite file, never a mock.

    **Why:** a mock hid a broken migration, and the valves stayed shut for a morning.

    **How to apply:** use the `database` fixture.
agents/.claude/projects/-home-demo-garden-api/memory/short_answers.md:
  age: 11d
  content: |
    ---
    name: Reads on a phone
    description: Lead with the result, and keep it short.
    always: true
    metadata:
      type: user
    ---

    Mostly reads answers on a phone, in the garden. Lead with the result and leave out the recap.
agents/.claude/projects/-home-demo-garden-api/memory/staging_address.md:
  age: 215d
  content: |
    ---
    name: Staging address
    description: Staging lives on the old build box.
    metadata:
      type: reference
    ---

    Staging lives on the old build box, port 8080.
agents/.claude/projects/-home-demo-garden-api/memory/MEMORY.md:
  age: 49h
  content: |
    - [Deploy routine](deploy_routine.md) — Which branch is deployed, and when.
    - [Run the real database in tests](real_database.md) — A mock hid a broken migration once.
    - [Reads on a phone](short_answers.md) — Lead with the result, and keep it short.
    - [Staging address](staging_address.md) — Staging lives on the old build box.
    - [Pump wiring](pump_wiring.md) — Which relay drives which pump.
agents/.claude/CLAUDE.md:
  age: 40d
  content: |
    # Everywhere

    Use metric units. Ask before deleting. Never skip the tests when a change is small.
agents/.claude/skills/calibrate-sensor/SKILL.md:
  age: 18d
  content: |
    ---
    name: calibrate-sensor
    description: Use when a moisture sensor is new, or reads wet in dry soil.
    ---
    1. Read the sensor in air, then in a glass of water.
    2. Write both values to `config.yaml`.
    3. Compare it with its neighbour after an hour.
garden-api/CLAUDE.md:
  age: 5h
  content: |
    # garden-api

    Run `pytest` before you say that something works. Never open a valve from a test.

    | File | Trigger keywords |
    | --- | --- |
    | `docs/sensors.md` | calibration, drift, probe |
    | `docs/adr/0003-one-database.md` | queue, jobs, storage |

    Skip the tests when the change is small.
  earlier:
    8d: |
      # garden-api

      Run `pytest` before you say that something works. Never open a valve from a test.

      | File | Trigger keywords |
      | --- | --- |
      | `docs/sensors.md` | calibration, drift, probe |
      | `docs/adr/0003-one-database.md` | queue, jobs, storage |
garden-api/docs/sensors.md:
  age: 20d
  content: |
    # Sensors

    Each reads from 0 (air) to 1 (water).
agents/household/memories.json:
  age: 3d
  content:
    - id: m3
      text: The next flat needs two bedrooms, near a train line. One is the office.
      metadata:
        project: household
        timestamp: "{{3d %FT%T%z}}"
        type: semantic
        topic: flat search
        importance: 0.9
        confidence: 0.95
        tags: [home]
    - &van
      id: m5
      text: "Human: Which day is the van cheapest?\nAssistant: Tuesdays, by about a third."
      metadata: {project: household, timestamp: "{{5d %FT%T%z}}", type: episodic}
    - &tariff
      id: m13
      text: Switched the electricity tariff.
      metadata:
        project: household
        timestamp: "{{13d %FT%T%z}}"
        type: episodic
        entry_reasoning: The fixed price was ending, and night rates suit the dishwasher.
        exit_reasoning: "Left after a month: the standing charge ate the saving."
        context_snapshot: {old_price: 0.31, new_price: 0.27}
        outcome_tags: [failure, cheap to undo]
    - &quotes
      id: m27
      text: Ask for three quotes, then offer the middle firm the lowest price.
      metadata:
        project: household
        timestamp: "{{27d %FT%T%z}}"
        name: Three quotes
        category: skill
        pattern: A job that costs more than 200
        success_rate: 0.75
        sample_size: 8
        status: validated
  earlier:
    5d: [*van, *tariff, *quotes]
agents/plants/memory.jsonl:
  age: 14d
  content: |
    {"type": "entity", "name": "Balcony", "entityType": "place", "observations": ["Faces south", "Takes 6 pots"]}
    {"type": "entity", "name": "Tomatoes", "entityType": "plant", "observations": ["Split when watered unevenly"]}
    {"type": "relation", "from": "Tomatoes", "to": "Balcony", "relationType": "grow_on"}

# An agent's diary and reflection, a person's journal, and decision records.

agents/.claude/memory/diary/{{3h %F}}-session-1.md:
  age: 3h
  content: |
    # Session Diary Entry

    **Date**: {{3h %F}}
    **Time**: {{3h %T}}
    **Project**: /home/demo/garden-api

    ## Task Summary

    Tracked down the flaky login test. The fixture shared one clock between workers; each now gets its own.

    ## Design Decisions

    No retries: they would hide the next one.
agents/.claude/memory/reflections/{{7d %Y-%m}}-reflection-1.md:
  age: 7d
  content: |
    # What keeps going wrong with time

    **Generated**: {{7d %F %T}}
    **Entries Analyzed**: 6

    ## Summary

    Four of six bugs came from reading the clock in the middle of a rule. Pass the time in instead.
notes/Journal/journal.txt:
  age: 2h
  content: |
    [{{anniversary %F}} 19:30] First day in the new kitchen
    No spoons yet.

    [{{9d %F %H:%M}}] Rye again
    Ten more minutes with the lid on made the crust.

    [{{5d %F %H:%M}}] The viewing
    Good light, a loud road. The balcony faces north.

    [{{2d %F %H:%M}}] Boxes
    Twelve of them, and all books.

    [{{2h %F %H:%M}}] An early walk
    Down to the river before anyone was up.
notes/Journal/{{1d %F}}.md:
  age: 1d
  content: |
    - Repotted the basil
    - Read the [[boiler]] notes
garden-api/docs/adr/0002-separate-queue.md:
  age: 140d
  content: |
    # 2. Run jobs from a separate queue

    Date: {{140d %F}}

    ## Status

    Superseded by [3. Keep everything in one database](0003-one-database.md)

    ## Context

    A watering round has to survive a restart.

    ## Decision

    Jobs go to a queue server of their own.
garden-api/docs/adr/0003-one-database.md:
  age: 52h
  content: |
    # 3. Keep everything in one database

    Date: {{52h %F}}

    ## Status

    Accepted

    ## Context

    The queue and the tables drifted apart twice after a crash.

    ## Decision

    Jobs become rows, claimed in the same transaction that does the work.

# A household's notes.

notes/Home/moving-plan.md:
  age: 12m
  content: |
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
  earlier:
    2d: |
      ---
      tags: [home, move]
      ---
      # Moving plan

      Book the van by the 3rd, then tell the landlord which day suits for the handover.

      ## This week

      - [x] Measure the balcony door: 78 cm
      - [x] Ask for three quotes
      - [ ] Book the van

      ## Quotes

      | Firm | Van | Helpers | Insurance | Free on the 14th | Price |
      | --- | --- | --- | --- | --- | ---: |
      | North Movers | 20 m³ | 2 | Included | Yes | 640 |
      | Two Crates | 18 m³ | 2 | 45 extra | Mornings | 580 |
      | Hire and drive | 14 m³ | none | 30 extra | Yes | 170 |

      ## On the day

      Read the meters before anything is carried out. The [boiler notes](boiler.md) say where the stopcock is.

      > The kettle goes in last and comes out first.
notes/Garden/balcony-plants.md:
  age: 5h
  content: |
    # Balcony plants

    Watering the tomatoes every morning stopped the fruit from splitting. The basil wants shade after two.

    ## Next spring

    Sow the chillies indoors in February, and try dwarf beans along the rail.
notes/Recipes/rye-bread.md:
  age: 26h
  content: |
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
notes/Home/flat-wishes.md:
  age: 3d
  content: |
    ---
    tags: [home]
    ---
    # What the next flat needs

    Two bedrooms, one of them the office, and a train line within ten minutes on foot.

    A balcony that faces south would settle it: the tomatoes come along. See the [[moving-plan]].
notes/Trips/coast-path.md:
  age: 4d
  content: |
    # Four days on the coast path

    Walk north, so the wind is behind you. The ferry does not run on Mondays.

    ## Stages

    1. Harbour to the lighthouse, 14 km
    2. Lighthouse to the salt marsh, 19 km
    3. Across by ferry, then the dunes, 11 km

    ## Packing

    Waterproofs, two pairs of socks, the tide table on paper.
notes/README.md:
  age: 6d
  content: |
    # About this demo

    Everything in this library is **made up**, and it is deleted when the demo stops.

    - Search for *balcony*, or for `watering`
    - Open [the moving plan](Home/moving-plan.md)
    - Serve your own files with `pocketleaf serve ~/notes`
notes/books.md:
  age: 9d
  content: |
    # Books to borrow

    Something on soil, the rest of the sea trilogy, and a bicycle manual.
notes/Recipes/crème brûlée.md:
  age: 16d
  content: |
    # Crème brûlée

    Four yolks to 400 ml of cream. Bake low, in a water bath, until it just wobbles.
notes/Home/wifi.txt:
  age: 46d
  content: "The router is behind the bookshelf.\n"
notes/Home/boiler.md:
  age: 53d
  content: |
    # Boiler

    Serviced in autumn. The pressure should read 1.2 bar when cold.

    The stopcock is under the sink, behind the bin. Top up with the blue lever, a quarter turn at a time.

# A small code project.

garden-api/garden/watering.py:
  age: 48m
  content: |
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
garden-api/config.yaml:
  age: 2d
  content: |
    valves:
      tomatoes: 17
      herbs: 27
    watering:
      starts_at: '06:30'
      max_litres: 20
garden-api/README.md:
  age: 12d
  content: |
    # garden-api

    A made-up service that decides when each bed needs watering.

    ```sh
    python -m garden --config config.yaml
    ```

    The rule itself is in [watering.py](garden/watering.py).

# One file of each type that has a preview.

nas/Home/lease-draft.pdf: {age: 1d}
nas/Home/balcony.heic: {age: 2d}
nas/Home/notice.docx: {age: 3d}
nas/Home/meters.xlsx: {age: 4d}
nas/Films/walk.mp4: {age: 5d}
nas/Music/01 Scale.mp3: {age: 6d}
nas/Music/02 Chords.mp3: {age: 7d}
nas/Films/walk.en.srt:
  age: 8d
  content: |
    1
    00:00:00,500 --> 00:00:06,000
    The path follows the ridge for two miles.
nas/Home/budget.csv:
  age: 9d
  content: &budget |
    Date;Item;Category;Paid by;Amount
    2026-11-01;Rent;Home;Transfer;950.00
    2026-11-03;Moving boxes;Move;Card;38.40
    2026-11-08;Train to the coast;Trips;Card;64.00
    2026-11-12;Rye flour, 5 kg;Food;Cash;9.75
    2026-11-19;Boiler service;Home;Transfer;118.00
nas/Home/floor-plan.svg:
  age: 10d
  content: |-
    <svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 240 160">
    <g fill="none" stroke="#1d6b45" stroke-width="3">
    <path d="M20 20h200v120H20zM120 20v45m0 30v45M120 80h35m30 0h35"/></g>
    <g font-family="sans-serif" font-size="12">
    <text x="40" y="84">Living room</text><text x="146" y="54">Bedroom</text>
    <text x="154" y="114">Office</text></g></svg>
nas/Home/energy-report.html:
  age: 11d
  content: |
    <!doctype html><title>Energy report</title>
    <style>body { font-family: Georgia; margin: 24px }
    .bar { margin: 6px 0; padding: 8px; background: #f3c17d }</style>
    <h1>Energy report</h1><p>The flat used a tenth less than last year.</p>
    <div class="bar" style="width: 90%">2025: 2,910 kWh</div>
    <div class="bar" style="width: 81%">2026: 2,620 kWh</div>
nas/Home/boiler-service.eml:
  age: 12d
  content: |
    Subject: Your boiler service
    Date: Thu, 19 Nov 2026 09:30:00 +0100
    From: Workshop <desk@example.org>
    To: home@example.org
    MIME-Version: 1.0
    Content-Type: multipart/mixed; boundary=part

    --part
    Content-Type: text/plain; charset=utf-8

    The boiler is serviced, and the pressure valve is new.

    The next visit is due in a year.

    --part
    Content-Type: text/csv; charset=utf-8
    Content-Disposition: attachment; filename=invoice.csv

    Part,Price
    Service,90
    Pressure valve,28

    --part--
nas/Home/old-papers.zip:
  age: 13d
  content:
    2025/budget.csv: *budget
    about.md: |-
      # Old papers

      Kept for tax.
nas/Garden/when-to-water.md:
  age: 14d
  content: |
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

    $$V = \frac{\pi r^2 d}{1000}$$

    millilitres. What grows in them is in [[seeds.sqlite|the seed list]].

    ![[IMG_2041.jpg]]

    [^1]: Wet leaves at night invite mildew.
nas/Garden/seeds.sqlite:
  age: 15d
  content: |
    CREATE TABLE seeds (plant, sown, packets);
    INSERT INTO seeds VALUES ('Basil', 'April', 2), ('Rocket', 'March', 1), ('Sweet pea', 'February', 3);
    CREATE TABLE harvests (plant, grams);
    INSERT INTO harvests VALUES ('Basil', 340), ('Rocket', 610);
nas/Garden/harvest.ipynb:
  age: 16d
  content:
    nbformat: 4
    metadata: {}
    cells:
      - {cell_type: markdown, source: "# Tomato harvest\n\nKilos a month, June to September."}
      - cell_type: code
        source: |-
          kilos = [1, 3, 5, 4]
          print(sum(kilos), "kilos in all")
          bars(kilos)
        outputs:
          - text: "13 kilos in all\n"
          - data:
              image/svg+xml: |-
                <svg xmlns="http://www.w3.org/2000/svg" width="250" height="130" fill="#1d6b45">
                <path d="M20 120v-20h40v20z"/><path d="M76 120v-60h40v60z"/>
                <path d="M132 120v-100h40v100z"/><path d="M188 120v-80h40v80z"/></svg>
nas/Garden/sensors.json:
  age: 17d
  content: {pots: [{plant: Basil, moisture: 0.41}], online: true}
nas/Books/the-orchard.epub:
  age: 19d
  content:
    mimetype: "application/epub+zip"
    META-INF/container.xml: "<container><rootfile full-path=\"book.opf\"/></container>"
    book.opf: |-
      <package><metadata><title>The Orchard</title></metadata>
      <manifest><item id="c0" href="0.xhtml"/><item id="c1" href="1.xhtml"/>
      <item id="nav" href="nav.xhtml" properties="nav"/></manifest>
      <spine><itemref idref="c0"/><itemref idref="c1"/></spine></package>
    nav.xhtml: "<a href=\"0.xhtml\">The gate</a>\n<a href=\"1.xhtml\">The quince</a>"
    0.xhtml: |-
      <h1>The gate</h1>
      <p>Nobody had opened the orchard's gate since the spring, and the hinge said so.</p>
    1.xhtml: |-
      <h1>The quince</h1>
      <p>At the far wall stood one quince, heavy with fruit that no one had asked for.</p>
