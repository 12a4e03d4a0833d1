import shutil

import pytest
from playwright.sync_api import sync_playwright

from flakewarden.sandbox import Sandbox
from tests.needs import need
from tests.web.site import TOKEN, add_crowd, add_odd, add_widgets, open_site


@pytest.fixture(scope="session")
def site(tmp_path_factory, migrated_sqlite):
    """Shared, so no test may change it."""
    folder = tmp_path_factory.mktemp("dashboard")
    with pytest.MonkeyPatch.context() as patch, Sandbox() as github:
        patch.setenv("no_proxy", "127.0.0.1")
        with open_site(github, f"sqlite:///{shutil.copy(migrated_sqlite, folder)}") as site:
            add_widgets(site)
            add_crowd(site, folder)
            add_odd(site, folder)
            site.sync(github.add_repository("acme/empty"))
            yield site


@pytest.fixture
def new_site(github, database_url):
    with open_site(github, database_url) as site:
        yield site


# Playwright keeps an event loop running in this thread, which must not outlast the tests that use it.
@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("google-chrome")
    need(program, "The dashboard's tests need chromium or google-chrome on PATH.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=program,
            args=["--no-proxy-server", "--disable-gpu", "--disable-software-rasterizer"],
        )


@pytest.fixture(scope="module")
def _tab(browser):
    return browser.new_page()


@pytest.fixture
def visitor(_tab):
    """A browser's tab, not signed in."""
    _tab.context.clear_cookies()
    _tab.set_viewport_size({"width": 1280, "height": 800})
    _tab.emulate_media(color_scheme="light")
    return _tab


@pytest.fixture
def page(visitor, site):
    """A browser's tab, signed in."""
    visitor.request.post(f"{site.url}/login", form={"token": TOKEN}, max_redirects=0)
    return visitor
