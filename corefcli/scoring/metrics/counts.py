"""Counts that add up over documents, and the scores that follow from them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

from corefcli.scoring.settings import Scorer

CONLL_METRICS = ("muc", "bcub", "ceafe")


@dataclass(frozen=True, slots=True)
class MetricScore:
    """Recall, precision and F1, in percent."""

    # scorer.pl cuts its digits from the fractions, and they cannot be had back from percentages to the last bit.
    fractions: tuple[float, float, float] = (0.0, 0.0, 0.0)

    @property
    def recall(self) -> float:
        return 100 * self.fractions[0]

    @property
    def precision(self) -> float:
        return 100 * self.fractions[1]

    @property
    def f1(self) -> float:
        return 100 * self.fractions[2]

    @classmethod
    def mean(cls, scores: Sequence["MetricScore"]) -> "MetricScore":
        """Each of the three averaged by itself, so F1 is not the harmonic mean of the other two."""
        if not scores:
            return cls()
        recall, precision, f1 = map(fmean, zip(*(score.fractions for score in scores), strict=True))
        return cls((recall, precision, f1))


@dataclass(frozen=True)
class Scores:
    metrics: Mapping[str, MetricScore]

    @property
    def conll_mean(self) -> MetricScore:
        return MetricScore.mean([self.metrics[name] for name in CONLL_METRICS])

    @property
    def conll(self) -> float:
        """The mean F1 of MUC, B³ and CEAF-φ4, in percent."""
        return self.conll_mean.f1

    def by_name(self) -> dict[str, MetricScore]:
        """The CoNLL mean, then every metric."""
        return {"conll": self.conll_mean, **self.metrics}

    @classmethod
    def macro_average(cls, datasets: Sequence["Scores"]) -> "Scores":
        return cls(
            {name: MetricScore.mean([scores.metrics[name] for scores in datasets]) for name in datasets[0].metrics}
        )


class Counts(NamedTuple):
    recall_hits: float = 0
    key_total: float = 0
    precision_hits: float = 0
    response_total: float = 0

    def score(self) -> MetricScore:
        recall = self.recall_hits / self.key_total if self.key_total else 0.0
        precision = self.precision_hits / self.response_total if self.response_total else 0.0
        f1 = 2 * precision * recall / (precision + recall) if precision + recall else 0.0
        return MetricScore((recall, precision, f1))


class Tally(NamedTuple):
    """The counts of every metric, for one document or for the sum of several."""

    muc: Counts = Counts()
    bcub: Counts = Counts()
    ceafe: Counts = Counts()
    ceafm: Counts = Counts()
    links: Counts = Counts()  # BLANC's two classes
    non_links: Counts = Counts()
    lea: Counts = Counts()
    mor: Counts = Counts()
    zero: Counts = Counts()
    mentions: Counts = Counts()

    @classmethod
    def total(cls, tallies: Iterable["Tally"]) -> "Tally":
        return cls(*(Counts(*map(sum, zip(*metric, strict=True))) for metric in zip(*tallies, strict=True)))

    def scores(self, scorer: Scorer) -> Scores:
        # scorer.pl leaves out a class of links that the key lacks; corefud-scorer only one that both sides lack.
        blanc_classes = [
            counts.score()
            for counts in (self.links, self.non_links)
            if counts.key_total or (counts.response_total and scorer is Scorer.COREFUD)
        ]
        return Scores(
            {
                "muc": self.muc.score(),
                "bcub": self.bcub.score(),
                "ceafe": self.ceafe.score(),
                "ceafm": self.ceafm.score(),
                "blanc": MetricScore.mean(blanc_classes),
                "lea": self.lea.score(),
                "mor": self.mor.score(),
                "zero": self.zero.score(),
                "mentions": self.mentions.score(),
            }
        )
