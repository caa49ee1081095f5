"""Passes over a whole document's links: its quotations, its characters, and a reader's corrections.

Each pass takes links in order and gives them back changed, so what it holds grows with the cast and not with the text.
"""
