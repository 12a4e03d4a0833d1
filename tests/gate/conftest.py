import pytest

from flakewarden.gate.verdict import run_gate
from tests.gate.build import list_of


@pytest.fixture
def gate(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(command, *entries, **options):
        (tmp_path / "disabled.json").write_text(list_of(*entries))
        usual = {"reports": ["junit.xml"], "disabled_list": "disabled.json", "platforms": [], "environ": {}}
        return run_gate(command, **usual | options)

    return run
