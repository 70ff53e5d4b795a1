import pytest

from pocketleaf.cli.config import load_settings
from pocketleaf.errors import BadInput
from tests.support.files import write

CONFIG = 'port = 1\nhost = "::1"\n\n[sources."café"]\nurl = "notes"\nwritable = true\nignore = ["build/"]\n'


def test_flag_beats_variable_beats_file(tmp_path):
    config = str(write(tmp_path, "leaf.toml", CONFIG))
    variables = {"POCKETLEAF_CONFIG": config, "POCKETLEAF_PORT": "2"}

    assert load_settings({"config": config}, [], {}).port == 1
    assert load_settings({}, [], variables).port == 2
    assert (
        load_settings({"port": "3"}, [], variables).port,
        load_settings({"port": "3"}, [], variables).host,
    ) == (3, "::1")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_file_reads_the_same_however_it_was_saved(tmp_path, encoding, line_end):
    config = write(tmp_path, "leaf.toml", CONFIG.replace("\n", line_end).encode(encoding))

    (source,) = load_settings({"config": str(config)}, [], {}).sources

    assert (source.name, source.url) == ("café", str(tmp_path / "notes"))
    assert (source.writable, source.ignore) == (True, ("build/",))


def test_source_is_named_after_its_folder_unless_given_a_name(root):
    sources = load_settings({}, [f"{root}/", f"work={root}"], {}).sources

    assert [(source.name, source.writable) for source in sources] == [("notes", False), ("work", False)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("prot = 1", "prot: there is no such setting. Did you mean port?"),
        ("port = 70000", "0 to 65535"),
        ("port = ", "not valid TOML"),
        ('no_auth = "perhaps"', "neither true nor false"),
        ("[sources.a]\nwritable = true", "sources.a.url is missing"),
        ('[sources.a]\nurl = "a"\npoll = -1', "sources.a.poll"),
        ('[sources.a]\nurl = "a"\nignore = "build/"', "give a list"),
    ],
)
def test_wrong_setting_is_named_with_its_fix(tmp_path, text, message):
    with pytest.raises(BadInput) as refusal:
        load_settings({"config": str(write(tmp_path, "leaf.toml", text))}, [], {})

    assert message in str(refusal.value)
    assert "\n" not in str(refusal.value)
