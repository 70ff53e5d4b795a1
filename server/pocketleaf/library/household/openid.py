"""This module signs in at an OpenID Connect provider by the code flow, with PKCE and a nonce."""

import logging
import secrets
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from hashlib import sha256
from typing import Any

import httpx2
from authlib.common.errors import AuthlibBaseError
from authlib.integrations.base_client import BaseApp, FrameworkIntegration, OAuth2Mixin, OpenIDMixin
from authlib.integrations.httpx_client import OAuth2Client
from joserfc.errors import JoseError
from joserfc.jwk import OctKey
from joserfc.jws import extract_compact

from pocketleaf.content.text import clean
from pocketleaf.errors import BadInput, Offline, Refused
from pocketleaf.settings import Settings

log = logging.getLogger(__name__)

TIMEOUT_SECONDS = 10
_DISCOVERY = "/.well-known/openid-configuration"


@dataclass(frozen=True)
class Identity:
    # The provider's own id, which never changes.
    subject: str
    claims: Mapping[str, Any]


class _Client(OAuth2Mixin[httpx2.Response], OpenIDMixin, BaseApp[httpx2.Response]):
    client_cls = OAuth2Client


class Provider:
    """All that ties an answer to its question derives from a `seed`, which only the browser keeps."""

    def __init__(self, settings: Settings, redirect_uri: str) -> None:
        self._issuer = str(settings.oidc_issuer).removesuffix(_DISCOVERY)
        self._claim = settings.oidc_claim
        self._redirect_uri = redirect_uri
        self._client = _Client(
            FrameworkIntegration("openid"),
            client_id=settings.oidc_client_id,
            client_secret=settings.oidc_client_secret,
            server_metadata_url=self._issuer.rstrip("/") + _DISCOVERY,
            client_kwargs={
                "scope": "openid profile email",
                "code_challenge_method": "S256",
                "timeout": TIMEOUT_SECONDS,
            },
        )

    def address_to_ask(self, seed: str) -> str:
        with self._asking():
            parts = {part: _derived(seed, part) for part in ("state", "nonce", "code_verifier")}
            return str(self._client.create_authorization_url(self._redirect_uri, **parts)["url"])

    def identity(self, seed: str, answer: Mapping[str, str]) -> Identity:
        if not seed or not secrets.compare_digest(
            answer.get("state", "").encode(), _derived(seed, "state").encode()
        ):
            raise BadInput("This sign-in was not started in this browser, or took too long. Start it again.")
        if "code" not in answer:
            raise Refused(f"The provider did not sign you in: {answer.get('error', 'it sent no code')[:80]}.")
        with self._asking():
            token = self._client.fetch_access_token(
                self._redirect_uri, code=answer["code"], code_verifier=_derived(seed, "code_verifier")
            )
            self._allow_secret_as_key(token.get("id_token", ""))
            claims = self._client.parse_id_token(token, _derived(seed, "nonce"))
            if not claims:
                raise Refused("The provider sent no ID token. Allow this client the scope openid.")
            # Some providers keep the ID token bare.
            needed = {self._claim, "email_verified"} if self._claim == "email" else {self._claim}
            if needed - claims.keys() and "userinfo_endpoint" in self._client.server_metadata:
                claims.update(self._client.userinfo(token={**token, "userinfo": claims}))
        claims = clean(claims)
        return Identity(f"{self._client.server_metadata['issuer']} {claims['sub']}", claims)

    def name_of(self, identity: Identity) -> str:
        """Return the name by which an account is first linked. An address counts only if it is verified."""
        claims = identity.claims
        name = claims.get(self._claim)
        if not name or not isinstance(name, str):
            raise Refused(
                f"The provider did not tell your {self._claim}. Set oidc_claim to one that it does tell: "
                f"{', '.join(sorted(claims))}."
            )
        if self._claim == "email" and claims.get("email_verified") not in (True, "true"):
            raise Refused(
                f"The provider has not verified the address {name}. Have it send email_verified, or set "
                "oidc_claim to preferred_username."
            )
        return name

    def _allow_secret_as_key(self, id_token: str) -> None:
        """Check a token that is signed by HMAC against the client's secret, as OpenID Connect has it.

        Authentik signs so unless it is given a key, and then publishes none.
        """
        secret = self._client.client_secret
        if id_token and secret and extract_compact(id_token.encode()).headers()["alg"].startswith("HS"):
            key = OctKey.import_key(secret)
            self._client.server_metadata["jwks"] = {"keys": [key.as_dict(private=True)]}

    @contextmanager
    def _asking(self) -> Iterator[None]:
        try:
            yield
        except (AuthlibBaseError, JoseError) as error:
            log.warning("OpenID Connect failed: %s", error)
            raise Refused(
                f"The provider's answer was not accepted ({error.error}). Check oidc_issuer, oidc_client_id "
                f"and oidc_client_secret, and that it allows the redirect address {self._redirect_uri}"
            ) from None
        except (httpx2.HTTPError, KeyError, ValueError, RuntimeError) as error:
            log.warning("OpenID Connect failed at %s: %s", self._issuer, error)
            raise Offline(
                f"{self._issuer} did not answer as an OpenID provider does. The server's log says why."
            ) from None


def _derived(seed: str, part: str) -> str:
    return sha256(f"{part} {seed}".encode()).hexdigest()
