import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import httpx
import pytest

from flakewarden.sandbox import SandboxArtifact, SandboxJob, faults


def create(api, **options):
    return api.post("/issues", json={"title": "Flaky"}, **options)


def numbers(reply):
    return [issue["number"] for issue in reply.json()]


def test_a_fault_strikes_only_the_requests_that_it_was_planned_for(github, api):
    planned = github.fail(faults.server_error(), method="POST", path="/issues$", skip=1, times=2)

    others = [api.get("/issues"), api.post("/labels", json={"name": "muted"})]

    assert [reply.status_code for reply in others] == [200, 201]
    assert [create(api).status_code for _ in range(4)] == [201, 502, 502, 201]
    assert planned.hits == 2


def test_faults_planned_for_one_request_take_turns_and_an_endless_one_can_be_cleared(github, api):
    github.fail(faults.expired_token())
    github.fail(faults.refusal(451, "Unavailable"), times=None)

    assert [api.get("/issues").status_code for _ in range(3)] == [401, 451, 451]
    github.faults.clear()
    assert api.get("/issues").status_code == 200


def test_a_hook_picks_a_fault_for_any_request(github, api):
    github.pick_fault = lambda request: faults.server_error(503) if request.method == "POST" else None

    assert (api.get("/issues").status_code, create(api).status_code) == (200, 503)


@pytest.mark.parametrize("landed", [False, True])
def test_a_server_error_comes_before_or_after_the_write(github, api, repo, landed):
    github.fail(faults.server_error(landed=landed))

    assert create(api).status_code == 502
    assert bool(repo.issues) == landed


@pytest.mark.parametrize("landed", [False, True])
def test_a_dropped_connection_comes_before_or_after_the_write(github, api, repo, landed):
    github.fail(faults.dropped_connection(landed=landed))

    with pytest.raises(httpx.RemoteProtocolError):
        create(api)
    assert (bool(repo.issues), github.requests[0].status) == (landed, None)


def test_a_hang_lasts_until_the_client_gives_up(github, api):
    github.fail(faults.hang())

    with pytest.raises(httpx.ReadTimeout):
        create(api, timeout=httpx.Timeout(5, read=0.05))


def test_a_slow_request_holds_up_no_other(github, api, connect):
    arrived, released = threading.Event(), threading.Event()
    github.fail(faults.before(lambda: (arrived.set(), released.wait(10))), method="POST")

    with ThreadPoolExecutor(1) as pool:
        slow = pool.submit(create, connect(github.token))
        assert arrived.wait(5)
        assert api.get("/issues").json() == []
        released.set()

    assert slow.result().status_code == 201


def test_each_kind_of_rate_limit_says_how_long_to_wait_in_its_own_way(github, api):
    start = int(github.now().timestamp())
    github.fail(faults.primary_rate_limit())
    github.fail(faults.secondary_rate_limit(429, retry_after=7))
    github.fail(faults.secondary_rate_limit(retry_after=None))

    primary, secondary, vague = (create(api) for _ in range(3))

    assert (primary.status_code, secondary.status_code, vague.status_code) == (403, 429, 403)
    assert primary.headers["x-ratelimit-remaining"] == "0"
    assert start <= int(primary.headers["x-ratelimit-reset"]) - 3600 <= github.now().timestamp()
    assert (secondary.headers["retry-after"], vague.headers.get("retry-after")) == ("7", None)


def test_a_cut_download_is_shorter_than_it_promised(github, api, repo):
    run = repo.add_run([SandboxJob("test", artifacts=[SandboxArtifact("junit", bytes(100))])])
    github.fail(faults.cut_short(), path="^/blobs/")

    with pytest.raises(httpx.RemoteProtocolError, match="received 50 bytes, expected 100"):
        api.get(f"/actions/artifacts/{run.artifacts[0].id}/zip", follow_redirects=True)


def test_a_stale_page_lacks_what_has_just_changed(github, api, repo):
    repo.open_issue("Old", at=github.now() - timedelta(hours=1))
    repo.open_issue("New")
    github.fail(faults.stale_page())

    assert [numbers(api.get("/issues")) for _ in range(2)] == [[1], [2, 1]]


def test_a_shifted_page_skips_a_record(github, api, repo):
    for _ in range(5):
        repo.open_issue("One of five")
    github.fail(faults.shifted_page(), times=None)

    assert [numbers(api.get(f"/issues?per_page=2&page={page}")) for page in (1, 2)] == [[5, 4], [2, 1]]


def test_a_persons_edit_can_land_just_before_a_request(github, api, repo):
    issue = repo.open_issue("Flaky")
    github.fail(faults.before(issue.close), method="PATCH")

    assert api.get("/issues/1").json()["state"] == "open"
    assert api.patch("/issues/1", json={"body": "News"}).json()["state"] == "closed"
