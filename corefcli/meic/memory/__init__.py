"""What is remembered of a document: the cache of entities, its policies and the archive."""
