import os

import pytest

from flakewarden.gate.options import GateOptions
from flakewarden.gate.verdict import run_gate
from tests.gate.build import list_of


@pytest.fixture(autouse=True)
def _quick_runners(monkeypatch):
    monkeypatch.delenv("NODE_EXTRA_CA_CERTS", raising=False)  # each Node would parse them
    monkeypatch.setenv("npm_config_update_notifier", "false")
    monkeypatch.setenv("GOGC", "off")
    monkeypatch.setenv("GOFLAGS", "-vet=off")


@pytest.fixture
def gate(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(command, *entries, environ=(), **options):
        (tmp_path / "disabled.json").write_text(list_of(*entries))
        usual = {"reports": ["junit.xml"], "disabled_list": "disabled.json"}
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("GITHUB_")}
        return run_gate(GateOptions(command, **usual | options), inherited | dict(environ))

    return run
