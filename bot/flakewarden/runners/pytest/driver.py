"""Steers pytest with a small plugin, which need not be installed where the tests run."""

import json
import os
import re
import shutil
from collections.abc import Sequence
from pathlib import Path

import flakewarden_shared
from flakewarden.runners.arguments import program_of
from flakewarden.runners.driver import Driver, Launch, Orders, OutOfReach

_PLUGIN = Path(__file__).with_name("flakewarden_orders.py")
_SHARED = Path(flakewarden_shared.__file__).parent


class PytestDriver(Driver):
    def recognises(self, command: Sequence[str]) -> bool:
        return any(re.fullmatch(r"py\.?test(-3)?", program_of(word)) for word in command)

    def launch(self, plain: Launch, orders: Orders) -> Launch:
        importable = _install_plugin(orders.folder)
        written = {
            "skip": [test[:2] for test in orders.skip],
            "only": None if orders.only is None else [test[:2] for test in orders.only],
            "stop": orders.stop,
            "reports": str(orders.reports) if orders.wants_report else None,
        }
        (orders.folder / "orders.json").write_text(json.dumps(written))

        environ = dict(plain.environ, FLAKEWARDEN_PYTEST_ORDERS=str(orders.folder))
        environ["PYTHONPATH"] = os.pathsep.join(filter(None, [environ.get("PYTHONPATH"), str(importable)]))
        if environ.get("PYTEST_DISABLE_PLUGIN_AUTOLOAD"):
            environ["PYTEST_ADDOPTS"] = f"{environ.get('PYTEST_ADDOPTS', '')} -p {_PLUGIN.stem}"
        if orders.only is not None:
            environ["COVERAGE_FILE"] = str(orders.folder / "coverage")
        return Launch(plain.command, environ)

    def finish(self, orders: Orders) -> None:
        if not (orders.folder / "reached").exists():
            raise OutOfReach("pytest did not get the PYTHONPATH that gate set, as happens under tox")


def _install_plugin(folder: Path) -> Path:
    """Gives the folder to import it from. With `-p`, pytest would not start if a script reset PYTHONPATH."""
    importable = folder / "plugin"
    metadata = importable / f"{_PLUGIN.stem}-1.dist-info"
    metadata.mkdir(parents=True)
    (metadata / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {_PLUGIN.stem}\nVersion: 1\n")
    (metadata / "entry_points.txt").write_text(f"[pytest11]\n{_PLUGIN.stem} = {_PLUGIN.stem}\n")
    # Copies, so that no other package of gate's gets onto the tests' path.
    shutil.copy(_PLUGIN, importable)
    shutil.copytree(_SHARED, folder / "shared" / _SHARED.name)
    return importable
