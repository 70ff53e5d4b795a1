"""The commands and settings of the README and of docs/deploy.md work as they are printed.

They run in namespaces with a network and system folders of their own. `manual_machine.sh` sets those up.
"""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from pocketleaf.cli.arguments import parse
from pocketleaf.cli.config import load_settings
from tests.support.files import write
from tests.support.servers.process import environment, tool

CHECKOUT = Path(__file__).resolve().parents[2]
NAMESPACES = [
    "unshare",
    "--map-root-user",
    "--mount",
    "--net",
    "--pid",
    "--fork",
    "--kill-child",
    "--mount-proc",
]
BLOCKS = [
    block
    for page in ("README.md", "docs/deploy.md")
    for block in re.findall(r"```sh\n(.*?)```", (CHECKOUT / page).read_text(), re.DOTALL)
]
SETTINGS = [block for block in BLOCKS if block.startswith("POCKETLEAF_")]
# These go on until they are stopped.
SERVING = re.compile(r"^(scripts/run|pocketleaf serve|caddy) .*|^scripts/run$", re.MULTILINE)


def loaded(variables, tmp_path):
    settings = load_settings({"data_dir": str(tmp_path / "data")}, [], variables)
    settings.check()
    return settings


def compose_environment(folder):
    command = [tool("docker-compose"), "config", "--format", "json"]
    resolved = subprocess.run(command, cwd=folder, env=environment(folder), check=True, capture_output=True)
    service = json.loads(resolved.stdout)["services"]["pocketleaf"]
    return {name: value for name, value in service["environment"].items() if value}


@pytest.mark.parametrize("block", SETTINGS, ids=lambda block: block.split("=")[-2].split()[-1])
def test_settings_hold_for_systemd_and_for_compose(block, tmp_path):
    # systemd takes the whole rest of a line, a comment too.
    for_systemd = loaded(dict(line.split("=", 1) for line in block.splitlines()), tmp_path)
    shutil.copy(CHECKOUT / "docker-compose.yml", tmp_path)
    write(tmp_path, ".env", block)

    for_compose = loaded(compose_environment(tmp_path), tmp_path)

    assert for_compose.public_url == for_systemd.public_url
    assert set(map(str, for_compose.trusted_proxies)) == {
        *map(str, for_systemd.trusted_proxies),
        "172.28.84.2/32",
    }


def test_commands_run_in_their_order(tmp_path):
    if subprocess.run([tool("unshare"), *NAMESPACES[1:], "true"], check=False).returncode:
        pytest.skip("this machine allows no user namespaces")
    blocks = [SERVING.sub(r"serving \g<0>", block) for block in BLOCKS if block not in SETTINGS]
    script = write(tmp_path, "manual.sh", "".join(f"{block}stop_serving\n" for block in blocks))
    programs = {Path(tool(name)).parent for name in ("docker-compose", "caddy")}
    path = os.pathsep.join(map(str, [Path(sys.executable).parent, *programs, os.environ["PATH"]]))
    variables = environment(tmp_path / "home") | {
        "PATH": path,
        "KF_RULE_CACHE_DIR": os.environ["KF_RULE_CACHE_DIR"],
    }

    run = subprocess.run(
        [*NAMESPACES, "bash", Path(__file__).with_name("manual_machine.sh"), CHECKOUT, script],
        cwd=tmp_path,
        env=variables,
        capture_output=True,
        text=True,
        check=False,
    )

    assert run.returncode == 0, run.stdout + run.stderr
    assert "/setup/" in run.stdout
    loaded(compose_environment(tmp_path / "checkout"), tmp_path)
    in_container = (tmp_path / "in_container").read_text().splitlines()
    assert [parse(line.split()).command for line in in_container] == ["backup", "restore"]
