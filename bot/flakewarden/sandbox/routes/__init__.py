"""The REST API, one module for each area."""

from . import accounts, apps, artifacts, checks, comments, contents, git, issues, labels, pulls, runs

ROUTES = [
    route
    for area in (accounts, apps, artifacts, checks, comments, contents, git, issues, labels, pulls, runs)
    for route in area.routes
]
