"""This package finds entries by word and by meaning. Other packages import only the names below.

Each is imported at first use: the server starts without NumPy and Whoosh, and the worker parses no queries.
"""
# Every import here is an export.
# mypy: implicit-reexport
# ruff: noqa: F401

import warnings
from importlib import import_module
from typing import TYPE_CHECKING

# Whoosh predates these warnings, and raises them when an install has left it to be compiled on first use.
warnings.filterwarnings("ignore", category=SyntaxWarning, module=".*whoosh")

_EXPORTS = {
    "analyzer": ("count_words", "fold"),
    "formulas": ("idf", "saturation"),
    "context": ("ProjectLookup",),
    "english": ("STOP_WORDS", "stem"),
    "highlighting": ("Highlighter",),
    "terms": ("TermCounter", "is_small_talk", "key_terms", "stem_sequence"),
    "query": ("Query", "format_filter", "parse_query"),
    "results": ("Candidates", "Facet", "Hit", "Results", "Snippet"),
    "searcher": ("Searcher",),
    "writer": ("IndexWriter", "build_segment"),
    "codec": ("ArraySegment",),
    "toc": ("IndexDamaged", "verify_index"),
    "semantic.download": ("load_model", "ModelUnavailable"),
    "semantic.store": ("VectorStore", "VectorWriter", "VectorsDamaged"),
}

if TYPE_CHECKING:
    from pocketleaf.search.analyzer import count_words, fold
    from pocketleaf.search.codec import ArraySegment
    from pocketleaf.search.context import ProjectLookup
    from pocketleaf.search.english import STOP_WORDS, stem
    from pocketleaf.search.formulas import idf, saturation
    from pocketleaf.search.highlighting import Highlighter
    from pocketleaf.search.query import Query, format_filter, parse_query
    from pocketleaf.search.results import Candidates, Facet, Hit, Results, Snippet
    from pocketleaf.search.searcher import Searcher
    from pocketleaf.search.semantic.download import load_model
    from pocketleaf.search.semantic.model import ModelUnavailable
    from pocketleaf.search.semantic.store import VectorsDamaged, VectorStore, VectorWriter
    from pocketleaf.search.terms import TermCounter, is_small_talk, key_terms, stem_sequence
    from pocketleaf.search.toc import IndexDamaged, verify_index
    from pocketleaf.search.writer import IndexWriter, build_segment
else:

    def __getattr__(name):
        for module, names in _EXPORTS.items():
            if name in names:
                return getattr(import_module(f"{__name__}.{module}"), name)
        raise AttributeError(name)
