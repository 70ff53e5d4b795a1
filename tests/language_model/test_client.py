import json

import pytest

from pocketleaf.cli.config import load_settings
from pocketleaf.errors import BadInput
from pocketleaf.library.language_model import LanguageModel, ModelFailed, ModelTooSlow, ModelUnavailable
from tests.support.servers.language_model import completion
from tests.support.servers.process import free_port

JSON = {"Content-Type": "application/json"}


def complete(url, key="", timeout=60):
    return LanguageModel("tiny", f"{url}/v1", timeout, key).complete("Do", "it", {"title": "CuesReply"})


def settings(tmp_path, **given):
    variables = {f"POCKETLEAF_{name.upper()}": value for name, value in given.items()}
    return load_settings({"data_dir": str(tmp_path)}, (), variables)


@pytest.mark.parametrize(
    ("given", "used"),
    [
        ("http://localhost:11434", "http://localhost:11434/v1"),
        ("http://localhost:11434/v1/", "http://localhost:11434/v1"),
        ("https://example.com/api/v2/chat/completions", "https://example.com/api/v2"),
    ],
)
def test_an_address_is_taken_as_people_copy_it(tmp_path, given, used):
    assert settings(tmp_path, model_url=given, model="m").model_url == used


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"model": "m"}, "needs both model_url and model"),
        ({"model_url": "localhost:11434"}, "give a plain address"),
        ({"model_key": "two\nlines"}, "only ASCII"),
        ({"model_timeout": "0"}, "not a whole number"),
    ],
)
def test_a_wrong_setting_is_named(tmp_path, given, message):
    with pytest.raises(BadInput, match=message):
        settings(tmp_path, **given).check()


@pytest.mark.parametrize(
    ("url", "name", "is_local"),
    [
        ("http://[::1]:8080/v1", "m", True),
        ("http://nas.lan/v1", "m", False),
        ("http://localhost", "m:cloud", False),
    ],
)
def test_a_model_is_local_only_if_the_text_stays_on_this_computer(url, name, is_local):
    assert LanguageModel(name, url, 1, "").is_local is is_local


def test_the_key_is_a_secret(tmp_path):
    given = settings(tmp_path, model_url="http://localhost:1", model="m", model_key="hunter22")

    assert "hunter22" not in repr(given) + repr(LanguageModel.of(given))
    assert given.without_secrets().model_key is None


def test_only_the_named_key_is_sent_and_only_to_the_named_server(model, monkeypatch):
    for name in ("API_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "ambient")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Gateway-Key: ambient")
    monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{free_port()}")
    monkeypatch.setenv("no_proxy", "")

    complete(model.url)
    complete(model.url, "named")

    first, second = (each["headers"] for each in model.requests)
    assert "ambient" not in f"{first}{second}"
    assert "authorization" not in first
    assert "x-stainless-os" not in first
    assert second["authorization"] == "Bearer named"
    assert model.requests[0]["path"] == "/v1/chat/completions"


@pytest.mark.parametrize(
    ("response", "kind", "message"),
    [
        ((401, JSON, '{"error": {"message": "No hunter22"}}'), ModelUnavailable, r"No …\). Check model_key"),
        ((404, JSON, '{"error": "model not found"}'), ModelUnavailable, r"not found\). Check model and"),
        ((307, {"Location": "/elsewhere"}, ""), ModelUnavailable, "address that it leads to"),
        ((200, {}, "<html>Welcome</html>"), ModelUnavailable, "does not answer as an OpenAI-compatible"),
        ((200, JSON, '{"choices": []}'), ModelUnavailable, "does not answer as an OpenAI-compatible"),
        ((400, JSON, '{"error": {"message": "context too long"}}'), ModelFailed, "context too long"),
        (completion("la " * 500_000), ModelFailed, "did not end"),
    ],
)  # fmt: skip
def test_a_refusal_is_put_in_plain_words_and_not_retried(model, response, kind, message):
    model.replies["CuesReply"] = response

    with pytest.raises(ModelFailed, match=message) as failure:
        complete(model.url, "hunter22")

    assert (type(failure.value), len(model.requests)) == (kind, 1)


def test_an_absent_and_a_stalled_server_are_told_apart(model):
    model.replies["CuesReply"] = model.stall

    with pytest.raises(ModelUnavailable, match="can't be reached"):
        complete(f"http://127.0.0.1:{free_port()}")
    with pytest.raises(ModelTooSlow, match="within 1 s"):
        complete(model.url, timeout=1)


def test_a_model_that_refuses_max_tokens_is_asked_in_its_own_way(model):
    refusal = 400, JSON, json.dumps({"error": {"message": "Unsupported", "param": "max_tokens"}})
    model.replies["CuesReply"] = lambda _: refusal if "max_tokens" in model.requests[-1] else "{}"

    assert complete(model.url).text == "{}"
    assert "max_completion_tokens" in model.requests[-1]
