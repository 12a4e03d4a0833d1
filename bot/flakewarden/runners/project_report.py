"""A report whose place the project has chosen. `gate` reads a copy, and its further runs leave no trace."""

import shutil
from pathlib import Path

from flakewarden.runners.driver import Orders

_PLACE, _EARLIER = "report-place", "earlier-report"


def expect_report(path: Path, orders: Orders) -> None:
    """Before the run. An older file is put aside, or it could pass for this run's."""
    (orders.folder / _PLACE).write_text(str(path), encoding="utf-8")
    if path.is_file():
        shutil.move(path, orders.folder / _EARLIER)


def collect_report(orders: Orders) -> None:
    """After the run. Does nothing if none was expected."""
    place, earlier = orders.folder / _PLACE, orders.folder / _EARLIER
    if not place.exists():
        return
    path = Path(place.read_text(encoding="utf-8"))
    if path.is_file():
        shutil.copy(path, orders.reports)
    if orders.only is not None and earlier.exists():
        shutil.move(earlier, path)
