"""Coreference scores that agree with scorer.pl 8.01 and corefud-scorer 1.2."""

from corefcli.scoring.dataset import Dataset, score_documents, tally_documents
from corefcli.scoring.metrics.counts import MetricScore, Scores
from corefcli.scoring.settings import Match, Settings, ZeroMatch

__all__ = ["Dataset", "Match", "MetricScore", "Scores", "Settings", "ZeroMatch", "score_documents", "tally_documents"]
