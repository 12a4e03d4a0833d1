"""A self-hosted bot that keeps CI green without losing tests."""
