"""What people are told of a test, on the dashboard and by `why` and `list`."""

import html
import re
from dataclasses import replace
from datetime import timedelta

import httpx
import pytest
from pydantic import SecretStr

from flakewarden.context import Warden
from flakewarden.insights.overview_cache import OverviewCache
from flakewarden.quarantine import issue_cache, queries
from flakewarden.quarantine.deciding import decide_all
from flakewarden.sync import sync
from flakewarden.views import disabled, verdicts
from tests.ci import FAIL, LINUX, PASS, RETRIED, SKIP, SUITE, TITLE, WINDOWS, flake, job, junit, push, rerun
from tests.scan.build import failing, green, recover
from tests.service.running import NO_TLS
from tests.web.site import TOKEN

DAY = timedelta(days=1)


def shown(site, url):
    page = site.get(url).raise_for_status().text
    return " ".join(html.unescape(re.sub(r"</?(wbr|a|b)\b[^>]*>", "", page)).replace("><", "> <").split())


def why(site, name):
    ours = site.warden.stored("acme/widgets")
    known = issue_cache.cached_issues(ours)
    return "\n".join(verdicts.as_text(it, known) for it in queries.why(ours, known.issues, name).verdicts)


def listed(site):
    ours = site.warden.stored("acme/widgets")
    known = issue_cache.cached_issues(ours)
    return disabled.rows(known, decide_all(ours, known.issues), ours.clock())


def group(*names):
    return "disable the following tests:\n```\n" + "".join(f"{name}\n" for name in names) + "```\n"


def test_a_muted_test_is_said_to_be_broken_where_it_still_runs(new_site, github, repo):
    flake(github, repo)
    new_site.sync(repo)
    good = push(github, repo, job(WINDOWS, test_slice=PASS))
    broken = job(WINDOWS, test_slice=FAIL, message="OSError: in use")
    bad = [push(github, repo, job(test_slice=PASS), broken) for _ in range(8)]
    new_site.sync(repo)
    pages = [shown(new_site, url) for url in (new_site.repository(), new_site.test("test_slice"))]
    for text in (why(new_site, "test_slice"), *pages):
        assert "It is broken on windows: its last 8 trunk results" in text
        assert f"since {bad[0].sha[:7]}, and last passed on {good.sha[:7]}" in text
    assert why(new_site, "test_slice").endswith("OSError: in use")  # and not what it flaked with
    assert f"broken in {WINDOWS}" in listed(new_site)[0][-1]


def test_only_a_test_that_passes_is_called_healthy(new_site, github, repo):
    for on_trunk in (PASS, FAIL, FAIL):
        push(github, repo, job(test_trunk=on_trunk, test_branch=PASS, test_skipped=SKIP))
    push(github, repo, job(test_branch=FAIL, test_mended=FAIL, test_trunk=FAIL), branch="feature")
    push(github, repo, job(test_branch=FAIL, test_mended=PASS), branch="feature")
    push(github, repo, job(test_branch=PASS))
    new_site.sync(repo)
    statuses = {"trunk": "failing", "branch": "failing", "skipped": "untested", "mended": "healthy"}
    for name, status in statuses.items():
        assert why(new_site, f"test_{name}").partition("\n")[0].endswith(status)
        assert f"badge {status}" in shown(new_site, new_site.test(f"test_{name}"))
    page = shown(new_site, new_site.repository())
    assert ("test_trunk" in page, "test_branch" in page) == (True, False)
    assert "2 jobs on 1 other branch" in shown(new_site, new_site.test("test_branch"))


def test_each_test_has_its_own_age_and_owner(new_site, github, repo):
    repo.put_file("CODEOWNERS", "/test_a.py @acme/a\n/test_b.py @acme/b\n")
    repo.put_file("test_a.py", "")
    repo.put_file("test_b.py", "")
    several = repo.open_issue("DISABLED MULTIPLE tests", group("test_old (test_a)"))
    single = repo.open_issue("DISABLED test_again (test_b)")
    github.advance(10 * DAY)
    new_site.sync(repo)
    single.close()
    new_site.sync(repo)
    github.advance(10 * DAY)
    single.reopen()
    several.edit(
        body=several.body.replace("test_old (test_a)\n", "test_old (test_a)\ntest_new (test_b)\n", 1)
    )
    new_site.sync(repo)
    github.advance(DAY + timedelta(minutes=1))
    ages = {row[1]: row[4] for row in listed(new_site)}
    assert ages == {
        "test_old (test_a)": "21 days",
        "test_new (test_b)": "1 day",
        "test_again (test_b)": "1 day",
    }
    page = shown(new_site, new_site.repository())
    assert re.findall(r'"Owner">(\S+)</td> <td[^>]*>([^<]*)', page) == [
        ("@acme/a", "21 days"),
        ("@acme/b", "1 day"),
        ("@acme/b", "1 day"),
    ]
    assert "2 newly disabled, 1 recovered, median 10.0 days to fix" in page


def test_a_rate_counts_from_the_close_and_tries_are_told(new_site, github, repo):
    flake(github, repo)
    new_site.sync(repo)
    github.advance(DAY)
    repo.issues[1].close()
    push(github, repo, job(test_slice=PASS))
    thrice = job(test_slice=RETRIED)
    report = junit({"test_slice": RETRIED}).replace(
        "<flakyFailure>", "<flakyFailure/>" * 3 + "<flakyFailure>"
    )
    push(github, repo, replace(thrice, artifacts=[replace(thrice.artifacts[0], files={"junit.xml": report})]))
    new_site.sync(repo)
    for text in (why(new_site, "test_slice"), shown(new_site, new_site.test("test_slice"))):
        assert "1 of 2" in text
        assert "4 of 5 tries failed" in text


def test_logs_give_no_rate_while_green_jobs_go_unread(new_site, github, repo):
    for _ in range(5):
        push(github, repo, green())
    recover(github, repo, failing())
    new_site.sync(repo)
    assert "green jobs went unread" in why(new_site, "test_total")
    assert "Not known" in shown(new_site, new_site.test("test_total", suite="tests.test_cart"))


def test_failures_are_counted_as_the_rate_counts_them(new_site, github, repo):
    push(github, repo, *(job(f"{LINUX} {number}", test_slice=RETRIED) for number in range(23)))
    new_site.sync(repo)
    page = shown(new_site, new_site.test("test_slice"))
    assert ("23 of 23" in page, ">23 jobs<" in page) == (True, True)


@pytest.mark.both_databases
def test_failures_in_forks_and_outages_are_told_and_any_stored_test_is_found(new_site, github, repo):
    crowd = [f"test_{number}_é" for number in range(12)]
    push(github, repo, job(LINUX, dict.fromkeys(crowd, FAIL)))
    push(github, repo, job(LINUX, dict.fromkeys(crowd, PASS)))
    push(github, repo, job(LINUX, {crowd[0]: FAIL}), fork=True, branch="theirs", event="pull_request")
    new_site.sync(repo)
    page = shown(new_site, new_site.test(crowd[0]))
    assert ("1 job of forks" in page, "1 job in outages" in page) == (True, True)
    assert crowd[11] in shown(new_site, f"{new_site.repository()}?q=TestViews::test_11_É")


def test_any_dates_can_be_shown(new_site, github, repo):
    began = github.now().date()
    run = push(github, repo, job(test_a=FAIL))
    rerun(github, run, job(test_a=PASS))
    issue = repo.open_issue(TITLE)
    github.advance(3 * DAY)
    issue.close()
    new_site.sync(repo)
    for _ in range(2):
        github.advance(15 * DAY)
        new_site.sync(repo)

    def between(first, last):
        return shown(new_site, f"{new_site.repository()}?from={first}&to={last}")

    early = between(began + 5 * DAY, began)
    assert "1 newly disabled, 1 recovered, median 3.0 days to fix" in early
    assert "1 of 1 red job lost" in early
    late = between(began + 5 * DAY, "")
    assert ("0 newly disabled, 0 recovered" in late, "In all, 1 recovery" in late) == (True, True)
    assert "1 newly disabled, 1 recovered" in between("0001-01-01", "9999-12-31")
    assert '"soon" is not a date' in between("soon", "")


def test_what_is_not_known_is_not_shown_as_nothing(new_site, github, repo, tmp_path):
    new_site.upload("acme/widgets", tmp_path, junit({"test_a": FAIL}), job="test", sha="abc")
    page = shown(new_site, new_site.repository())
    assert ("No test is disabled" in page, "0 CI minutes" in page) == (False, False)
    assert "what is disabled is not known" in page

    settings = new_site.warden.settings.model_copy(update={"token": SecretStr("wrong")})
    wrong = Warden(settings, new_site.warden.policy, clock=github.now)
    (error,) = sync(wrong, repo.full_name).errors
    wrong.close()
    assert f"The last sync failed. {error}" in shown(new_site, new_site.repository())
    new_site.sync(repo)
    assert "The last sync failed" not in shown(new_site, new_site.repository())


def test_long_names_keep_their_ends(new_site, tmp_path):
    report = junit({f"test_{'x' * 300}[{end}]": RETRIED for end in ("left", "right")}, suite=SUITE)
    new_site.upload("acme/widgets", tmp_path, report, job="test", sha="abc")
    assert "x[right]" in shown(new_site, new_site.repository())


def test_a_mistyped_address_gives_a_browser_a_page_and_a_program_json(site):
    for accept, kind in (("text/html,*/*", "text/html"), ("*/*", "application/json")):
        headers = {"Accept": accept, "Authorization": f"Bearer {TOKEN}"}
        response = httpx.get(f"{site.url}/repo/acme", headers=headers, verify=NO_TLS, trust_env=False)
        assert (response.status_code, kind in response.headers["content-type"]) == (404, True)


def test_a_quiet_repositorys_charts_begin_with_its_first_result(new_site, github, repo, monkeypatch):
    monkeypatch.delattr(
        OverviewCache, "of_all_kept"
    )  # a second decision, which the usual dates must not need
    rerun(github, push(github, repo, job(test_a=FAIL)), job(test_a=PASS))
    new_site.sync(repo)
    github.advance(20 * DAY)
    assert "1 of 1 red job lost" in shown(new_site, new_site.repository())
