"""The way from input to output. `stages.py` reads from top to bottom."""
