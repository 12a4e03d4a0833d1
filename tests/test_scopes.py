import pytest

from flakewarden_shared.matching import covers_scope
from flakewarden_shared.scopes import scope_of


@pytest.mark.parametrize(
    ("listed", "scope", "covered"),
    [
        ("api", "api", True),
        ("api", "worker", False),
        (".", "api", False),
        ("api", ".", False),
        ("", "api", True),
        ("api", "", True),
    ],
)
def test_an_entry_covers_its_own_scope_or_all(listed, scope, covered):
    assert covers_scope(listed, scope) is covered


def test_a_scope_is_a_folders_place_in_its_clone_wherever_that_is_checked_out(tmp_path):
    clone = tmp_path / "checkout"
    (clone / ".git").mkdir(parents=True)
    (clone / "vendor/lib").mkdir(parents=True)
    (clone / "vendor/lib/.git").write_text("gitdir: ../../.git/modules/lib")
    for environ in ({}, {"GITHUB_WORKSPACE": str(tmp_path)}):
        assert scope_of(clone, environ) == "."
        assert scope_of(clone / "services/api", environ) == "services/api"
        assert scope_of(clone / "vendor/lib", environ) == "vendor/lib"


def test_without_git_the_workspace_is_the_repository(tmp_path):
    assert scope_of(tmp_path / "api", {"GITHUB_WORKSPACE": str(tmp_path)}) == "api"
    assert scope_of(tmp_path / "api", {}) == ""
