"""Glewlwyd, a real OpenID Connect provider, on loopback."""

import sqlite3
from contextlib import closing
from pathlib import Path

import httpx2
from joserfc.jwk import RSAKey

from tests.support.servers.process import Process, free_port, tool

# Glewlwyd does not undo the percent-encoding of a secret, so this one needs none.
CLIENT_ID, CLIENT_SECRET = "pocketleaf", "client-secret-1"
_MODULES = {
    "user": "user",
    "user_middleware": "user_middleware",
    "client": "client",
    "user_auth_scheme": "scheme",
    "plugin": "plugin",
}


class Glewlwyd:
    def __init__(self, home):
        program, port = Path(tool("glewlwyd")), free_port()
        usr = program.parents[1]
        self.url = f"http://127.0.0.1:{port}"
        self.issuer = f"{self.url}/api/oidc"
        with closing(sqlite3.connect(home / "provider.db")) as database:
            schema = (usr / "share/dbconfig-common/data/glewlwyd/install/sqlite3").read_text()
            database.executescript(f"PRAGMA synchronous = OFF; {schema}")
        modules = {name: usr / "lib/glewlwyd" / folder for name, folder in _MODULES.items()}
        paths = "\n".join(
            f'{name}_module_path="{path if path.is_dir() else home}"' for name, path in modules.items()
        )
        (home / "provider.conf").write_text(f"""
            port={port}
            bind_address="127.0.0.1"
            external_url="{self.url}"
            login_url="login.html"
            api_prefix="api"
            log_mode="console"
            cookie_secure=0
            admin_scope="g_admin"
            profile_scope="g_profile"
            database = {{ type="sqlite3" path="{home}/provider.db" }};
            {paths}""")
        self.process = Process([program, "--config-file", home / "provider.conf"], port, home)

    def start(self, redirect_uri):
        self.process.start()
        key = RSAKey.generate_key(2048)
        plugin = {
            "iss": self.issuer,
            "jwt-type": "rsa",
            "jwt-key-size": "256",
            "key": key.as_pem(private=True).decode(),
            "cert": key.as_pem(private=False).decode(),
            "jwks-show": True,
            "auth-type-code-enabled": True,
            "pkce-allowed": True,
            "pkce-mandatory": True,
            "email-claim": "mandatory",
            "claims": [{"name": "preferred_username", "user-property": "name", "mandatory": True}],
        }
        self._manage("POST", "mod/plugin/", module="oidc", name="oidc", parameters=plugin)
        self._manage(
            "POST",
            "client/",
            client_id=CLIENT_ID,
            password=CLIENT_SECRET,
            confidential=True,
            redirect_uri=[redirect_uri],
            authorization_type=["code"],
            token_endpoint_auth_method=["client_secret_basic"],
            scope=[],
        )

    def add_user(self, login, name):
        """`name` is what it tells as preferred_username."""
        self._manage(
            "POST", "user/", username=login, password="password", name=name, scope=["openid", "g_profile"]
        )

    def rename_user(self, login, name):
        self._manage("PUT", f"user/{login}", name=name, scope=["openid", "g_profile"])

    def approve(self, login, address):
        """Does what its login page does, and gives the address that it sends the browser back to."""
        with closing(self._signed_in(login)) as browser:
            browser.put(f"auth/grant/{CLIENT_ID}", json={"scope": "openid"}).raise_for_status()
            return browser.get(f"{address}&g_continue").headers["location"]

    def _manage(self, method, path, **body):
        with closing(self._signed_in("admin")) as admin:
            answer = admin.request(method, path, json=body)
            assert answer.is_success, answer.text

    def _signed_in(self, login):
        client = httpx2.Client(base_url=f"{self.url}/api/", timeout=60, trust_env=False)
        client.post("auth/", json={"username": login, "password": "password"}).raise_for_status()
        return client
