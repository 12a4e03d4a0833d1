import json
import logging

import pytest

from flakewarden.service.logs import LogFormat
from flakewarden.settings import Settings


def line(message, form="text", **fields):
    record = logging.makeLogRecord({"msg": message, "levelname": "ERROR", **fields})
    return LogFormat(Settings(api_token="open-sesame", log_format=form)).format(record)


@pytest.mark.parametrize("form", ["text", "json"])
@pytest.mark.parametrize(
    "text",
    [
        "open-sesame",
        "Bearer ghs_sesame123",
        "eyJhbGci.sesame.c2ln",
        "https://store.example/blob?se=2026&sig=sesame%3D&sp=r",
        "https://store.example/blob?X-Amz-Signature=sesame",
        "postgresql://warden:sesame@db/flakewarden",
    ],
)
def test_no_secret_reaches_the_log_even_in_a_traceback(text, form):
    logged = line(f"Failed: {text}", form, exc_info=(ValueError, ValueError(text), None))
    assert "sesame" not in logged
    assert logged.count("***") == 2


@pytest.mark.parametrize("password", ["open@sesame", "open@sesame/x"])
def test_no_part_of_a_password_with_an_at_sign_is_shown(bot, password):
    bot.set(FLAKEWARDEN_DATABASE_URL=f"postgresql://warden:{password}@127.0.0.1:9/flakewarden")
    message = bot("db", "upgrade", status=2).err
    assert "%40" in message
    assert "sesame" not in message


def test_a_tests_name_cannot_forge_a_line_or_steer_a_terminal():
    message = "Opened #1: test_a\n2026-01-05T09:00:00Z error \x1b[2J"
    assert line(message).isprintable()
    assert json.loads(line(message, "json", repository="acme/widgets"))["repository"] == "acme/widgets"
