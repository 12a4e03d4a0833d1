import json
from datetime import timedelta

import httpx
import pytest
from cryptography.hazmat.primitives.asymmetric import rsa
from github import Auth, GithubIntegration

MANIFEST = {
    "name": "Acme Warden",
    "url": "http://127.0.0.1/",
    "redirect_url": "http://127.0.0.1/done",
    "default_permissions": {"issues": "write"},
}


@pytest.fixture
def token_for(as_app):
    return lambda installation: as_app.post(f"/app/installations/{installation.id}/access_tokens").json()[
        "token"
    ]


@pytest.fixture
def bot(app, repo, connect, token_for):
    return connect(token_for(app.install(repo)))


def test_pygithub_finds_an_installation_and_writes_as_the_app(github, app, repo):
    app.install(repo)
    integration = GithubIntegration(
        base_url=github.url,
        auth=Auth.AppAuth(app.id, app.private_key),
        seconds_between_requests=None,
        seconds_between_writes=None,
    )

    [installed] = integration.get_repo_installation("acme", "widgets").get_repos()
    installed.create_issue("Flaky", labels=["muted"])

    assert (repo.issues[1].author, repo.issues[1].labels) == ("flakewarden[bot]", ["muted"])


@pytest.mark.parametrize("lifetime", [-1, 700])
def test_a_jwt_that_has_expired_or_lasts_too_long_is_refused(github, app, connect, sign, lifetime):
    assert connect(sign(app, lifetime), github.url).get("/app").status_code == 401


def test_a_jwt_is_checked_against_the_apps_own_key(github, app, connect, sign):
    assert connect(sign(app), github.url).get("/app").status_code == 200
    app.private_key = rsa.generate_private_key(65537, 2048)
    assert connect(sign(app), github.url).get("/app").status_code == 401


def test_jwts_and_tokens_do_not_stand_in_for_each_other(github, bot, as_app):
    assert bot.get(f"{github.url}/app").status_code == 401
    assert as_app.get("/repos/acme/widgets").status_code == 401


def test_a_token_lasts_an_hour_of_the_sandboxs_time(github, bot, as_app):
    github.advance(timedelta(minutes=59))
    assert bot.get("/issues").status_code == 200

    github.advance(timedelta(minutes=1))
    assert bot.get("/issues").status_code == 401
    assert as_app.get("/app").status_code == 401  # a JWT goes by that time too


def test_each_account_has_one_installation_which_sees_only_its_repositories(github, app, repo, bot):
    sibling, foreign = github.add_repository("acme/gadgets"), github.add_repository("other/things")

    assert app.install(sibling) is not app.install(foreign)
    app.install(sibling).remove(repo)

    listed = bot.get(f"{github.url}/installation/repositories").json()["repositories"]
    assert [each["full_name"] for each in listed] == ["acme/gadgets"]
    assert bot.get(repo.url).status_code == bot.get(foreign.url).status_code == 404


def test_suspending_or_uninstalling_stops_tokens_at_once(app, bot, as_app):
    [installation] = app.installations
    renewal = f"/app/installations/{installation.id}/access_tokens"

    installation.suspend()
    assert (bot.get("/issues").status_code, as_app.post(renewal).status_code) == (403, 403)
    installation.uninstall()
    assert (bot.get("/issues").status_code, as_app.post(renewal).status_code) == (401, 404)


def test_a_token_may_do_only_what_its_installation_grants(app, repo, connect, token_for):
    repo.open_issue("Flaky")
    repo.open_pull_request("Mend it")
    bot = connect(token_for(app.install(repo, permissions={"issues": "write", "contents": "read"})))

    assert bot.get("/contents/README.md").status_code == 200
    assert bot.put("/contents/a", json={}).headers["x-accepted-github-permissions"] == "contents=write"
    assert bot.get("/actions/runs").status_code == 403
    assert [bot.post(f"/issues/{n}/comments", json={"body": "Hi"}).status_code for n in (1, 2)] == [201, 403]


def test_a_workflows_token_is_no_user_and_writes_as_github_actions(github, repo, connect):
    workflow = connect(github.actions_token(repo))

    assert workflow.get(f"{github.url}/user").status_code == 403
    assert workflow.post("/issues", json={"title": "Flaky"}).json()["user"]["login"] == "github-actions[bot]"


def register(browser, manifest):
    return browser.post(
        "/organizations/acme/settings/apps/new?state=abc", data={"manifest": json.dumps(manifest)}
    )


def test_a_manifest_becomes_an_app_whose_keys_are_given_once(github, connect):
    browser = connect(base=github.web_url)
    back = httpx.URL(register(browser, MANIFEST).headers["Location"])

    first, second = (browser.post(f"/app-manifests/{back.params['code']}/conversions") for _ in range(2))

    [app] = github.apps
    assert (back.path, back.params["state"]) == ("/done", "abc")
    assert (app.slug, app.permissions) == ("acme-warden", {"issues": "write"})
    assert (first.json()["pem"], first.json()["webhook_secret"]) == (app.private_key, app.webhook_secret)
    assert second.status_code == 404


def test_a_manifest_needs_a_url_and_its_code_lasts_an_hour(github, connect):
    browser = connect(base=github.web_url)
    assert register(browser, {**MANIFEST, "url": None}).status_code == 422

    code = httpx.URL(register(browser, MANIFEST).headers["Location"]).params["code"]
    github.advance(timedelta(hours=1))
    assert browser.post(f"/app-manifests/{code}/conversions").status_code == 404


def test_only_an_app_creates_a_check_run_and_only_that_app_edits_it(github, repo, api, bot, connect):
    check = {"name": "tests", "head_sha": repo.add_run().sha}

    assert api.post("/check-runs", json=check).status_code == 403
    url = bot.post("/check-runs", json=check).json()["url"]
    assert connect(github.actions_token(repo)).patch(url, json={"conclusion": "success"}).status_code == 403
    assert bot.patch(url, json={"conclusion": "success"}).json()["status"] == "completed"


def test_each_post_adds_a_check_run_and_the_latest_is_listed(repo, bot):
    sha = repo.open_pull_request("Mend it").sha
    ids = [bot.post("/check-runs", json={"name": "tests", "head_sha": sha}).json()["id"] for _ in range(2)]

    def listed(**query):
        return [
            each["id"] for each in bot.get(f"/commits/{sha}/check-runs", params=query).json()["check_runs"]
        ]

    assert (listed(), listed(check_name="other")) == (ids[1:], [])


@pytest.mark.parametrize(
    "change",
    [
        {"head_sha": "0" * 40},
        {"status": "completed"},
        {"conclusion": "green"},
        {"output": {"summary": "No title"}},
        {"output": {"title": "Long", "summary": "é" * 32_768}},
    ],
)
def test_a_check_run_past_githubs_limits_is_refused(github, repo, connect, change):
    check = {"name": "tests", "head_sha": repo.add_run().sha, **change}

    assert connect(github.actions_token(repo)).post("/check-runs", json=check).status_code == 422
    assert not repo.check_runs
