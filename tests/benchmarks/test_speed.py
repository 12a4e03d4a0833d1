import sys

import pytest

from benchmarks.speed.__main__ import ROWS, main
from tests import postgres

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="The benchmark reads /proc.")


def measured(capsys, *arguments):
    main(["--quick", *arguments])
    rows = (line.split("|") for line in capsys.readouterr().out.splitlines() if line.startswith("| "))
    return {name.strip(): value.strip() for _, name, value, *_ in rows}


def test_the_rows_run_and_count_what_they_say(capsys):
    """Less those that start the most processes, which would take most of the time."""
    rows = [row for row in ROWS if row not in ("list", "webhook", "why", "plugin", "jobs", "flaky", "busy")]
    figures = measured(capsys, "--database=sqlite", *rows)
    assert figures["A new run with 4 artifacts"] == "6 more"
    assert 30 < float(figures["A sync of 4 jobs"].removesuffix(" MB")) < 300
    for start in ("Download", "A further pass", "Deciding", "Dashboard", "Four workers", "`gate`"):
        assert any(name.startswith(start) for name in figures), start


def test_a_row_is_chosen_by_name_and_runs_on_postgresql(capsys, monkeypatch, postgres_server):
    monkeypatch.setenv(postgres.SHARED_URL, postgres_server)
    figures = measured(capsys, "ingest", "--database=postgresql")
    assert "PostgreSQL" in figures
    assert "… against junitparser" in figures
    assert "A new run with 4 artifacts" not in figures


def test_an_unknown_row_is_refused_with_the_known_ones(capsys):
    with pytest.raises(SystemExit):
        main(["speed"])
    assert "Choose from ingest" in capsys.readouterr().err
