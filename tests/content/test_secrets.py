import pytest
from hypothesis import given
from hypothesis import strategies as st

from pocketleaf.content.secrets import MASK, mask
from tests.support.formats import API_KEY, PRIVATE_KEY


@pytest.mark.parametrize(
    ("around", "secret"),
    [
        ("export KEY={}", API_KEY),
        ("remote: {} expired", "ghp_" + "a1B2c3" * 6),
        ("id = {}", "AKIA" + "Q7" * 8),
        ("aws_secret_access_key = {}", "wJal7XUtn/K7MDENG+bPxRfi9Y" * 2),
        ("postgres://app:{}@db/garden", "hunter22"),
        ("Authorization: Bearer {}", "9f8e7d6c5b4a39281706f5e4"),
        ('{{"password": "{}"}}', "tr0ub4dor&3"),
        ("The token is {}.", "9f8e7d6c5b4a3928"),
        ("é, then {} for the tracker", "lin_api_" + "a1B2c3D4e5F6g7H8i9J0" * 2),
        ("the shop has {}", "shpat_" + "3f9a1c7e5b2d8046" * 2),
        ("PrivateKey = {}", "/Anz5TF+lXXJte14tji3zlMNq+hd2rYUIgJBgB3fBmk="),
        ("cat key\n{}\ndone", PRIVATE_KEY),
        ("{}", PRIVATE_KEY.rpartition("\n")[0]),
    ],
)
def test_a_secret_is_masked_and_its_surroundings_are_not(around, secret):
    assert mask(around.format(secret)) == around.format(MASK)


@pytest.mark.parametrize(
    "text",
    [
        "The password is in 1Password.",
        "token = request.headers.get('x')",
        "API_KEY=${GARDEN_API_KEY}",
        "api_key: sk-your-key-goes-here-1234567890",
        "max_tokens: 128000",
        "commit 9f8e7d6c5b4a39281706f5e49f8e7d6c5b4a3928",
        "use the task-management-for-large-teams skill",
        "https://example.org:8443/a@b",
    ],
)
def test_talk_about_secrets_is_left_alone(text):
    assert mask(text) == text


@given(st.text(), st.text())
def test_a_key_is_masked_among_any_text(before, after):
    assert API_KEY not in mask(f"{before} {API_KEY} {after}")
