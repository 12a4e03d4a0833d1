"""Reaches Jest, Vitest and Playwright through any script, by a file that Node loads into every process."""
