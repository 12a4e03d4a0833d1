"""The only code that knows GitHub's API."""

from datetime import timedelta

OVERLAP = timedelta(minutes=10)  # of one listing with the last: they lag, and clocks differ
