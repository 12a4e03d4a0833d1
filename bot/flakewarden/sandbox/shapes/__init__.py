"""Records as GitHub's JSON, with every field that its schema requires and none that it lacks."""
