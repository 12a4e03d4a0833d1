"""A report counts once, for the job that ran it."""

import json
from dataclasses import replace
from datetime import timedelta

import pytest

from flakewarden.model.identity import TestId
from flakewarden.sandbox import SandboxArtifact, SandboxJob, faults
from tests.ci import LINUX, PASS, RETRIED, SUITE, WINDOWS, junit, push

MINUTE, HOUR, DAY = timedelta(minutes=1), timedelta(hours=1), timedelta(days=1)
TESTS = ("test_slice", "test_fresh")


def dated(tests, at, *, zone=True, job_id=None):
    stamp = (at if zone else at.replace(tzinfo=None)).isoformat()
    own = f'<properties><property name="flakewarden.job_id" value="{job_id}"/></properties>' if job_id else ""
    return junit(tests).replace(">", f' timestamp="{stamp}">{own}', 1)


def uploading(name, files, artifact="junit-{job_id}", **options):
    return SandboxJob(name, artifacts=[SandboxArtifact(artifact, files)], **options)


def ran(bot, suite=SUITE):
    """For each test, the jobs in which it counts as having run."""
    with bot.warden() as warden:
        repo, now = warden.stored("acme/widgets"), warden.clock()
        listed = [TestId(suite, name) for name in TESTS]
        evidence = repo.store.evidence(repo.policy, listed, since=now - 30 * DAY, now=now)
    jobs = evidence.timeline.jobs
    found = {test.name: sorted(jobs[at].name for at in it.ran) for test, it in evidence.histories.items()}
    return {name: names for name, names in found.items() if names}


@pytest.mark.parametrize(
    ("age", "zone", "counts"),
    [(HOUR, True, 0), (2 * DAY, False, 0), (8 * HOUR, False, 1), (0 * HOUR, True, 1)],
)
def test_a_cached_file_counts_at_most_once_beside_fresh_ones(bot, github, repo, age, zone, counts):
    cached = dated({"test_slice": RETRIED}, github.now() - age, zone=zone)
    for _ in range(3):
        fresh = dated({"test_fresh": PASS}, github.now() + MINUTE)
        push(github, repo, uploading(LINUX, {"a.xml": cached, "b.xml": fresh}))
    bot.sync()
    found = ran(bot)
    assert (len(found.get("test_slice", ())), len(found["test_fresh"])) == (counts, 3)


@pytest.mark.parametrize(("seconds", "counts"), [("0.00{}", 3), ("0.00{}000", 3), ("0.000{}17", 1)])
def test_a_file_with_no_date_is_a_copy_if_its_times_agree_to_the_microsecond(
    bot, github, repo, seconds, counts
):
    report = junit({"test_slice": RETRIED, "test_b": PASS, "test_c": PASS})
    for digit in "123":
        report = report.replace(
            "<testcase classname", f'<testcase time="{seconds.format(digit)}" classname', 1
        )
    for _ in range(3):
        push(github, repo, uploading(LINUX, {"a.xml": report}))
    bot.sync()
    assert len(ran(bot)["test_slice"]) == counts


@pytest.mark.both_databases
def test_the_job_that_ran_a_cached_file_keeps_it_though_it_is_read_last(bot, github, repo):
    files = {"a.xml": dated({"test_slice": RETRIED}, github.now() + MINUTE)}
    push(github, repo, uploading(WINDOWS, files))
    github.advance(HOUR)
    push(github, repo, uploading(LINUX, files))
    bot.sync()
    assert ran(bot) == {"test_slice": [WINDOWS]}


def test_each_suite_of_a_merged_file_has_its_own_date(bot, github, repo):
    suites = dated({"test_slice": PASS}, github.now() - DAY) + dated({"test_fresh": PASS}, github.now())
    push(github, repo, uploading(LINUX, {"all.xml": f"<testsuites>{suites}</testsuites>"}))
    bot.sync()
    assert ran(bot) == {"test_fresh": [LINUX]}


def test_what_go_calls_cached_did_not_run(bot, github, repo):
    events = [
        {"Time": github.now().isoformat(), "Package": package, **event}
        for package, time in (("old", "(cached)"), ("new", "0.01s"))
        for event in (
            {"Action": "pass", "Test": "test_slice"},
            {"Action": "output", "Output": f"ok  \t{package}\t{time}\n"},
            {"Action": "pass"},
        )
    ]
    push(github, repo, uploading(LINUX, {"go.json": "\n".join(map(json.dumps, events))}))
    bot.sync()
    assert (ran(bot, "old"), ran(bot, "new")) == ({}, {"test_slice": [LINUX]})


def test_ingest_counts_a_dated_file_once_and_an_old_one_only_at_its_time(bot, github):
    def ingest(text, sha, *options):
        (bot.folder / "junit.xml").write_text(text)
        return bot("ingest", "junit.xml", "--job", LINUX, "--sha", sha, "--json", *options).json["warnings"]

    long_ago = github.now() - 3 * DAY
    old, recent = dated({"test_slice": PASS}, long_ago), dated({"test_fresh": PASS}, github.now() - HOUR)
    assert "give the time when it ended" in ingest(old, "a")[0]
    assert [bool(ingest(recent, sha)) for sha in "bcd"] == [False, True, True]
    assert ran(bot) == {"test_fresh": [LINUX]}
    assert ingest(old, "a", "--at", long_ago.isoformat()) == []
    assert ran(bot) == {"test_slice": [LINUX], "test_fresh": [LINUX]}


@pytest.mark.parametrize(
    ("originals", "sign"),
    [
        ("kept", "date"),
        ("kept", "job id"),
        ("fail once", "none"),
        ("deleted", "date with no zone"),
        ("deleted", "job id"),
        ("deleted", "none"),
    ],
)
def test_reports_that_a_last_job_uploads_again_count_for_those_that_ran_them(
    bot, github, repo, originals, sign
):
    def report(tests, job_id):
        at = github.now() + 1.5 * MINUTE
        if sign == "none":
            return junit(tests)
        return dated(tests, at, zone=sign == "date", job_id=job_id if sign == "job id" else None)

    windows, linux = report({"test_slice": RETRIED}, 901), report({"test_fresh": PASS}, 902)
    folders = ("junit-901", "junit-902") if sign == "none" else ("junit-windows", "junit-linux")
    merged = {f"{folders[0]}/junit.xml": windows, f"{folders[1]}/junit.xml": linux}
    run = push(
        github,
        repo,
        uploading(WINDOWS, {"junit.xml": windows}, id=901),
        uploading(LINUX, {"junit.xml": linux}, id=902),
        uploading(
            "gather",
            merged if originals == "deleted" else {"1.xml": windows, "2.xml": linux},
            after=1.1 * MINUTE,
        ),
    )
    if originals == "deleted":
        del run.artifacts[:2]
    if originals == "fail once":
        github.fail(faults.server_error(), path=f"/artifacts/{run.artifacts[0].id}/", times=None)
        bot.sync()
        github.faults.clear()
    bot.sync()
    assert ran(bot) == {"test_slice": [WINDOWS], "test_fresh": [LINUX]}


def test_a_report_that_a_last_job_merged_is_not_that_jobs(bot, github, repo):
    windows, linux = (dated({name: RETRIED}, github.now() + 1.5 * MINUTE) for name in TESTS)
    merged = (
        f'<testsuites timestamp="{(github.now() + 2.5 * MINUTE).isoformat()}">{windows}{linux}</testsuites>'
    )
    push(
        github,
        repo,
        uploading(WINDOWS, {"junit.xml": windows}),
        uploading(LINUX, {"junit.xml": linux}),
        uploading("gather", {"all.xml": merged}, after=1.1 * MINUTE),
    )
    bot.sync()
    assert ran(bot) == {"test_slice": [WINDOWS], "test_fresh": [LINUX]}


def test_suites_that_a_last_job_merges_into_one_file_are_not_its_own(bot, github, repo):
    at = github.now() + 1.5 * MINUTE
    windows, linux = dated({"test_slice": RETRIED}, at), dated({"test_fresh": PASS}, at)
    merging = uploading(
        "gather", {"all.xml": f"<testsuites>{windows}{linux}</testsuites>"}, after=1.1 * MINUTE
    )
    push(github, repo, uploading(WINDOWS, {"a.xml": windows}), uploading(LINUX, {"a.xml": linux}), merging)
    bot.sync()
    assert ran(bot) == {"test_slice": [WINDOWS], "test_fresh": [LINUX]}


def test_an_artifact_that_is_dated_at_the_runs_end_finds_its_job_by_name(bot, github, repo):
    windows = SandboxArtifact("junit-windows", {"a.xml": junit({"test_slice": PASS})}, v3=True)
    linux = SandboxArtifact("junit-ubuntu", {"a.xml": junit({"test_fresh": PASS})}, v3=True)
    quick = SandboxJob(WINDOWS, artifacts=[windows], duration=MINUTE / 4)
    run = push(github, repo, quick, SandboxJob(LINUX, artifacts=[linux]))
    assert {artifact.created_at for artifact in run.artifacts} == {run.updated_at}
    bot.sync()
    assert ran(bot) == {"test_slice": [WINDOWS], "test_fresh": [LINUX]}


@pytest.mark.parametrize("form", ["{}-{}-{}-{}", "test ({}, {}, {}, {})"])
def test_artifacts_and_jobs_that_are_named_by_matrix_values_find_each_other(bot, github, repo, form):
    bot.policy('jobs.artifacts = ["*-latest-*"]')
    legs = [
        (system, python, label, part)
        for system, python, label in [
            ("ubuntu-latest", "3.10", "default"),
            ("ubuntu-latest", "3.10", "no_queue"),
            ("ubuntu-latest", "3.11", "default"),
            ("windows-latest", "3.10", "default"),
        ]
        for part in ("ci1", "not ci1")
    ]
    jobs = [
        uploading(form.format(*leg), {"a.xml": junit({"test_slice": PASS})}, "-".join(leg).replace(" ", ""))
        for leg in legs
    ]
    push(github, repo, *jobs)
    assert [text for text in bot.sync()["warnings"] if "Artifact" in text] == []
    assert ran(bot) == {"test_slice": sorted(job.name for job in jobs)}


@pytest.mark.both_databases
@pytest.mark.parametrize("stored_under", ["nightly", "none"])
def test_an_artifact_that_fits_several_jobs_is_judged_by_todays_policy(bot, github, repo, stored_under):
    bot.policy(f'jobs.rerun_disabled = "{stored_under}"')
    daily = uploading("daily", {"a.xml": junit({"test_slice": RETRIED})}, "junit")
    push(github, repo, daily, replace(daily, name="nightly", artifacts=()))
    bot.sync()
    bot.policy('jobs.rerun_disabled = "nightly"')
    assert ran(bot) == {}
    bot.policy('jobs.rerun_disabled = "none"')
    assert ran(bot) == {"test_slice": ["daily"]}
