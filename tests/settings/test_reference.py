"""Holds docs/settings.md against the code."""

import re
from dataclasses import fields
from pathlib import Path

import pytest

from pocketleaf.backends import BACKENDS
from pocketleaf.backends.parsing import parse_table
from pocketleaf.cli.config import load_settings
from pocketleaf.errors import BadInput
from pocketleaf.settings import Settings
from pocketleaf.settings.server import OPTIONS

CHECKOUT = Path(__file__).resolve().parents[2]
REFERENCE = (CHECKOUT / "docs/settings.md").read_text()
OF_SERVER, _, OF_SOURCES = REFERENCE.partition("## Keys of a source")


def rows(text):
    """Each setting's default and the rest of its row."""
    found = re.findall(r"^\| `([a-z_]+)` \|([^|]*)\|(.*)", text, re.MULTILINE)
    return {name: (default.strip(" `"), rest) for name, default, rest in found}


def as_written(default):
    if isinstance(default, bool):
        return str(default).lower()
    return f"{default:g}" if isinstance(default, int | float) else default if isinstance(default, str) else ""


def test_every_setting_has_a_row_with_its_default():
    documented = {name: default for name, (default, _) in rows(OF_SERVER).items()}
    actual = {field.name: as_written(field.default) for field in fields(Settings) if field.name in OPTIONS}
    # These two depend on the system.
    actual |= {name: documented.get(name) for name in ("config", "data_dir")}

    assert documented.keys() == OPTIONS.keys()
    assert documented == actual


def test_the_settings_without_a_flag_are_marked():
    marked = {name for name, (_, meaning) in rows(OF_SERVER).items() if meaning.startswith(" Secret.")}

    assert marked == {name for name, option in OPTIONS.items() if option.secret}


def test_every_key_of_a_source_has_a_row_with_its_default():
    with pytest.raises(BadInput) as refusal:
        parse_table("notes", {"url": "notes", "?": ""}, Path())
    keys = str(refusal.value).partition("Known settings: ")[2].rstrip(".").split(", ")
    defaults = {
        field.name: as_written(field.default) for each in BACKENDS for field in fields(each.settings_class)
    }

    assert {name: default for name, (default, _) in rows(OF_SOURCES).items()} == {
        key: defaults[key] for key in keys
    }


def test_every_variable_that_is_named_anywhere_is_in_the_reference():
    def named_in(*patterns):
        files = (file for pattern in patterns for file in CHECKOUT.glob(pattern))
        return {name for file in files for name in re.findall(r"\bPOCKETLEAF_[A-Z_]+", file.read_text())}

    of_options = {option.variable for option in OPTIONS.values()}
    others = named_in("docs/settings.md") - of_options

    assert named_in("server/**/*.py") - of_options == others
    assert named_in("*.md", "docs/*.md", "deploy/*", "Dockerfile", "*.yml") <= of_options | others


def test_the_example_is_a_valid_config(tmp_path):
    (tmp_path / "config.toml").write_text(re.search(r"```toml\n(.*?)```", REFERENCE, re.DOTALL)[1])

    settings = load_settings({"config": str(tmp_path / "config.toml")}, (), {})

    settings.check()
    assert [source.name for source in settings.sources] == ["notes", "nas"]
