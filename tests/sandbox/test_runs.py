import hashlib
import io
import zipfile
from datetime import UTC, datetime, timedelta

import pytest

from flakewarden.sandbox import SandboxArtifact, SandboxJob

NOON = datetime(2026, 1, 5, 12, tzinfo=UTC)
MINUTE = timedelta(minutes=1)
REPORT = SandboxArtifact("junit", {"junit.xml": "<testsuite/>"})


def runs_of(api, **query):
    return api.get("/actions/runs", params=query).json()["workflow_runs"]


def run_ids(api, **query):
    return [run["id"] for run in runs_of(api, **query)]


def artifacts_of(api, run):
    return api.get(f"/actions/runs/{run.id}/artifacts").json()["artifacts"]


def download_url(api, run):
    return api.get(artifacts_of(api, run)[0]["archive_download_url"]).headers["Location"]


@pytest.mark.parametrize(
    ("created", "days"),
    [
        (">=2026-01-06T12:00:00Z", [2, 1]),
        ("2026-01-05T12:00:00Z..2026-01-06T12:00:00Z", [1, 0]),
    ],
)
def test_runs_are_filtered_by_the_whole_second_of_their_creation(api, repo, created, days):
    runs = [repo.add_run(at=NOON + timedelta(days=day, milliseconds=500)) for day in range(3)]

    assert run_ids(api, created=created) == [runs[day].id for day in days]


def test_a_range_that_is_no_time_is_refused(api):
    assert api.get("/actions/runs?created=yesterday").status_code == 422


def test_runs_are_filtered_by_their_commit(api, repo):
    first, _ = repo.add_run(), repo.add_run()

    assert run_ids(api, head_sha=first.sha) == [first.id]


def test_only_a_filtered_listing_stops_at_1000_runs(api, repo):
    for _ in range(1001):
        repo.add_run(sha="abc")

    last = api.get("/actions/runs?head_sha=abc&per_page=100&page=10")

    assert (last.json()["total_count"], "next" in last.links) == (1001, False)
    assert run_ids(api, head_sha="abc", per_page=100, page=11) == []
    assert len(run_ids(api, per_page=100, page=11)) == 1


def test_a_rerun_keeps_the_runs_place(api, repo):
    old, new = repo.add_run([SandboxJob("test", "failure")], at=NOON), repo.add_run(at=NOON + MINUTE)
    old.rerun([SandboxJob("test")], at=NOON + 5 * MINUTE)

    latest = runs_of(api)[1]

    assert run_ids(api) == [new.id, old.id]
    assert (latest["run_attempt"], latest["conclusion"]) == (2, "success")
    assert (latest["created_at"], latest["run_started_at"]) == (
        "2026-01-05T12:00:00Z",
        "2026-01-05T12:05:00Z",
    )


def test_a_partial_rerun_copies_the_other_jobs_and_keeps_artifacts(api, repo):
    run = repo.add_run(
        [SandboxJob("lint"), SandboxJob("test", "failure", artifacts=[REPORT])], at=NOON, duration=MINUTE
    )
    run.rerun([SandboxJob("test", artifacts=[REPORT])], at=NOON + 5 * MINUTE)

    jobs = api.get(f"/actions/runs/{run.id}/jobs?filter=all").json()["jobs"]
    original, copy = (job for job in jobs if job["name"] == "lint")

    assert (copy["run_attempt"], copy["created_at"]) == (2, "2026-01-05T12:05:00Z")
    assert copy["id"] != original["id"]
    assert (copy["started_at"], copy["completed_at"]) == (original["started_at"], original["completed_at"])
    assert api.get(f"/actions/runs/{run.id}/jobs").json()["jobs"] == jobs[2:]
    assert [artifact["name"] for artifact in artifacts_of(api, run)] == ["junit", "junit"]


def test_rerunning_all_jobs_loses_the_earlier_artifacts(api, repo):
    run = repo.add_run([SandboxJob("test", "failure", artifacts=[REPORT])])
    [lost] = artifacts_of(api, run)

    run.rerun([SandboxJob("test")], all_jobs=True)

    assert artifacts_of(api, run) == []
    assert api.get(lost["archive_download_url"]).status_code == 404


def test_an_artifact_is_created_as_its_job_ends_and_may_name_it(github, api, repo):
    job = SandboxJob("test", artifacts=[SandboxArtifact("junit-{job_id}", b"")], id=github.next_id())

    [artifact] = artifacts_of(api, repo.add_run([job], at=NOON, duration=2 * MINUTE))

    assert (artifact["name"], artifact["created_at"]) == (f"junit-{job.id}", "2026-01-05T12:02:00Z")


def test_a_running_job_shows_no_result_and_no_artifact_until_the_run_finishes(api, repo):
    slow = SandboxJob("slow", "failure", artifacts=[REPORT], duration=60 * MINUTE)
    run = repo.add_run([SandboxJob("quick", artifacts=[REPORT]), slow], status="in_progress")

    def seen():
        jobs = api.get(f"/actions/runs/{run.id}/jobs").json()["jobs"]
        conclusion = runs_of(api)[0]["conclusion"]
        return conclusion, [job["conclusion"] for job in jobs], len(artifacts_of(api, run))

    assert seen() == (None, ["success", None], 1)
    run.finish()
    assert seen() == ("failure", ["success", "failure"], 2)


def test_a_repositorys_artifacts_come_newest_first_whatever_their_ids(api, repo):
    for name, at in [("new", NOON + MINUTE), ("old", NOON)]:
        repo.add_run([SandboxJob("test", artifacts=[SandboxArtifact(name, b"")])], at=at)

    assert [each["name"] for each in api.get("/actions/artifacts").json()["artifacts"]] == ["new", "old"]


def test_a_download_is_a_zip_from_another_port_that_matches_its_digest(github, api, repo):
    run = repo.add_run([SandboxJob("test", artifacts=[REPORT])])
    [artifact] = artifacts_of(api, run)

    reply = api.get(artifact["archive_download_url"], follow_redirects=True)

    assert reply.url.port != api.base_url.port
    assert zipfile.ZipFile(io.BytesIO(reply.content)).read("junit.xml") == b"<testsuite/>"
    assert artifact["digest"] == f"sha256:{hashlib.sha256(reply.content).hexdigest()}"
    assert [download.status for download in github.downloads] == [200]


def test_a_signed_url_takes_no_token_no_tampering_and_lasts_a_minute(github, api, repo, connect):
    url = download_url(
        api, repo.add_run([SandboxJob("test", artifacts=[SandboxArtifact("raw.xml", b"<raw/>")])])
    )
    anyone = connect()

    assert anyone.get(url).content == b"<raw/>"
    assert api.get(url).status_code == 400
    assert anyone.get(url + "0").status_code == 403
    github.advance(MINUTE)
    assert anyone.get(url).status_code == 403


def test_an_expired_artifact_says_so_and_is_gone(api, repo):
    [artifact] = artifacts_of(
        api, repo.add_run([SandboxJob("test", artifacts=[SandboxArtifact("junit", b"", expired=True)])])
    )

    assert artifact["expired"]
    assert api.get(artifact["archive_download_url"]).status_code == 410


def test_a_forks_run_names_no_pull_request_but_its_head_finds_it(api, repo):
    own = repo.open_pull_request("Ours", branch="fix")
    forked = repo.open_pull_request("Theirs", branch="fix", fork=True)

    ours, theirs = (runs_of(api, head_sha=repo.add_run(pull_request=pull).sha)[0] for pull in (own, forked))
    [found] = api.get("/pulls", params={"head": f"{theirs['head_repository']['owner']['login']}:fix"}).json()

    assert [pull["number"] for pull in ours["pull_requests"]] == [own.number]
    assert (theirs["event"], theirs["pull_requests"]) == ("pull_request", [])
    assert theirs["head_repository"]["id"] != repo.id
    assert (found["number"], found["head"]["sha"]) == (forked.number, theirs["head_sha"])


def test_a_push_moves_a_pull_requests_head(api, repo):
    pull = repo.open_pull_request("Mend it")
    first, second = pull.sha, pull.push()

    assert api.get("/pulls").json()[0]["head"]["sha"] == second != first


def test_a_rerun_is_refused_with_403_for_several_causes_that_only_its_words_tell_apart(github, repo, api):
    def refusal(run):
        reply = api.post(f"/actions/runs/{run.id}/rerun-failed-jobs")
        assert reply.status_code == 403
        return reply.json()["message"]

    red = [SandboxJob("test", "failure")]
    run = repo.add_run(red)
    assert api.post(f"/actions/runs/{run.id}/rerun-failed-jobs").status_code == 201
    assert "already running" in refusal(run)
    run.rerun([SandboxJob("test")])
    assert len(run.attempts) == 2
    assert "cannot be retried" in refusal(run)
    assert "over a month ago" in refusal(repo.add_run(red, at=github.now() - timedelta(days=31)))
