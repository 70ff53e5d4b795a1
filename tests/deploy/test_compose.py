import re
from pathlib import Path

import yaml


def test_the_plain_port_is_published_on_loopback_whatever_its_number():
    text = (Path(__file__).parents[2] / "docker-compose.yml").read_text()
    with_defaults = re.sub(r"\$\{\w+:-([^${}]*)\}", r"\1", text)
    (port,) = yaml.safe_load(with_defaults)["services"]["pocketleaf"]["ports"]
    assert port == {"host_ip": "127.0.0.1", "published": "8484", "target": 8484}
