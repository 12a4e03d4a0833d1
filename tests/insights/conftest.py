import pytest

from tests.web.site import Site, open_warden


@pytest.fixture
def new_site(github, database_url):
    """With no server."""
    with open_warden(github, database_url) as warden:
        yield Site(None, github, warden)
