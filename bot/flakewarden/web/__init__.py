"""The HTTP server: webhooks, the API, metrics and the dashboard."""
