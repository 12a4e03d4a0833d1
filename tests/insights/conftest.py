import pytest

from tests.web.site import open_site


@pytest.fixture
def new_site(github, database_url):
    with open_site(github, database_url) as site:
        yield site
