"""Which file, document and mention of a response stands for which of the key."""
