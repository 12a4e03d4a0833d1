import pytest

from flakewarden.errors import ConfigError
from flakewarden.model.policy_file import parse_policy

TEXT = '# Zoë\'s\n[disable]\nmin_flakes = 4\nnever = ["*sécurité*"]\n'


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\r\n", "\r"])
def test_a_policy_is_the_same_however_it_was_saved(encoding, newline):
    assert parse_policy(TEXT.replace("\n", newline).encode(encoding), "p") == parse_policy(TEXT.encode(), "p")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("disable.min_flake = 2", "unknown key disable.min_flake. Did you mean min_flakes?"),
        ("min_flakes = 2", "Did you mean disable.min_flakes?"),
        ("[recovery]", "Did you mean recover?"),
        ("publish.zzz = 1", "The keys there are branch"),
        ('[[platforms]]\nname = "a"\nalias = []', "unknown key platforms.alias. Did you mean aliases?"),
        ('[[platforms]]\nmatch = "a"', "platforms.name is missing"),
        ('[[platforms]]\nname = "a b"', "use only letters"),
        ('[[platforms]]\nname = "a"\nmatch = "("', "valid regular expression"),
        ('[[platforms]]\nname = "a"\nmatch = "(?#why)(?s)a"', "flags not at the start"),
        ('[[platforms]]\nname = "a"\nmatch = "a)|(b"', "unbalanced parenthesis"),
        ('jobs.rerun_disabled = "(?a)(?u)a"', "jobs.rerun_disabled cannot be"),
        ('jobs.shard = "a{99999999999999999999}"', "smaller counts"),
        pytest.param(f'tests.name_suffix = "{"(" * 2000}{")" * 2000}"', "fewer brackets", id="deep regex"),
        pytest.param(f"jobs.trunk = {'[' * 2000}", "is not valid TOML", id="deep list"),
        pytest.param(f"disable.min_flakes = {'9' * 5000}", "is not valid TOML", id="long number"),
        ('[platforms]\nname = "a"', "write [[platforms]]"),
        ("disable.window = 14", 'such as "14d"'),
        ("disable.min_flakes = 0", "greater than or equal to 1"),
        ('disable.action = "ignore"', "'auto', 'skip' or 'mute'"),
        ('jobs.trunk = "main"', "write a list"),
        ('repositories = ["widgets"]', "Write owner/name"),
        ("disable.window = 14d", "is not valid TOML"),
    ],
)
def test_a_wrong_policy_names_the_key_and_the_cure(text, message):
    with pytest.raises(ConfigError, match=r"^flakewarden\.toml") as error:
        parse_policy(text.encode(), "flakewarden.toml")
    assert message in str(error.value)
