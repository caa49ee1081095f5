"""Coreference for people to read: as a web page, or coloured on a terminal. It is never read back."""
