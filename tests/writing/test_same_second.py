"""An edit that changes neither a file's size nor its time is still seen."""

import json
import os
import time

import pytest

from tests.support.disk import fill
from tests.support.servers.kinds import Ftp, Local, OpenSsh, WsgiDav, each

RAW, API = "/raw/remote/plan.md", "/api/v1/files/remote/plan.md"


def edit(folder, data, when):
    fill(folder, {"plan.md": data})
    os.utime(folder / "plan.md", (when, when))


@each(Local, OpenSsh, WsgiDav, Ftp)
@pytest.mark.parametrize("skew", [-60, 60], ids=["clock behind", "clock ahead"])
def test_an_edit_of_the_same_size_within_one_second(serve, server, folder, tmp_path, skew):
    edit(folder, b"apples", when := int(time.time()) + skew)
    table = server.table(folder.name) | {"writable": True}
    lines = [f"options.{key} = {json.dumps(value)}" for key, value in table.pop("options", {}).items()]
    lines += [f"{key} = {json.dumps(value)}" for key, value in table.items()]
    (tmp_path / "leaf.toml").write_text("\n".join(["[sources.remote]", *lines]))
    app = serve("--config", tmp_path / "leaf.toml")
    old = app.client.get(RAW).headers["etag"]

    edit(folder, b"grapes", when)

    assert app.client.get(RAW, headers={"If-None-Match": old}).text == "grapes"
    assert app.client.get(RAW, headers={"If-Match": old, "Range": "bytes=3-"}).status_code == 412
    assert app.client.put(API, content=b"lemons", headers={"If-Match": old}).status_code == 412
    assert app.client.delete(API, headers={"If-Match": old}).status_code == 412
    assert app.sync().paths("search", q="grapes") == ["plan.md"]

    new = app.client.get(RAW).headers["etag"]
    saved = app.client.put(API, content=b"lemons", headers={"If-Match": f'"other", {new}'}).headers["etag"]
    assert app.client.get(RAW, headers={"If-None-Match": saved}).status_code == 304
    assert app.client.delete(API, headers={"If-Match": saved}).status_code == 200
