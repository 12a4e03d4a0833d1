"""Finds what makes a test fail, by experiment. Start at `search.py`."""
