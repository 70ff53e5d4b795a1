"""Real proxies with TLS on loopback, set up from the files in deploy/."""

import getpass
import os
import ssl
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx2
import trustme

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
    folders = "".join(
        f"{kind}_temp_path {home};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    (home / "nginx.conf").write_text(f"""
        daemon off; pid {home}/pid; events {{}} {f"user {getpass.getuser()};" if os.geteuid() == 0 else ""}
        http {{ access_log off; {folders} server {{
            listen 127.0.0.1:{port} ssl; ssl_certificate {home}/tls.pem; ssl_certificate_key {home}/tls.pem;
            {block.replace("location / {", f"location {location} {{")}
        }} }}""")
    return [tool("nginx"), "-e", "stderr", "-c", home / "nginx.conf"]


@contextmanager
def in_front(server, home, kind, *more):
    authority, port = trustme.CA(), free_port()
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(home / "tls.pem")
    process = Process(kind(home, port, f"127.0.0.1:{server.port}", *more), port, home)
    try:
        process.start()
        yield Proxy(f"https://127.0.0.1:{port}", authority)
    finally:
        process.stop()
