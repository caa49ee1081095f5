"""Beyond the scores: where a response fails, and how sure its scores are."""
