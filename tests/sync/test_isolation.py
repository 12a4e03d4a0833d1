"""What goes wrong in one repository does not stop the sync of the next."""

import pytest

from flakewarden import sync
from tests.ci import flake

BOTH = ("--repo", "acme/widgets", "--repo", "acme/gadgets")


@pytest.fixture
def later(github, repo):
    gadgets = github.add_repository("acme/gadgets")
    flake(github, gadgets)
    return gadgets


def set_match(repo, match):
    repo.put_file(".github/flakewarden.toml", f"[[platforms]]\nname = 'rocm'\nmatch = '{match}'")


def test_a_platform_may_be_matched_by_a_verbose_expression(bot, github, repo, later):
    set_match(repo, "(?x) rocm | mi300")
    flake(github, repo, "test (mi300)")
    bot("sync", *BOTH)
    assert bot.disabled()["test_slice"][1] == ["rocm"]
    assert len(later.issues) == 1


@pytest.mark.parametrize("match", ["(?#the card)(?s)mi300", "mi3{99999999999999999999}"])
def test_an_expression_that_is_refused_stops_only_its_own_repository(bot, github, repo, later, match):
    set_match(repo, match)
    flake(github, repo)
    ran = bot("sync", *BOTH, status=2)
    assert "in acme/widgets: platforms.match cannot be" in ran.err
    assert (len(repo.issues), len(later.issues)) == (0, 1)


@pytest.mark.parametrize(
    ("error", "message"),
    [(KeyError("surprise"), "a bug in flakewarden"), (OSError(28, "No space left"), "No space left")],
)
def test_an_unexpected_error_stops_only_its_own_repository(bot, later, monkeypatch, error, message):
    gather = sync.gather

    def fail_for_widgets(repo, *arguments):
        if repo.name == "acme/widgets":
            raise error
        return gather(repo, *arguments)

    monkeypatch.setattr(sync, "gather", fail_for_widgets)
    assert message in bot("sync", *BOTH, status=1).err
    assert len(later.issues) == 1
