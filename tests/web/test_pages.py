import re
from datetime import timedelta

import pytest
from markupsafe import escape

from flakewarden.quarantine import issue_cache, queries
from tests.ci import FAIL, LINUX, PASS, RETRIED, SUITE, TITLE, flake, job, junit, push
from tests.scan.build import not_installing, recover


def test_a_new_server_says_how_to_begin_and_then_goes_to_its_only_repository(new_site, repo):
    assert "No repository yet" in new_site.get(new_site.url).text
    new_site.sync(repo)
    assert new_site.get(new_site.url, follow_redirects=True).url == new_site.repository()


@pytest.mark.both_databases
def test_job_flakes_and_their_cost_are_shown_with_no_test_result_at_all(new_site, github, repo):
    recover(github, repo, not_installing("error: <b>reset</b>"))
    new_site.sync(repo)
    page = new_site.get(new_site.repository()).text
    assert "<code>error: &lt;b&gt;reset&lt;/b&gt;</code>" in page
    assert "<b>10</b> CI minutes lost to flakes" in page


@pytest.mark.both_databases
def test_a_page_follows_new_results_and_changed_issues_at_once(new_site, github, repo):
    def shown():
        new_site.sync(repo)
        assert new_site.get(new_site.repository()).status_code == 200
        return new_site.get(new_site.test("test_slice")).text

    flake(github, repo, times=2)
    assert "2 of 3 flakes" in shown()
    flake(github, repo, times=1)
    assert "Muted on linux" in shown()
    github.advance(timedelta(seconds=5))
    repo.issues[1].close()
    assert "since its issue closed" in shown()
    assert new_site.get(new_site.repository("acme/a%00b")).status_code == 404


@pytest.mark.parametrize("query", ["suspects=0", "suspects=-1", "suspects=x", "suspects=²", "q=%00%ff(["])
def test_an_odd_query_still_gives_a_page(site, query):
    assert site.get(f"{site.repository('acme/crowd')}?{query}").status_code == 200


def test_a_page_past_the_end_is_the_last_one(site):
    assert "41\N{EN DASH}45 of 45" in site.get(f"{site.repository('acme/crowd')}?suspects=99").text


def test_an_unknown_repository_or_test_is_explained(site):
    for url, text in (
        (site.repository("acme/missing"), "Nothing is stored for acme/missing"),
        (site.test("test_missing"), "Search for part"),
        (f"{site.repository()}/test", "Search for part"),
    ):
        response = site.get(url)
        assert (response.status_code, text in response.text) == (404, True)


def test_a_name_without_parameters_covers_them_all(new_site, github, repo):
    push(github, repo, job(LINUX, {"test_slice[a]": PASS, "test_slice[b]": RETRIED}))
    new_site.sync(repo)
    assert "1 of 3 flakes" in new_site.get(new_site.test("test_slice")).text

    repo.open_issue(TITLE)
    new_site.sync(repo)
    assert "Skipped on every platform" in new_site.get(new_site.test("test_slice[a]")).text


def test_a_test_whose_issue_disables_nothing_is_not_called_skipped(site):
    assert "badge skipped" not in site.get(site.test("test_typo")).text


def test_a_lapse_in_syncing_is_announced(new_site, github, repo):
    new_site.sync(repo)
    assert "No sync has succeeded" not in new_site.get(new_site.repository()).text
    github.advance(timedelta(days=3))
    assert "No sync has succeeded for 3 days" in new_site.get(new_site.repository()).text


def test_a_damaged_report_is_listed_with_its_cause(new_site, tmp_path):
    cut = junit({"test_a": PASS, "test_b": FAIL}, suite=SUITE)[:-30]
    new_site.upload("acme/widgets", tmp_path, cut, job="test", sha="abc")
    text = new_site.get(new_site.repository()).text
    assert "1 warning" in text
    assert "junit.xml" in text


def test_a_database_that_fails_is_explained(new_site):
    with new_site.warden.database.writing() as connection:
        connection.exec_driver_sql("ALTER TABLE repositories RENAME TO lost")
    response = new_site.get(new_site.url)
    assert response.status_code == 503
    assert "Check FLAKEWARDEN_DATABASE_URL" in response.text


@pytest.mark.parametrize(("most", "is_cut"), [(150, True), (210, False)])
def test_a_search_says_when_it_left_tests_out(site, monkeypatch, most, is_cut):
    monkeypatch.setattr("flakewarden.insights.search.MOST_FOUND", most)
    assert ("only the first" in site.get(site.repository("acme/crowd"), params={"q": "sound"}).text) is is_cut


@pytest.mark.parametrize("name", ["test_slice", "test_cache", "test_math", "test_sound", "test_typo"])
def test_a_verdict_is_the_one_that_why_gives(site, name):
    ours = site.warden.stored("acme/widgets")
    (verdict,) = queries.why(ours, issue_cache.cached_issues(ours).issues, name).verdicts
    assert f'<p class="reason">{escape(verdict.reason)}</p>' in site.get(site.test(name)).text


@pytest.mark.parametrize(
    ("text", "section", "name"),
    [
        ("@ACME/views", "disabled", "test_slice"),
        ("views cach", "suspects", "test_cache"),
        ("tests/test_views.py::TestViews::test_math", "broken", "test_math"),
    ],
)
def test_search_finds_any_test_by_name_node_id_or_owner(site, text, section, name):
    page = site.get(site.repository(), params={"q": text}).text.replace("<wbr>", "")
    assert re.findall(r'<section class="card" id="(\w+)"', page) == [section]
    assert re.findall(r'class="name"[^>]*>([^<]*)', page) == [name]
