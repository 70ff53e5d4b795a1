"""The servers that a NAS or a homelab runs: Apache, nginx, MinIO and Samba."""

import getpass
import os
import shutil
import subprocess

from tests.support.servers.kinds import ACCESS_KEY, PASSWORD, SECRET_KEY, USERNAME, Server
from tests.support.servers.process import TOOLS, environment, free_port, tool
from tests.support.servers.proxies import nginx_with


def make_certificate(home):
    """As the guides on the web do it. Python 3.13 finds fault with such an authority. Gives its file."""
    key = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1", "-nodes"]
    (home / "names").write_text("subjectAltName=IP:127.0.0.1")
    for arguments in (
        ["req", "-x509", *key, "-subj", "/CN=Home", "-keyout", "ca.key", "-out", "ca.pem"],
        ["req", *key, "-subj", "/CN=nas", "-keyout", "private.key", "-out", "request"],
        [
            "x509",
            "-req",
            "-in",
            "request",
            "-CA",
            "ca.pem",
            "-CAkey",
            "ca.key",
            "-extfile",
            "names",
            "-out",
            "public.crt",
        ],
    ):
        subprocess.run([tool("openssl"), *arguments], cwd=home, check=True, capture_output=True)
    return str(home / "ca.pem")


def _module(name):
    """Of the packages that were unpacked for the tests, or else of the system."""
    unpacked = TOOLS / "debian/usr/lib" / name
    return unpacked if unpacked.exists() else f"/usr/lib/{name}"


class Apache(Server):
    """Behind an HTTPS proxy, which is a second site of the same Apache."""

    directory_index = "disabled"

    def command(self):
        self.ca_file, inner = make_certificate(self.home), free_port()
        modules = ("mpm_event", "authz_core", "dir", "dav", "dav_fs", "ssl", "proxy", "proxy_http")
        loaded = "\n".join(
            f"LoadModule {name}_module {_module(f'apache2/modules/mod_{name}.so')}" for name in modules
        )
        (self.home / "apache.conf").write_text(f"""{loaded}
            ServerName 127.0.0.1
            PidFile pid
            DefaultRuntimeDir .
            ErrorLog error.log
            DavLockDB locks
            StartServers 1
            DocumentRoot {self.folder}
            <Directory {self.folder}>
                Dav On
                DirectoryIndex {self.directory_index}
            </Directory>
            Listen 127.0.0.1:{inner}
            Listen 127.0.0.1:{self.port}
            <VirtualHost 127.0.0.1:{self.port}>
                SSLEngine on
                SSLCertificateFile public.crt
                SSLCertificateKeyFile private.key
                ProxyPass / http://127.0.0.1:{inner}/ nocanon
            </VirtualHost>""")
        # Apache does not serve as root, and no other user may enter the tests' folders.
        as_user = [tool("unshare"), "--map-user=1000", "--map-group=1000"] if os.geteuid() == 0 else []
        return [*as_user, tool("apache2"), "-DFOREGROUND", "-d", self.home, "-f", "apache.conf"]

    def _table(self, name, address):
        return {"url": f"webdavs://{address}/{name}", "ca_file": self.ca_file}


class NginxDav(Server):
    """It has no ETags in its listings, and no names that start with a dot."""

    can = frozenset({"empty folders", "any name"})

    def command(self):
        site = f"""listen 127.0.0.1:{self.port}; root {self.folder}; client_max_body_size 0;
            dav_methods PUT DELETE MKCOL COPY MOVE; dav_ext_methods PROPFIND OPTIONS;"""
        return nginx_with(
            self.home, site, f"load_module {_module('nginx/modules/ngx_http_dav_ext_module.so')};"
        )

    def _table(self, name, address):
        return {"url": f"webdav://{address}/{name}"}


class Minio(Server):
    """With TLS. It has a format of its own on the disk, so rclone copies between that and the folder."""

    can = frozenset({"dot names", "any name"})

    def command(self):
        self.ca_file = make_certificate(self.home)
        login = [f"MINIO_ROOT_USER={ACCESS_KEY}", f"MINIO_ROOT_PASSWORD={SECRET_KEY}"]
        # The last lets it use the system's own disk.
        quiet = ["MINIO_BROWSER=off", "MINIO_UPDATE=off", "CI=true"]
        options = ["--quiet", "--address", f"127.0.0.1:{self.port}", "--certs-dir", self.home]
        return ["env", *login, *quiet, tool("minio"), "server", *options, self.home / "disk"]

    def publish(self, name, time=None):
        self._rclone("mkdir", f":s3:{name}")
        self._rclone("sync", "--checksum", "--transfers", "16", self.folder / name, f":s3:{name}")

    def collect(self, name):
        shutil.rmtree(self.folder / name)
        self._rclone("copy", "--create-empty-src-dirs", f":s3:{name}", self.folder / name)
        (self.folder / name).mkdir(exist_ok=True)

    def _rclone(self, *arguments):
        server = ["--s3-provider", "Minio", "--s3-endpoint", f"https://127.0.0.1:{self.port}"]
        login = ["--s3-access-key-id", ACCESS_KEY, "--s3-secret-access-key", SECRET_KEY]
        command = [tool("rclone"), *arguments, *server, *login, "--ca-cert", self.ca_file]
        subprocess.run(command, env=environment(self.home), check=True, capture_output=True)

    def _table(self, name, address):
        keys = {"access_key": ACCESS_KEY, "secret_key": SECRET_KEY, "ca_file": self.ca_file}
        return {"url": f"s3://{name}", "endpoint": f"https://{address}", "region": "us-east-1", **keys}


class Samba(Server):
    can = frozenset({"dot names", "empty folders"})

    def command(self):
        user, config = getpass.getuser(), self.home / "smb.conf"
        folders = (
            "private dir",
            "lock dir",
            "state directory",
            "cache directory",
            "pid directory",
            "ncalrpc dir",
        )
        (self.home / "users").write_text(f"{user} = {USERNAME}")
        config.write_text(
            "\n".join(
                [
                    "[global]",
                    *(f"{name} = {self.home}/samba" for name in folders),
                    f"username map = {self.home}/users",
                    f"smb ports = {self.port}",
                    "interfaces = 127.0.0.1",
                    "bind interfaces only = yes",
                    "disable netbios = yes",
                    "load printers = no",
                    "smbd profiling level = off",
                    "[shared]",
                    f"path = {self.folder}",
                    "read only = no",
                ]
            )
        )
        (self.home / "samba").mkdir()
        subprocess.run(
            [tool("pdbedit"), "-s", config, "--create", "--user", user, "--password-from-stdin"],
            input=f"{PASSWORD}\n{PASSWORD}\n".encode(),
            env=environment(self.home),
            check=True,
            capture_output=True,
        )
        # In a session of its own, as it ends its whole process group when it stops.
        return ["setsid", tool("smbd"), "-F", "--no-process-group", "-s", config, "-l", self.home]

    def _table(self, name, address):
        return {"url": f"smb://{address}/shared/{name}", "username": USERNAME, "password": PASSWORD}
