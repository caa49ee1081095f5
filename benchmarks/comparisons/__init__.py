"""MEIC-DT's Tables 2 to 5 on LitBank, at a size that a CPU can afford.

    python -m benchmarks.comparisons litbank/ OUT

The encoder is frozen and run once, and one mention extractor serves every row, so a row trains only a clusterer.
OUT gets tables.md and curves.svg. It also keeps each finished run, so the same command goes on after a stop.
"""
