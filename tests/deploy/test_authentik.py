"""A scripted provider answers as Authentik does: it signs with the client's secret, and verifies nobody."""

import json
import time
from contextlib import closing
from urllib.parse import parse_qsl, urlsplit

import pytest
from joserfc import jwt
from joserfc.jwk import OctKey

from pocketleaf.errors import Offline, Refused
from pocketleaf.library.household.sign_in import Client, SignIn
from pocketleaf.settings import Settings
from pocketleaf.state import State
from tests.support.servers.scripted import scripted

SECRET = "made-up-secret-of-letters-and-digits-0123456789"
CALLBACK = "https://leaf.example.com/sign-in/openid/callback"
ADDRESS = "member@example.com"


@pytest.fixture
def sign_in(tmp_path):
    """Gives a call that signs in with these claims in the ID token, and returns the account's name."""
    replies = {}
    state = State(tmp_path)
    state.accounts.add(ADDRESS)

    def answer(request):
        return 200, {"Content-Type": "application/json"}, json.dumps(replies[request.path.strip("/")])

    def attempt(subject, *, userinfo=None, key=SECRET, secret=SECRET, **claims):
        settings = Settings(
            tmp_path, oidc_issuer=issuer, oidc_client_id="leaf", oidc_client_secret=secret, oidc_claim="email"
        )
        door = SignIn(state, settings)
        asked = dict(parse_qsl(urlsplit(door.provider(CALLBACK).address_to_ask("seed")).query))
        now = int(time.time())
        claims |= {"iss": issuer, "sub": subject, "aud": "leaf", "iat": now, "exp": now + 300}
        token = jwt.encode({"alg": "HS256"}, claims | {"nonce": asked["nonce"]}, OctKey.import_key(key))
        replies["token"] = {"access_token": "access", "token_type": "Bearer", "id_token": token}
        replies["userinfo"] = {"sub": subject, **(userinfo or {})}
        back = {"state": asked["state"], "code": "code"}
        return door.session_holder(door.with_provider(CALLBACK, "seed", back, Client("127.0.0.1", ""))).name

    with closing(state.database), scripted(answer) as address:
        issuer = f"http://{address}/"
        replies["jwks"] = {}
        replies[".well-known/openid-configuration"] = {
            "issuer": issuer,
            "jwks_uri": f"{issuer}jwks",
            "id_token_signing_alg_values_supported": ["HS256"],
            **{f"{name}_endpoint": issuer + name for name in ("authorization", "token", "userinfo")},
        }
        yield attempt


def test_an_unverified_address_links_no_account_but_a_linked_one_signs_in(sign_in):
    with pytest.raises(Refused, match="has not verified"):
        sign_in("one", email=ADDRESS, email_verified=False)

    assert sign_in("one", email=ADDRESS, userinfo={"email": ADDRESS, "email_verified": True}) == ADDRESS
    assert sign_in("one", email="new@example.com", email_verified=False) == ADDRESS
    assert sign_in("one") == ADDRESS
    with pytest.raises(Refused, match="has not verified"):
        sign_in("two", email=ADDRESS, email_verified=False)


def test_a_token_counts_only_if_the_clients_secret_signed_it(sign_in):
    claims = {"email": ADDRESS, "email_verified": True}

    with pytest.raises(Refused, match="not accepted"):
        sign_in("one", key=SECRET.upper(), **claims)
    with pytest.raises((Refused, Offline)):
        sign_in("one", secret=None, **claims)
