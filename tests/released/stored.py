"""Puts a release's files back where it had them."""

import json
import sqlite3
from contextlib import closing
from datetime import datetime


def entries(listed):
    """Less the address of GitHub, which is new in every test."""
    return [
        [{**entry, "url": entry["url"].partition("/acme/")[2]} for entry in listed[key]]
        for key in ("tests", "jobs")
    ]


def open_database(files, bot, move_to=None):
    with closing(sqlite3.connect(bot.folder / "released.db")) as connection:
        connection.executescript((files / "database.sql").read_text("utf-8"))
    bot.set(FLAKEWARDEN_DATABASE_URL="sqlite:///released.db", GITHUB_TOKEN=None)
    if move_to:
        bot("db", "copy", move_to)
        bot.set(FLAKEWARDEN_DATABASE_URL=move_to)


def open_issues(files, repo):
    for stored in json.loads((files / "issues.json").read_text("utf-8")):
        at = datetime.fromisoformat(stored["created_at"])
        issue = repo.open_issue(
            stored["title"], stored["body"], author=stored["author"], labels=stored["labels"], at=at
        )
        if stored["state"] == "closed":
            issue.close()
