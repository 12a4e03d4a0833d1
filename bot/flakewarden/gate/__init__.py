"""Applies the disabled list around a test command, for runners that have no plugin."""
