"""Annotation by the offsets of characters in a text, as annotation tools have it."""
