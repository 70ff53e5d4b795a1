import os

import pytest
from hypothesis import HealthCheck, settings

from tests.support.disk import fill
from tests.support.server import QUICK, Server

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=100,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption(
        "--quick", action="store_true", help="skip the tests that start a browser, a server or a command"
    )


def pytest_configure(config):
    if config.getoption("--quick"):
        os.environ[QUICK] = "1"


def pytest_ignore_collect(collection_path, config):
    return (config.getoption("--quick") and collection_path.name in {"browser", "webkit"}) or None


@pytest.fixture(autouse=True, scope="session")
def _own_home(tmp_path_factory):
    """No test sees the real home folder or the settings of whoever runs it."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith(("POCKETLEAF_", "XDG_", "AWS_", "CLAUDE_", "CODEX_", "SSH_")):
                patch.delenv(name)
        patch.setenv("HOME", str(tmp_path_factory.mktemp("home")))
        patch.setenv("KF_RULE_CACHE_DIR", str(tmp_path_factory.mktemp("secret_rules")))
        patch.setenv("COMPILED_TEMPLATES", str(tmp_path_factory.mktemp("templates")))
        patch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        yield


@pytest.fixture
def root(tmp_path):
    """An empty folder to use as the source `notes`."""
    (tmp_path / "notes").mkdir()
    return tmp_path / "notes"


@pytest.fixture
def serve(tmp_path):
    """`serve(root, "--writable")` gives a server that has indexed everything."""
    started = []

    def start(*arguments, wait=True, **options):
        server = Server(tmp_path / f"server-{len(started)}", *arguments, **options)
        started.append(server)
        server.start()
        return server.idle() if wait else server

    yield start
    for server in started:
        server.stop()


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """Shared between tests, so leave its files as they are."""
    server = Server(tmp_path_factory.mktemp("demo"), subcommand="demo")
    try:
        yield server.start().idle()
    finally:
        server.stop()


@pytest.fixture(scope="module")
def served(tmp_path_factory, request):
    """One server for a whole module, over what its `fill(root)` puts in `served.root`."""
    folder = tmp_path_factory.mktemp("served")
    server = Server(folder, folder / "notes")
    server.root = folder / "notes"
    server.root.mkdir()
    request.module.fill(server.root)
    try:
        yield server.start().idle()
    finally:
        server.stop()


@pytest.fixture(scope="module")
def writable(tmp_path_factory):
    """One server for a whole module, which may change the sources `notes`, at `root`, and `archive`."""
    home = tmp_path_factory.mktemp("writable")
    fill(home, {"notes/about.md": b"About\n", "archive/old.md": b"Old\n"})
    server = Server(home, home / "notes", home / "archive", "--writable")
    server.root = home / "notes"
    try:
        yield server.start().idle()
    finally:
        server.stop()
