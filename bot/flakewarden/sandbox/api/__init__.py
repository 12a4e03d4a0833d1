"""What all routes of the REST API share: authentication, rate limits, routing, paging and validation."""
