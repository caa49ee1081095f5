"""Scoring a run of paired documents."""

import gc
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple

from corefcli.document import Document
from corefcli.scoring.matching.checks import Findings, check_annotation, check_words
from corefcli.scoring.matching.comparison import Comparison
from corefcli.scoring.metrics.counts import Scores, Tally
from corefcli.scoring.metrics.formulas import tally
from corefcli.scoring.settings import Rules, Settings

OnPair = Callable[[Document, Document, Comparison, Scores], object]  # gets the key and the response first


class DocumentTally(NamedTuple):
    name: str
    tally: Tally


@dataclass(frozen=True)
class Dataset:
    rules: Rules
    documents: list[DocumentTally]

    @property
    def total(self) -> Tally:
        return Tally.total(document.tally for document in self.documents)

    @property
    def scores(self) -> Scores:
        """From the counts of all documents added up, as in both official scorers."""
        return self.total.scores(self.rules.scorer)


def score_documents(pairs: Iterable[tuple[Document, Document]], settings: Settings | None = None) -> Scores:
    """Score (key, response) pairs. The first key's format decides whatever `settings` leaves open."""
    findings = Findings()
    dataset = tally_documents(pairs, settings or Settings(), findings)
    findings.warn()
    return dataset.scores


def tally_documents(
    pairs: Iterable[tuple[Document, Document]],
    settings: Settings,
    findings: Findings,
    *,
    strict: bool = False,
    on_pair: OnPair | None = None,
) -> Dataset:
    """The counts of each pair. With `strict`, a response with other words than the key's is refused."""
    rules = None
    documents = []
    largest = {"key": 0, "response": 0}  # entity of each side
    for key, response in pairs:
        rules = rules or settings.rules_for(key.source.format if key.source else None)
        check_words(key, response, findings, strict=strict)
        with _collector_paused():
            documents.append(DocumentTally(key.key, _tally_pair(key, response, rules, findings, on_pair)))
        for side, own in zip(largest, (key, response), strict=True):
            largest[side] = max(largest[side], *(len(entity.mentions) for entity in own.entities), 0)
    for side, size in largest.items():
        if documents and size < 2:
            what = "only singletons, and so no links" if size else "no mentions"
            findings.add(
                f"the {side} has {what}, which is why scores are low; see {{place}}",
                1,
                key if side == "key" else response,
            )
    return Dataset(rules or settings.rules_for(None), documents)


def _tally_pair(key: Document, response: Document, rules: Rules, findings: Findings, on_pair: OnPair | None) -> Tally:
    pair = Comparison(key, response, rules)
    check_annotation(key, response, pair, rules, findings)
    counts = tally(pair)
    if on_pair:
        on_pair(key, response, pair, counts.scores(rules.scorer))
    return counts


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Scoring makes no cycles, and on a whole book the search for them would take a third of the time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
