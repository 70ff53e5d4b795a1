import re
import tomllib
from pathlib import Path
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pocketleaf.backends import open_source
from pocketleaf.backends.parsing import FORMS, parse_argument, parse_form, parse_table
from pocketleaf.errors import BadInput, NotFound
from pocketleaf.settings import Settings
from tests.support.files import write


@pytest.mark.parametrize(
    ("argument", "name", "address"),
    [
        ("sftp://me:s3cret@nas.lan:22/srv/docs/", "docs", "sftp://nas.lan:22/srv/docs/"),
        ("nas=SSH://me@[::1]/a #1", "nas", "sftp://[::1]/a #1"),
        ("s3://bucket", "bucket", "s3://bucket"),
        ("davs://me:s3cret?=@x@cloud.lan/me@home", "me@home", "webdavs://cloud.lan/me@home"),
        ("git+https://s3cret@git.lan/me/wiki.git", "wiki", "git+https://git.lan/me/wiki.git"),
        ("ftp://me:s3cret@nas.lan/pub?token=s3cret", "pub", "ftp://nas.lan/pub"),
    ],
)
def test_url_gives_a_name_and_an_address_without_secrets(argument, name, address):
    source = parse_argument(argument)

    assert (source.name, source.address) == (name, address)
    assert "s3cret" not in repr(source) + source.redact(f"failed on {argument}")


@given(st.text(min_size=1))
def test_any_password_survives_a_url(password):
    source = parse_argument(f"sftp://me:{quote(password, safe='')}@nas.lan/docs")

    assert (source.password, source.url) == (password, "sftp://nas.lan/docs")


@pytest.mark.parametrize(
    ("table", "reason"),
    [
        ({"url": "sftp://me:s3cret/x@nas.lan/docs"}, "%2F"),
        ({"url": "ftp://me:s3cret/x@nas.lan/docs"}, "%2F"),
        ({"url": "sftp://me@nas.lan:docs"}, "Start the path with a slash"),
        ({"url": "s3://key:s3cret@bucket"}, "not in the URL"),
        ({"url": "s3://bucket", "secret_key": "s3cret"}, "go together"),
        ({"url": "s3://bucket", "branch": "main"}, "means nothing for s3://"),
        ({"url": "sftp://nas.lan", "pasword": "s3cret"}, "Did you mean password"),
        ({"url": "sftp://nas.lan", "password": ["s3cret"]}, "give .some text"),
        ({"url": "sftp://nas.lan", "password": {"env": "NOT_SET"}}, "NOT_SET is not set"),
        ({"url": "sftp://nas.lan", "password": {"file": "absent"}}, "can't be read"),
        ({"url": "git+https://git.lan/wiki", "writable": True}, "read-only"),
    ],
)
def test_mistake_is_named_without_the_secret(table, reason, tmp_path):
    with pytest.raises(BadInput, match=reason) as error:
        parse_table("nas", table, tmp_path)
    assert "s3cret" not in str(error.value)


@pytest.mark.parametrize(
    "saved", [b"s3cret", b"\ns3cret\r\n  \n", b"\xef\xbb\xbfs3cret\n", "s3cret\r\n".encode("utf-16")]
)
def test_secret_comes_from_a_file_however_it_was_saved(tmp_path, saved):
    write(tmp_path, "nas.txt", saved)

    assert (
        parse_table("nas", {"url": "sftp://nas.lan", "password": {"file": "nas.txt"}}, tmp_path).password
        == "s3cret"
    )


def test_options_take_secrets_from_variables(monkeypatch):
    monkeypatch.setenv("DRIVE_TOKEN", "s3cret")
    source = parse_table(
        "drive", {"url": "gdrive://", "options": {"a": {"b": {"env": "DRIVE_TOKEN"}}}}, Path()
    )

    assert source.options == {"a": {"b": "s3cret"}}
    assert source.redact("bad token s3cret") == "bad token •••"


def test_file_that_holds_a_secret_is_hidden_in_other_sources(root, tmp_path):
    write(root, "nas.txt", "s3cret")
    nas = parse_table("nas", {"url": "sftp://nas.lan", "password": {"file": "nas.txt"}}, root)
    notes = parse_argument(str(root))
    source = open_source(notes, Settings(tmp_path / "data", (notes, nas)))

    assert source.list("") == []
    with pytest.raises(NotFound):
        source.open("nas.txt")


@pytest.mark.parametrize(
    "fields",
    [
        *(
            {"url": url}
            for url in ("/srv", "~", "file:///srv", "git+file:///srv", "zip://a::file:///a.zip", "")
        ),
        {"url": "sftp://nas.lan", "key_file": "/srv/key"},
        {"url": "s3://bucket", "options": "x"},
    ],
)
def test_screen_can_not_name_anything_on_this_machine(fields):
    with pytest.raises(BadInput):
        parse_form("name", fields)


@pytest.mark.parametrize(
    ("kind", "typed", "url"),
    [
        ("sftp", "nas.lan:2222/srv/docs", "sftp://nas.lan:2222/srv/docs"),
        ("sftp", "me@nas.lan:/srv/docs", "sftp://me@nas.lan/srv/docs"),
        ("sftp", "nas.lan:~/docs", "sftp://nas.lan/~/docs"),
        ("sftp", "me:s3cret@nas.lan/docs", "sftp://me:s3cret@nas.lan/docs"),
        ("sftp", "/srv/docs", "/srv/docs"),
        ("webdav", "HTTPS://cloud.lan/dav", "webdavs://cloud.lan/dav"),
        ("webdav", "cloud.lan/dav", "webdavs://cloud.lan/dav"),
        ("s3", "bucket/photos", "s3://bucket/photos"),
        ("git", "git@git.lan:me/wiki.git", "git+ssh://git@git.lan/./me/wiki.git"),
        ("git", "http://git.lan:3000/me/wiki", "git+http://git.lan:3000/me/wiki"),
    ],
)
def test_address_is_understood_as_people_copy_it(kind, typed, url):
    assert FORMS[kind].to_url(typed) == url


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_every_field_of_a_form_reaches_the_settings(form):
    typed = {field.name: f"my-{field.name}" for field in form.fields}
    source = parse_form("name", typed | {"url": form.to_url("nas.lan/docs")})

    assert source.added
    assert [name for name in typed.keys() - {"url"} if not getattr(source, name).endswith(typed[name])] == []


def test_manual_names_every_setting_and_its_examples_load(tmp_path, monkeypatch):
    manual = (Path(__file__).parents[2] / "docs/sources.md").read_text()
    for variable in re.findall(r'env = "(\w+)"', manual):
        monkeypatch.setenv(variable, "made up")
    for file in re.findall(r'{ file = "(.+?)"', manual):
        write(tmp_path, file, "made up")
    examples = [
        tomllib.loads(text)["sources"] for text in re.findall(r"```toml\n(.*?)```", manual, re.DOTALL)
    ]
    schemes = {
        parse_table(name, table, tmp_path).scheme for tables in examples for name, table in tables.items()
    }
    with pytest.raises(BadInput) as error:
        parse_table("any", {"url": "/", "?": ""}, tmp_path)
    settings = re.findall(r"\w+", str(error.value).partition("Known settings:")[2])

    assert {"", "sftp", "s3", "webdavs", "git+https", "ftp"} <= schemes
    assert "known_hosts" in settings
    assert [name for name in settings if f"`{name}`" not in manual and f"\n{name} = " not in manual] == []
