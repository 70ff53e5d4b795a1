import itertools

import pytest

from tests.support.server import Server


class Folder:
    """A folder of one test's own, in a source that all tests here share."""

    def __init__(self, server, name):
        self.server, self.client, self.name = server, server.client, name
        self.root = server.root / name
        self.root.mkdir()

    def __truediv__(self, path):
        return self.root / path

    def at(self, path=""):
        return f"notes/{self.name}/{path}".rstrip("/")

    def put(self, files):
        for path, content in files.items():
            (self / path).parent.mkdir(parents=True, exist_ok=True)
            (self / path).write_bytes(content.encode() if isinstance(content, str) else content)
        self.server.sync()
        return self

    def post(self, route, path, **fields):
        answer = self.client.post(
            f"/{route}/{self.at(path)}", data=fields, headers={"Accept": "application/json"}
        )
        assert answer.status_code == 200, answer.text
        return answer.json()

    def move(self, origin, target):
        return self.client.post("/api/v1/move", json={"from": self.at(origin), "to": self.at(target)})

    def page(self, path):
        return self.client.get(f"/files/{self.at(path)}").raise_for_status().text

    def files(self):
        return {
            str(each.relative_to(self.root)): each.read_bytes()
            for each in self.root.rglob("*")
            if each.is_file()
        }

    def items(self, route, **options):
        found = self.server.api(route, limit=200, **options)["items"]
        prefix = f"{self.name}/"
        return {each["path"].removeprefix(prefix): each for each in found if each["path"].startswith(prefix)}


@pytest.fixture(scope="session")
def vaults(tmp_path_factory):
    top = tmp_path_factory.mktemp("vaults")
    server = Server(top, top / "notes", top / "other", "--writable")
    server.root, server.numbers = top / "notes", itertools.count()
    for name in ("notes", "other"):
        (top / name).mkdir()
        (top / name / "keep.txt").write_text("So that the source is never empty.")
    try:
        yield server.start().idle()
    finally:
        server.stop()


@pytest.fixture
def place(vaults):
    return Folder(vaults, f"case{next(vaults.numbers)}")


@pytest.fixture
def vault(place):
    (place / ".obsidian").mkdir()
    return place
