"""Checks a set-up, and says what will not work and how to mend it. It sends GitHub no write."""
