"""Real proxies with TLS on loopback, set up from the files in deploy/."""

import getpass
import os
import re
import ssl
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import httpx2
import trustme
import yaml

from tests.support.server import eventually
from tests.support.servers.process import Process, free_port, tool

DEPLOY = Path(__file__).resolve().parents[3] / "deploy"


@dataclass
class Proxy:
    url: str
    authority: trustme.CA

    def client(self, address="127.0.0.1"):
        context = ssl.create_default_context()
        self.authority.configure_trust(context)
        transport = httpx2.HTTPTransport(verify=context, local_address=address)
        return httpx2.Client(base_url=self.url, transport=transport, timeout=60, trust_env=False)


def caddy(home, port, upstream, before=""):
    """`before` is more lines for the site."""
    site = (DEPLOY / "Caddyfile").read_text()
    own = f"https://127.0.0.1:{port} {{\nbind 127.0.0.1\ntls {home}/tls.pem {home}/tls.pem\n{before}"
    site = site.replace("{$LEAF_DOMAIN} {", own).replace("{$LEAF_UPSTREAM:127.0.0.1:8484}", upstream)
    (home / "Caddyfile").write_text("{\nadmin off\nauto_https off\nskip_install_trust\n}\n" + site)
    return [tool("caddy"), "run", "--config", home / "Caddyfile"]


def nginx(home, port, upstream, location):
    block = (DEPLOY / "nginx.conf").read_text().replace("127.0.0.1:8484", upstream)
    tls = f"listen 127.0.0.1:{port} ssl; ssl_certificate {home}/tls.pem; ssl_certificate_key {home}/tls.pem;"
    return nginx_with(home, f"{tls}\n{block.replace('location / {', f'location {location} {{')}")


def nginx_with(home, site, before=""):
    """Gives the command that runs nginx with this `server` block."""
    folders = "".join(
        f"{kind}_temp_path {home};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    user = f"user {getpass.getuser()};" if os.geteuid() == 0 else ""
    (home / "nginx.conf").write_text(f"""{before} daemon off; pid {home}/pid; events {{}} {user}
        http {{ access_log off; {folders} server {{ {site}
        }} }}""")
    return [tool("nginx"), "-e", "stderr", "-c", home / "nginx.conf"]


def traefik(home, port, upstream, strip=None):
    """From the lines in the manual, with a certificate of its own."""
    (lines,) = re.findall(
        r"```yaml\n(http:.*?)```", (DEPLOY.parent / "docs/deploy.md").read_text(), re.DOTALL
    )
    config = yaml.safe_load(
        lines.replace("leaf.example.com", "127.0.0.1").replace("127.0.0.1:8484", upstream)
    )
    router = config["http"]["routers"]["pocketleaf"]
    router["tls"] = {}
    config["tls"] = {
        "stores": {
            "default": {"defaultCertificate": dict.fromkeys(("certFile", "keyFile"), f"{home}/tls.pem")}
        }
    }
    if strip:
        router["middlewares"] = ["strip"]
        config["http"]["middlewares"] = {"strip": {"stripPrefix": {"prefixes": [strip]}}}
    (home / "routes.yaml").write_text(yaml.safe_dump(config))
    return [
        tool("traefik"),
        "--global.checkNewVersion=false",
        f"--entryPoints.websecure.address=127.0.0.1:{port}",
        f"--providers.file.filename={home}/routes.yaml",
    ]


def _is_routed(proxy):
    """Traefik listens before it has read its routes and its certificate."""
    with proxy.client() as client, suppress(httpx2.ConnectError):
        return client.get("/healthz").text != "404 page not found\n"


@contextmanager
def in_front(server, home, kind, *more):
    authority, port = trustme.CA(), free_port()
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(home / "tls.pem")
    process = Process(kind(home, port, f"127.0.0.1:{server.port}", *more), port, home)
    try:
        process.start()
        proxy = Proxy(f"https://127.0.0.1:{port}", authority)
        eventually(lambda: _is_routed(proxy))
        yield proxy
    finally:
        process.stop()
