"""The way from input to output, which `files.py` shows from top to bottom."""
