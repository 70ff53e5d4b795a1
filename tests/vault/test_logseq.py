import re

import pytest

from tests.vault.test_following import capture
from tests.vault.test_obsidian import article

ID = "0a0a0a0a-1111-4222-8333-444455556666"
BEANS = f"""tags:: veg, [[high summer]]
alias:: runners
Sown_In:: [[May]]

- Soak them first
  collapsed:: true
  id:: {ID}
\t- overnight
- DOING weed
  :LOGBOOK:
  CLOCK: [2026-03-14 Sat 09:00]
  :END:
- DONE dig
  depth:: 30 cm
- #+BEGIN_TIP
  Net them
  #+END_TIP
- ```
  id:: as typed
  ```
"""
DAY = f"- Sowed [[garden/beans]], [[Runners]] and [[Why?]] (({ID})) #compost\n"
DAY += f"- {{{{embed (({ID}))}}}}\n- [these]((({ID}))) [a label]([[garden/beans]])\n"


@pytest.fixture
def graph(place):
    return place.put(
        {
            "logseq/config.edn": '{:file/name-format :triple-lowbar\n ;:hidden ["p"]\n :hidden ["/old"]}',
            "pages/garden___beans.md": BEANS,
            "pages/Why%3F.md": "- See [[Mar 14th, 2026]]\n",
            "pages/compost.md": "## Heap\n\t- Turn it\n\t\t- often\n\t- Wait\n",
            "pages/x.md": "title:: A/B testing\ntags:: compost\n",
            "journals/2026_03_14.md": DAY,
            "old/a.md": "- Hidden\n",
        }
    )


def test_a_page_shows_its_properties_tasks_and_sections_but_no_bookkeeping(graph):
    shown, items = article(graph.page("pages/garden___beans.md")), graph.items("recent")

    assert not re.search(rf"collapsed|>[^<]*{ID}|CLOCK|LOGBOOK|DONE|#\+|\w:: [^a]", shown)
    assert all(
        each in shown
        for each in ("<h1>garden/beans</h1>", "<dt>sown-in</dt>", "depth: 30 cm", "callout-good")
    )
    assert "id:: as typed" in re.sub("<[^>]*>", "", shown)
    assert {item["title"] for item in items.values()} >= {"garden/beans", "Why?", "A/B testing"}
    assert items["pages/garden___beans.md"]["snippet"].startswith("Soak them first overnight weed dig")
    assert "old/a.md" not in items
    assert article(graph.page("pages/compost.md")).count("<li>") == 3
    for query in ("#veg", 'tag:"high summer"'):
        assert list(graph.items("search", q=query)) == ["pages/garden___beans.md"]


def test_namespaces_aliases_days_and_block_references_lead_to_their_pages(graph):
    shown = article(graph.page("journals/2026_03_14.md"))

    links = dict(map(reversed, re.findall(r'href="/files/[^"]*/([^"/]*)"[^>]*>([^<]*)', shown)))
    assert links["Runners"] == "garden___beans.md"
    assert links["Why?"] == "Why%253F.md"
    assert links["Soak them first"] == links["these"] == f"garden___beans.md#h-{ID}"
    assert "<h1>Saturday 14 March 2026</h1>" in shown
    assert "overnight" in shown
    assert "weed" not in shown
    assert f'id="h-{ID}"' in graph.page("pages/garden___beans.md")
    assert "/journals/2026_03_14.md" in article(graph.page("pages/Why%253F.md"))
    assert "14 March" in graph.page("pages/garden___beans.md").partition("Linked from")[2]


def test_a_task_is_ticked_with_logseqs_own_words(graph):
    weed, dig = re.findall(r'data-task="(\w+)"', graph.page("pages/garden___beans.md"))

    for task, done in ((dig, "false"), (weed, "true"), (weed, "true")):
        graph.post("tick", "pages/garden___beans.md", task=task, position=0, among=1, done=done)
    expected = BEANS.replace("DONE dig", "TODO dig").replace("DOING weed", "DONE weed")
    assert (graph / "pages/garden___beans.md").read_text() == expected


def test_a_renamed_page_takes_its_links_and_tags_along_and_a_capture_goes_to_the_journal(graph):
    graph.move("pages/garden___beans.md", "pages/plot___beans.md")
    graph.move("pages/compost.md", "pages/leaf mould.md")

    expected = DAY.replace("garden/", "plot/").replace("#compost", "#[[leaf mould]]")
    assert (graph / "pages/x.md").read_text().endswith("tags:: leaf mould\n")
    assert capture(graph, "Rain", to=graph.at("journals")) == "journals/2026_03_14.md"
    assert (graph / "journals/2026_03_14.md").read_text() == expected + "- 09:05 Rain\n"
