import json
import lzma
from datetime import UTC, datetime, timedelta

import pytest

from benchmarks.decisions.__main__ import main

START = datetime(2025, 3, 1, tzinfo=UTC)
TEST = "shop.tests.test_cart.test_total[1.5]"


def history(results, *, runs_a_commit=2, hours_apart=12):
    """A letter for each run: a Pass, a Flake, or a Bug, which is labelled persistent."""
    errors = {"F": "TimeoutError: the till did not answer", "B": "KeyError: 'price'"}
    return [
        {
            "run": number,
            "time": (START + timedelta(hours=hours_apart * number)).isoformat(),
            "sha": f"c{number // runs_a_commit}",
            "event": "schedule" if number % runs_a_commit else "push",
            "job": "ubuntu-latest-3.12",
            "failed": {TEST: errors[result]} if result in errors else {},
            "persistent": [TEST] if result == "B" else [],
            "passed": [TEST] if result == "P" else [],
            "skipped": [],
        }
        for number, result in enumerate(results)
    ]


@pytest.fixture
def replay(tmp_path, capsys):
    def figures(jobs, name="history.jsonl"):
        text = "".join(f"{json.dumps(job)}\n" for job in jobs).encode()
        (tmp_path / name).write_bytes(lzma.compress(text) if name.endswith(".xz") else text)
        main(["--history", str(tmp_path / name), "--json"])
        return json.loads(capsys.readouterr().out)

    return figures


def removed_and_extra(figures):
    return figures["flake_red_removed"], figures["extra_jobs"]


def test_a_flake_is_rerun_until_it_is_muted_and_then_retried_in_place(replay):
    figures = replay(history("PPFP" * 6), "history.jsonl.xz")
    assert figures["flake_red"] == 6
    assert removed_and_extra(figures) == (6, 3)
    assert removed_and_extra(figures["reruns_off"]) == (3, 0)
    assert removed_and_extra(figures["ci_unchanged"]) == (6, 6)


def test_a_bug_in_a_muted_test_stays_red(replay):
    figures = replay(history("PPFP" * 4 + "B" * 8))
    assert (figures["persistent_red"], figures["persistent_hidden"]) == (8, 0)


def test_the_next_commit_stands_in_for_a_rerun_only_when_the_same_one_has_no_more_runs(replay):
    assert replay(history("PPBBPP"))["persistent_hidden"] == 0
    assert replay(history("PPPBPP"))["persistent_hidden"] == 1


def test_the_labels_change_no_decision(replay):
    labelled = history("PPFP" * 4 + "BBBBPP")
    with_labels, without = replay(labelled), replay([job | {"persistent": []} for job in labelled])
    assert without["flake_red_removed"] == with_labels["flake_red_removed"] + with_labels["persistent_hidden"]
    assert without["extra_jobs"] == with_labels["extra_jobs"]


def test_a_run_that_a_newer_one_has_overtaken_is_not_rerun(replay):
    assert removed_and_extra(replay(history("PPFP", hours_apart=0.1))) == (0, 0)


def test_a_rerun_fails_on_any_test_that_fails_in_its_stand_in(replay):
    jobs = history("PPFP")
    jobs[-1]["failed"] = {"shop.tests.test_cart.test_tax": "OSError: no space left"}
    figures = replay(jobs)
    assert (figures["flake_red_removed"], figures["left_by_another_test"]) == (0, 1)


@pytest.mark.parametrize(
    ("name", "text", "complaint"),
    [
        ("a.jsonl", "\n", "holds no job"),
        ("a.jsonl", '\n{"run": 1}', "line 2, time: Field required"),
        ("a.jsonl.xz", "plain", "cannot be read"),
    ],
)
def test_a_file_that_is_no_history_is_refused(tmp_path, capsys, name, text, complaint):
    (tmp_path / name).write_text(text)
    with pytest.raises(SystemExit):
        main(["--history", str(tmp_path / name)])
    assert complaint in capsys.readouterr().err
