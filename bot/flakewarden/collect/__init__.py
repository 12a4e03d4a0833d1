"""Finds runs, and reads their artifacts and uploads into the database."""
