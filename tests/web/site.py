"""A dashboard on a port, and the repositories that the tests look at."""

from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import timedelta

import httpx
from pydantic import SecretStr

from flakewarden.collect.ingest import Upload, ingest
from flakewarden.context import Warden
from flakewarden.issues import links
from flakewarden.model.identity import TestId
from flakewarden.model.policy_file import parse_policy
from flakewarden.reports import Source
from flakewarden.sandbox import Sandbox, SandboxJob
from flakewarden.service.daemon import Service
from flakewarden.settings import Settings
from flakewarden.sync import sync
from flakewarden.web.app import create_app
from flakewarden.web.server import serving
from tests.ci import FAIL, LINUX, PASS, RERUN_LINUX, RETRIED, SKIP, SUITE, WINDOWS, job, junit, push, rerun
from tests.service.running import NO_TLS

TOKEN = "open-sesame"
GITHUB_TOKEN = "ghp_" + "a1" * 18
ODD_NAME = '<img src=x onerror="alert(1)"> &amp; {{ 7*7 }} 50% #1?a=b/..'
ODD_FAILURE = f"</pre><script>alert(1)</script> leaked {GITHUB_TOKEN}"


@dataclass
class Site:
    url: str | None
    github: Sandbox
    warden: Warden

    def repository(self, name="acme/widgets"):
        return links.repository_page(self.url, name)

    def test(self, name, *, repository="acme/widgets", suite=SUITE):
        return links.test_page(self.url, repository, TestId(suite, name))

    def get(self, url, **options):
        headers = {"Authorization": f"Bearer {TOKEN}", "Accept": "text/html"}
        return httpx.get(url, headers=headers, verify=NO_TLS, trust_env=False, timeout=60, **options)

    def sync(self, repo):
        synced = sync(self.warden, repo.full_name)
        assert not synced.errors
        return synced

    def upload(self, repository, folder, report, **about):
        (folder / "junit.xml").write_text(report, encoding="utf-8")
        ours = self.warden.stored(repository, create=True)
        ingest(ours, [Source(folder / "junit.xml", "junit.xml")], Upload(**about))


def open_warden(github, database_url, *, token=TOKEN, **settings):
    settings = Settings.model_construct(
        database_url=SecretStr(database_url),
        token=SecretStr(github.token),
        api_url=github.url,
        api_token=token and SecretStr(token),
        **settings,
    )
    return closing(Warden(settings, parse_policy(b"github.write_interval = 0", "policy"), clock=github.now))


@contextmanager
def open_site(github, database_url, **settings):
    with open_warden(github, database_url, **settings) as warden:
        app = create_app(Service(warden), loopback=True)
        with serving(app, "127.0.0.1", 0) as url:
            yield Site(url, github, warden)


def add_widgets(site):
    """test_slice is skipped and recovering, test_cache is a suspect, and test_math is broken."""
    github, repo = site.github, site.github.add_repository("acme/widgets")
    repo.put_file(".github/flakewarden.toml", 'disable.action = "skip"')
    repo.put_file("CODEOWNERS", "/tests/ @acme/views\n")
    repo.put_file("tests/test_views.py", "")
    push(github, repo, job(RERUN_LINUX), event="schedule")
    for port in (4001, 4002):
        flaky = job(test_slice=RETRIED, message=f"OSError: port {port} is taken")
        push(github, repo, flaky, job(WINDOWS, test_slice=PASS))
    red = push(github, repo, job(test_slice=FAIL, message="KeyError: 'row'"), job(WINDOWS, test_slice=PASS))
    rerun(github, red, job(test_slice=PASS))
    site.sync(repo)

    github.advance(timedelta(days=2))
    push(github, repo, job(RERUN_LINUX, test_slice=PASS * 87), event="schedule")
    for cache in (RETRIED, PASS, PASS):
        tests = {"test_slice": SKIP, "test_math": FAIL, "test_cache": cache, "test_zip[gz]": PASS}
        push(github, repo, job(LINUX, tests), SandboxJob(WINDOWS, "failure"))
    push(github, repo, job(WINDOWS, test_slice=PASS), branch="feature")
    push(github, repo, job(WINDOWS, test_slice=FAIL, message="from a stranger"), fork=True)
    repo.open_issue("UNSTABLE CI / docs")
    repo.open_issue(f"DISABLED test_sound ({SUITE})", author="stranger")
    repo.open_issue(f"DISABLED test_typo ({SUITE})", "Platforms: linx")
    site.sync(repo)


def add_crowd(site, folder):
    """More suspects and commits than fit on a page."""
    repo = site.github.add_repository("acme/crowd")
    sound = {f"test_sound_{number}": PASS for number in range(200)}
    push(site.github, repo, job(LINUX, sound | {f"test_{number:02}": RETRIED for number in range(45)}))
    site.sync(repo)
    for number in range(31):
        site.upload("acme/crowd", folder, junit({"test_sound": PASS}), job=LINUX, sha=f"{number:07}")


def add_odd(site, folder):
    """Markup wherever a user's text can go."""
    report = junit({ODD_NAME: RETRIED, "x" * 3000: RETRIED}, suite=ODD_NAME, message=ODD_FAILURE)
    site.upload("acme/odd", folder, report, job=ODD_NAME, sha="<i>abc", url="javascript:alert(1)")
