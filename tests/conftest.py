import os
import time

import pytest
from hypothesis import HealthCheck, settings

from helpers import Cli
from memscope_store import Store

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, suppress_health_check=HealthCheck)
settings.load_profile("seeded")
# Set here, so that no session fixture or child process looks in this machine's own /tmp/qdrant either.
os.environ["MEMSCOPE_MEM0_VECTORS"] = ""
# Each test has a new home folder, and would download the model into it.
os.environ["MEMSCOPE_MEANING"] = "0"
# mem0 and LangSmith read these once, when they are imported.
os.environ["MEM0_TELEMETRY"] = "False"
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ |= {f"{name}_TRACING{end}": "false" for name in ("LANGSMITH", "LANGCHAIN") for end in ("", "_V2")}


@pytest.fixture(autouse=True)
def own_machine(monkeypatch, tmp_path_factory):
    """No test sees the user's time zone, home folder or colour settings."""
    home = tmp_path_factory.mktemp("home")
    for name in ("XDG_STATE_HOME", "XDG_DATA_HOME", "HOME"):
        monkeypatch.setenv(name, str(home))
    for name in ("NO_COLOR", "FORCE_COLOR", "COLUMNS"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("TZ", "UTC")
    time.tzset()


@pytest.fixture
def path(tmp_path):
    return tmp_path / "store.db"


@pytest.fixture
def store(path):
    with Store.open(path, durable=False) as opened:
        yield opened


@pytest.fixture
def cli(capfdbinary, monkeypatch):
    return Cli(capfdbinary, monkeypatch)


@pytest.fixture(scope="session")
def demo_path(tmp_path_factory):
    from rotbench.demo import build_demo

    build_demo(path := tmp_path_factory.mktemp("demo") / "demo.db")
    return path
