"""A job in which thousands of tests fail takes little room."""

from flakewarden.db import excerpts, failure_texts
from tests.ci import FAIL, RETRIED, job, push
from tests.service.running import dump

TEXT = "KeyError: 'row'\n" + "a line of the trace\n" * 40
MANY = {f"test_{number}": FAIL for number in range(200)}


def test_a_jobs_texts_are_bounded_and_its_flakes_keep_theirs(bot, github, repo, database_url, monkeypatch):
    monkeypatch.setattr(failure_texts, "WHOLE_CHARS", 3000)
    monkeypatch.setattr(failure_texts, "HEADLINE_CHARS", 300)
    red = job(tests=MANY, test_slice=RETRIED, message=TEXT)
    red.artifacts.extend(
        job(tests={f"more_{name}": FAIL for name in MANY}, artifact="junit-more", message=TEXT).artifacts
    )
    push(github, repo, red)
    bot.sync()

    rows = dump(database_url)["results"]
    assert (len(rows), len({row.shape for row in rows})) == (401, 1)
    assert sum(len(row.message) for row in rows) < 3300 + len(TEXT)
    assert {row.message for row in rows} == {TEXT.strip(), "KeyError: 'row'", ""}
    assert [row.message for row in rows if row.passes] == [TEXT.strip()]


def test_a_pull_requests_excerpt_is_bounded_and_then_counts_as_cut(
    bot, github, repo, database_url, monkeypatch
):
    monkeypatch.setattr(excerpts, "MAX_FAILURE_BYTES", 5000)
    push(github, repo, job(tests=MANY, message=TEXT), event="pull_request", branch="feature")
    bot.sync()

    [excerpt] = [row for row in dump(database_url)["excerpts"] if row.source]
    assert 4500 < len(excerpt.failures) < 5100
    assert excerpt.incomplete
