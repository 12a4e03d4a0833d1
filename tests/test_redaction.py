"""Secrets are cut, and nothing else is."""

import pytest

from flakewarden_shared.redaction import cut_from_name, cut_secrets

KEY = "q7Zp" * 10
SECRETS = [
    ("postgres://app:{}@db:5432/shop", "hunter2"),
    ("redis://:{}@cache", "p@ss:w0rd"),
    ("https://app:{}@host/", "ab/cd+efGH12345678="),
    ("https://{}@dev.example/repo", KEY),
    ("bad key {}.", "AKIA" + "Q7ZP" * 4),
    ("aws_secret_access_key = {}", "wJal/" + KEY[:35]),
    ("{{'AWS_SECRET_ACCESS_KEY': '{}'}}", "wJal/" + KEY[:35]),
    ("https://maps.example/?key={}", "AIza" + KEY[:35]),
    ("AccountName=a;AccountKey={};Suffix=b", KEY + "=="),
    ("https://blob.example/a?sv=1&sig={}&x=1", KEY + "%3D"),
    ("Authorization: Bearer {}", "opaque"),
    ("{{'authorization': 'Basic {}'}}", "YTpiYw=="),
    ("sent Bearer {} twice", "abc.def-123"),
    ("BEARER {}", "abc.def-123"),
    ("x-api-key: {}", "abcdefghijklmnopqrst"),
    ("token {} expired", "ghp_" + KEY[:36]),
    ("'one\\n{}'", "ghs_" + KEY[:36]),
    ("x-access-token%3A{}", "github_pat_" + KEY),
    ("jwt {}", "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2ln"),
    ("host=db password={} user=app", "hunter2"),
    ('{{\\"password\\": \\"{}\\"}}', "two words"),
    ("-----BEGIN RSA PRIVATE KEY-----{}\n-----END RSA PRIVATE KEY-----", f"\n{KEY}\n{KEY}"),
]
HARMLESS = [
    "GET http://localhost:8080/users/ana@example.com failed",
    "http://localhost:8080?to=ana@example.com",
    "git@github.com:acme/widgets.git and ssh://git@host/a",
    "Missing Bearer token in the Authorization header",
    "WWW-Authenticate: Bearer realm=api",
    "Unexpected token: '<' at position 0",
    "assert token == 'abc'",
    "login(user, password=None)",
    "token=get_token()",
    "password: must not be empty",
    "test_ghs_label_is_shown_on_the_bottle and test_sk_test_key_is_refused_in_production",
    "KeyError: 'secret_key'",
    "postgres://app:***@db and postgres://app:${PASSWORD}@db",
    "commit 4843bc2f0e1d4c5b6a79887766554433221100ff is not task-0123456789abcdef0123456789abcdef",
]


@pytest.mark.parametrize(("text", "secret"), SECRETS)
def test_a_secret_is_cut_once_and_its_surroundings_stay(text, secret):
    cut = cut_secrets(text.format(secret))
    assert cut == text.format("[secret]")
    assert cut_secrets(cut) == cut
    name = cut_from_name(text.format(secret))
    assert secret not in name
    assert cut_from_name(name) == name


@pytest.mark.parametrize("text", HARMLESS)
def test_a_harmless_message_stays_as_it_is(text):
    assert cut_secrets(text) == text


def test_names_that_differ_only_in_a_secret_stay_apart():
    assert cut_from_name("test_url[db://a:one@b]") != cut_from_name("test_url[db://a:two@b]")
