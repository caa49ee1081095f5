"""The probability that a replacement names the right thing. `benchmarks/replacements.py` learns the weights."""

import json
from collections.abc import Mapping
from functools import cache
from math import exp
from pathlib import Path

WEIGHTS = Path(__file__).with_name("weights.json")
DOUBT = "own doubt"  # the feature that is 1 less the probability of the pronoun's own link
SURE = 0.85  # from which on a replacement is made by default


@cache
def _weights() -> Mapping[str, float]:
    return json.loads(WEIGHTS.read_text("utf-8"))


def probability(features: Mapping[str, float]) -> float:
    """That the pronoun's own link is right, times that the phrase then is."""
    return (1 - features[DOUBT]) / (1 + exp(-sum(_weights().get(name, 0) * value for name, value in features.items())))
