"""From the user's files to datasets and examples."""
