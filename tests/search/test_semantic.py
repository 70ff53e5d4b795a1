"""With the real default model, which is downloaded for these tests."""

import json
import os
import shutil
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from pocketleaf.catalog import Catalog
from pocketleaf.model import Kind, SourceName
from pocketleaf.search.searcher import Searcher
from pocketleaf.search.semantic.download import model_folder
from pocketleaf.search.semantic.model import EmbeddingModel, ModelUnavailable
from pocketleaf.search.semantic.store import VectorWriter
from pocketleaf.settings import Settings
from tests.support.index import Index, note
from tests.support.server import eventually

MEMORIES = [
    "User prefers Python over JavaScript",
    "User has a dog named Biscuit",
    "User lives in Calgary with two flatmates",
    "User is allergic to peanuts",
    "User wants short answers without emoji",
    "User drives a 2014 Subaru Outback",
    "User plays the cello and practises on Sundays",
    "The boiler was serviced in autumn and the warranty ends in 2027",
    "API keys are kept in the vault, never in the repository",
]
RECORDS = [{"id": f"m{number}", "content": text, "type": "fact"} for number, text in enumerate(MEMORIES)]
FILLER = "The committee met again and moved the usual business to next month.\n\n" * 20


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return EmbeddingModel(model_folder(Settings.semantic_model, tmp_path_factory.mktemp("models")))


class MeaningIndex(Index):
    def __init__(self, folder, model):
        super().__init__(folder / "index")
        self.model, self.embedded = model, []
        self.store = VectorWriter(
            folder / "vectors",
            SimpleNamespace(folder=model.folder, fingerprint=model.fingerprint, embed=self.embed),
        )
        self.store.open(lambda: None)
        self.searcher = Searcher(self.folder, folder / "vectors")

    def add(self, *entries):
        super().add(*entries)
        for entry in entries:
            self.store.put(entry)

    def embed(self, text):
        self.embedded.append(text)
        return self.model.embed(text)

    def texts(self, query, **options):
        return [hit.entry.text for hit in self.search(query, **options).hits]


@pytest.fixture
def index(tmp_path, model):
    index = MeaningIndex(tmp_path, model)
    index.add(*(note("memories.json", text, key=text, title=text, kind=Kind.MEMORY) for text in MEMORIES))
    yield index
    index.store.close()
    index.searcher.close()


@pytest.mark.parametrize(
    ("query", "word"),
    [
        ("what languages does the user know?", "Python"),
        ("pets", "Biscuit"),
        ("what car do they own?", "Subaru"),
        ("musical instrument", "cello"),
        ("where are secrets stored?", "vault"),
        ("heating repair", "boiler"),
    ],
)
def test_meaning_finds_what_words_miss(index, query, word):
    assert word in index.texts(query)[0]


@pytest.mark.parametrize(
    "query",
    ["xqzzyv", "asdf qwer zxcv", "blorp fnargle wibble", "quantum chromodynamics", "pet_count", "ext:pdf"],
)
def test_nonsense_finds_nothing(index, query):
    assert index.texts(query) == []


def test_half_a_word_has_no_meaning_yet(index):
    assert index.texts("pets bedr") == []


@pytest.mark.parametrize("step", ["__init__", "embed"])
def test_no_search_waits_for_the_model_of_another(index, step, monkeypatch):
    begun, go_on, work = threading.Event(), threading.Event(), getattr(EmbeddingModel, step)

    def stall(model, given):
        if given != "A test.":
            begun.set()
            go_on.wait()
        return work(model, given)

    monkeypatch.setattr(EmbeddingModel, step, stall)
    with ThreadPoolExecutor() as threads:
        stalled = threads.submit(index.texts, "pets")
        try:
            assert begun.wait(60)
            assert threads.submit(index.texts, "kind:memory").result(60)
            assert (
                threads.submit(index.searcher.related, next(iter(index.entries)), ["notes"], 0).result(60)
                == []
            )
        finally:
            go_on.set()
        assert "Biscuit" in stalled.result()[0]


def test_exact_words_still_come_first(index):
    index.add(note("a.md", f"{FILLER}No pets in the minutes."))

    hits = index.search("pets").hits

    assert [(hit.entry.kind, hit.by_meaning) for hit in hits] == [(Kind.NOTE, False), (Kind.MEMORY, True)]


def test_real_word_is_not_taken_for_a_typo(index):
    index.add(note("a.md", "petal"))

    assert not index.search("pedal ").corrected
    assert index.search("Calgray ").corrected


def test_snippet_is_the_closest_passage(index):
    index.add(note("a.md", f"{FILLER}# Outing\n\nWe paddled a canoe across the lake.\n\n{FILLER[:150]}"))

    assert "canoe" in index.search("kayaking trip").hits[0].snippet.text


def test_filters_sources_and_deletions_hold(index):
    cat, rabbit = (
        note("cat.md", "Our cat sleeps all day", source="private"),
        note("rabbit.md", "I own a rabbit"),
    )
    index.add(cat, rabbit)

    assert set(index.paths("pets")) == {"memories.json", "rabbit.md"}
    assert index.paths("pets kind:note") == index.paths("pets", kinds=[Kind.NOTE]) == ["rabbit.md"]
    assert index.paths("pets -dog") == ["rabbit.md"]
    index.remove(rabbit)
    assert index.paths("pets") == ["memories.json"]


def test_entry_not_yet_embedded_keeps_its_place(index):
    Index.add(index, note("new.md", "The user's passport is in the blue drawer."))

    assert index.paths("where is the user's passport?")[0] == "new.md"


def test_an_edit_embeds_only_what_changed_and_a_move_nothing(index):
    sections = [f"# Part {number}\n\n{FILLER[:300]}\n\n" for number in range(6)]
    index.add(note("a.md", "".join(sections)))
    index.embedded.clear()

    edited = "".join([sections[0], "We adopted a kitten.\n\n", *sections[1:]])
    index.add(note("a.md", edited), note("moved.md", edited))

    assert len(index.embedded) == 1
    assert "kitten" in index.embedded[0]


def test_old_meaning_goes_with_the_old_text(index):
    index.add(note("a.md", "We paddled a canoe."))
    assert index.paths("kayaking") == ["a.md"]

    for text in ("Taxes are due.", ""):
        index.add(note("a.md", text))
        assert index.paths("kayaking") == []


def test_vectors_of_entries_that_are_gone_are_dropped(index):
    index.store.keep_only([next(iter(index.entries))])

    assert index.store.value("SELECT count(*) FROM passages") == 1
    assert (index.texts("programming languages"), index.texts("pets")) == ([MEMORIES[0]], [])


def test_related_entries(index):
    vet = note("vet.md", "Took the dog Biscuit to the vet.")
    index.add(vet, note("dog.md", "The dog Biscuit saw a vet.", source="private"))

    related = index.searcher.related(vet.id, ["notes"], 5)

    assert [index.entries[one].text for one in related] == ["User has a dog named Biscuit"]


def test_damaged_vectors_leave_word_search(index):
    assert index.texts("pets")
    index.store.close()
    index.searcher.close()
    index.store.path.write_bytes(b"not a database" * 500)

    assert (index.texts("pets"), index.texts("cello")) == ([], [MEMORIES[6]])


def test_runtime_reports_to_nobody(model):
    assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"
    assert not os.path.exists(os.path.expanduser("~/.cache/Microsoft"))


def test_what_is_wrong_with_a_model_is_named(tmp_path, model, monkeypatch):
    with pytest.raises(ModelUnavailable, match="holds no model"):
        EmbeddingModel(tmp_path)
    shutil.copy(model.folder / "tokenizer.json", tmp_path)
    (tmp_path / "model.onnx").write_text("cut short")
    with pytest.raises(ModelUnavailable, match="can't be run"):
        EmbeddingModel(tmp_path)
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    with pytest.raises(ModelUnavailable, match=r"pocketleaf\[semantic\]"):
        EmbeddingModel(model.folder)


def test_server_embeds_in_the_background_and_again_after_a_loss(serve, root, model):
    (root / "memories.json").write_text(json.dumps(RECORDS))
    (root / "vet.md").write_text("Took the dog Biscuit to the vet.")
    server = serve(root, "--semantic", "--semantic-model", model.folder)

    def first(query):
        return [item["snippet"] for item in server.api("search", q=query)["items"][:1]]

    assert first("what languages does the user know?") == [MEMORIES[0]]
    assert server.api("status")["semantic"] == {"waiting": 0, "error": None}

    assert "dog named Biscuit" in server.client.get("/files/notes/vet.md").text.partition('id="related"')[2]

    (root / "lake.md").write_text("We paddled a canoe.")
    assert server.sync().paths("search", q="kayaking") == ["lake.md"]

    shutil.rmtree(server.data_dir / "cache" / "vectors")
    eventually(lambda: first("musical instrument") == [MEMORIES[6]])


def test_without_the_model_search_goes_by_words_and_says_why(serve, root, tmp_path):
    (root / "a.py").write_text("tulip")
    (root / "memories.json").write_text(json.dumps(RECORDS[:1]))
    (root / "b.md").write_text("rose")
    server = serve(root, "--semantic", "--semantic-model", tmp_path / "nowhere")

    assert server.paths("search", q="tulip") == ["a.py"]
    assert "nowhere holds no model" in server.api("status")["semantic"]["error"]
    assert "nowhere holds no model" in server.client.get("/search?q=tulip").text

    catalog = Catalog(server.data_dir / "cache", [SourceName("notes")])
    waiting = [item.entry_id for item in catalog.vector_queue.first(9)]
    kinds = [catalog.entries.heads(waiting)[one].kind for one in waiting]
    catalog.file.close()
    assert kinds == [Kind.MEMORY, Kind.NOTE, Kind.FILE]
