import pytest

from tests.plugin.project import Project


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


@pytest.fixture(scope="module")
def shared_project(tmp_path_factory):
    """For one run that several tests look at: starting pytest is most of what these tests cost."""
    return Project(tmp_path_factory.mktemp("project"))
