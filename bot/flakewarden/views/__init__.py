"""Results of use cases as text and as JSON, for every way in."""
