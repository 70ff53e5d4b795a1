import os
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import psutil
import pytest

from pocketleaf import processes
from pocketleaf.processes import ChildProcess, Helpers
from tests.support.server import eventually

PARENT = """
import time
from pocketleaf import processes
from pocketleaf.processes import ChildProcess
from tests.test_processes import never_listen

child = ChildProcess("test", never_listen)
print(child.channel.recv(), flush=True)
time.sleep(300)
"""


def send_variable(name, channel):
    channel.send(os.environ.get(name))


def never_listen(channel):
    channel.send(os.getpid())
    time.sleep(300)


@pytest.fixture(autouse=True)
def importable(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[1]), prepend=os.pathsep)


@pytest.mark.parametrize(("untrusted", "seen"), [(False, "hunter2"), (True, None)])
def test_only_a_trusted_child_inherits_secrets(monkeypatch, untrusted, seen):
    monkeypatch.setenv("POCKETLEAF_PASSWORD", "hunter2")
    child = ChildProcess("test", partial(send_variable, "POCKETLEAF_PASSWORD"), untrusted=untrusted)
    assert child.channel.recv() == seen
    child.stop()


def test_a_message_to_a_child_that_has_ended_is_dropped():
    child = ChildProcess("test", partial(send_variable, "UNSET"))
    child.channel.recv()
    assert child.process.wait() == 0
    child.send("too late")
    with pytest.raises(EOFError):
        child.channel.recv()
    child.stop()


def test_a_busy_child_ends_when_its_parent_is_killed():
    with subprocess.Popen([sys.executable, "-c", PARENT], stdout=subprocess.PIPE) as parent:
        child = psutil.Process(int(parent.stdout.readline()))
        parent.kill()
    eventually(lambda: not child.is_running() or child.status() == psutil.STATUS_ZOMBIE)


def prepare_to_divide():
    return lambda number: (os.getpid(), 12 // number)


def test_helpers_return_results_and_errors_from_other_processes():
    helpers = Helpers("test", 2, prepare_to_divide)

    ids, results = zip(*(job.result() for job in list(map(helpers.submit, [1, 2, 3, 4]))), strict=True)

    assert results == (12, 6, 4, 3)
    assert os.getpid() not in ids
    assert len(set(ids)) <= helpers.count
    with pytest.raises(ZeroDivisionError):
        helpers.submit(0).result()
    eventually(lambda: not any(map(psutil.pid_exists, ids)))


@pytest.mark.parametrize(("limit", "count"), [(2**28, 1), (2**29, 1), (2**30, 2), (2**63, 3), ("max", 3)])
def test_a_container_with_little_memory_gets_fewer_helpers(tmp_path, monkeypatch, limit, count):
    (tmp_path / "memory.max").write_text(f"{limit}\n")
    monkeypatch.setattr(processes, "MEMORY_LIMIT_FILES", [tmp_path / "missing", tmp_path / "memory.max"])
    monkeypatch.setattr(processes, "cores", lambda: 8)

    assert Helpers("test", 3, prepare_to_divide).count == count
