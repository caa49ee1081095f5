"""The `score` command."""

import logging
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import typer

from corefcli import __version__
from corefcli.cli.file_options import Encoding, FromAnnotatedFormat
from corefcli.cli.help import option
from corefcli.cli.score_report import Report, print_json, print_tables
from corefcli.document import Document, Format
from corefcli.errors import CorefError
from corefcli.files.lines import STANDARD_STREAM
from corefcli.files.output import open_output
from corefcli.formats.folders import files_in, is_folder
from corefcli.formats.reading import read_documents, read_responses
from corefcli.formats.replacing import Guard
from corefcli.formats.suffixes import format_for_output
from corefcli.scoring import Dataset, Match, Scores, Settings, ZeroMatch, tally_documents
from corefcli.scoring.analysis.breakdown import Breakdown
from corefcli.scoring.analysis.page import ComparisonPage
from corefcli.scoring.dataset import OnPair
from corefcli.scoring.matching.checks import Findings
from corefcli.scoring.matching.comparison import Comparison
from corefcli.scoring.matching.pairing import pair_documents, pair_files

_FEW_DOCUMENTS = 10
_RULES = "Rules (by default those of the official scorer for the key's format)"
_STATISTICS = "Statistics"
_PRED_HELP = "The response, in any of the formats, or a language model's tagged text."
_MISSING_HELP = "Score a document that PRED lacks as empty, and skip one that GOLD lacks."
_MATCH_HELP = "When two mentions are the same. Default: head for CorefUD, otherwise exact."
_ALONE_HELP = "Score entities of one mention. Default: no for CorefUD, otherwise yes."
_ZERO_HELP = "Pair zeros by their dependencies or by their position."
_COMPARE_HELP = "Test whether PRED differs significantly from this second response."


def score(
    gold: Annotated[
        Path, typer.Argument(metavar="GOLD", readable=False, help="The key: a file, a folder, or - for standard input.")
    ],
    pred: Annotated[
        Path,
        typer.Argument(metavar="PRED", readable=False, help=_PRED_HELP),
    ],
    as_json: Annotated[bool, option("--json", "Print JSON, in unrounded percent.")] = False,
    per_document: Annotated[bool, option("--per-document", "Add the scores of each document.")] = False,
    breakdown: Annotated[bool, option("--breakdown", "Add scores by kind of mention and by distance.")] = False,
    html: Annotated[Path | None, option("--html", "Also write a page of PRED's mistakes.", metavar="FILE")] = None,
    allow_missing: Annotated[bool, option("--allow-missing", _MISSING_HELP)] = False,
    strict: Annotated[bool, option("--strict", "Refuse, instead of warning, if the words differ.")] = False,
    from_format: FromAnnotatedFormat = None,
    encoding: Encoding = "utf-8",
    match: Annotated[Match | None, option("--match", _MATCH_HELP, _RULES)] = None,
    singletons: Annotated[bool | None, option("--singletons/--no-singletons", _ALONE_HELP, _RULES, None, False)] = None,
    zero_match: Annotated[ZeroMatch, option("--zero-match", _ZERO_HELP, _RULES)] = ZeroMatch.DEPENDENT,
    bootstrap: Annotated[bool, option("--bootstrap", "Add a 95% confidence interval to each F1.", _STATISTICS)] = False,
    compare: Annotated[Path | None, option("--compare", _COMPARE_HELP, _STATISTICS, "OTHER")] = None,
    samples: Annotated[int, option("--samples", "Samples for --bootstrap and --compare.", _STATISTICS)] = 1000,
    seed: Annotated[int, option("--seed", "Their random seed.", _STATISTICS)] = 0,
) -> None:
    """Score a response against a key, as the official scorers do.

    Two folders give a row for each file and the macro average.

    \b
    Examples:
      corefcli score gold.conll pred.conll --bootstrap
      corefcli score gold.conll pred.conll --html mistakes.html
    """
    if [gold, pred, compare].count(STANDARD_STREAM) > 1:
        raise CorefError("standard input can be read only once; give - for one file at most")
    if not 1 <= samples <= 100_000:
        raise CorefError(f"--samples is {samples}; give a number from 1 to 100000")
    if seed < 0:
        raise CorefError(f"--seed is {seed}; give 0 or more")

    responses = [pred] if compare is None else [pred, compare]
    by_dataset = all(map(is_folder, [gold, *responses]))
    parts = Breakdown() if breakdown else None
    with _page(html, [gold, *responses]) as page:

        def on_pair(key: Document, response: Document, pair: Comparison, scores: Scores) -> None:
            if page:
                page(key, response, pair, scores)
            if parts:
                parts.add(key, response, pair)

        settings = Settings(match, singletons, zero_match)
        run = _Run(
            settings, from_format, encoding, allow_missing, strict, Findings(), on_pair if page or parts else None
        )
        datasets, *others = run.folders(gold, responses) if by_dataset else run.whole(gold, responses)
    run.findings.warn()

    rules = " ".join(dict.fromkeys(str(dataset.rules) for dataset in datasets.values()))
    report = Report(
        datasets, f"corefcli:{__version__}|{rules}" + "|average:macro" * by_dataset, by_dataset, per_document
    )
    report.breakdown = parts.tables() if parts else {}
    if bootstrap or others:
        _add_statistics(report, bootstrap, others[0] if others else None, samples, seed)
    (print_json if as_json else print_tables)(report)


@contextmanager
def _page(path: Path | None, inputs: list[Path]) -> Iterator[OnPair | None]:
    if path is None:
        yield None
        return
    if format_for_output(path) != Format.HTML or os.path.realpath(path) in map(os.path.realpath, inputs):
        raise CorefError(f"--html {path}: give the page a name of its own that ends in .html")
    Guard(path, Format.HTML, "remove it")
    with open_output(path) as write:
        yield ComparisonPage(write, f"{inputs[1].name} against {inputs[0].name}").add


@dataclass
class _Run:
    """Reads and counts. Each method gives, for each response, its datasets by name."""

    settings: Settings
    format: str | None
    encoding: str
    allow_missing: bool
    strict: bool
    findings: Findings
    on_pair: OnPair | None  # for the first response

    def whole(self, key: Path, responses: list[Path]) -> list[dict[str, Dataset]]:
        return [{str(key): dataset} for dataset in self._tally(key, [*responses])]

    def folders(self, key: Path, responses: list[Path]) -> list[dict[str, Dataset]]:
        key_files = files_in(key)
        paired = [
            pair_files(key, key_files, folder, files_in(folder), allow_missing=self.allow_missing)
            for folder in responses
        ]
        rows = {name: self._tally(file, [pairs[name][1] for pairs in paired]) for name, (file, _) in paired[0].items()}
        return [{name: row[index] for name, row in rows.items()} for index in range(len(responses))]

    def _tally(self, key: Path, responses: list[Path | None]) -> list[Dataset]:
        # A pipe cannot be read again for a second response.
        keys = list(self._read(key)) if len(responses) > 1 else self._read(key)
        pairings = (self._paired(keys, response) for response in responses)
        return [
            tally_documents(
                pairs, self.settings, self.findings, strict=self.strict, on_pair=None if index else self.on_pair
            )
            for index, pairs in enumerate(pairings)
        ]

    def _read(self, key: Path) -> Iterator[Document]:
        return read_documents(key, format=None if self.format == Format.TAGGED else self.format, encoding=self.encoding)

    def _paired(self, keys: Iterable[Document], path: Path | None) -> Iterator[tuple[Document, Document]]:
        keys, own = read_responses(path, keys, format=self.format, encoding=self.encoding) if path else (keys, iter(()))
        return pair_documents(keys, own, self.findings, allow_missing=self.allow_missing)


def _add_statistics(report: Report, bootstrap: bool, other: dict[str, Dataset] | None, samples: int, seed: int) -> None:
    from corefcli.scoring.analysis.resampling import confidence_intervals, p_values  # loads numpy

    datasets = list(report.datasets.values())
    if (documents := sum(len(dataset.documents) for dataset in datasets)) < _FEW_DOCUMENTS:
        logging.getLogger(__name__).warning(
            "intervals and p-values come from resampling documents, and say little with only %d", documents
        )
    report.signature += f"|samples:{samples}|seed:{seed}"
    if bootstrap:
        report.intervals = confidence_intervals(datasets, samples=samples, seed=seed)
    if other:
        report.other = Scores.macro_average([dataset.scores for dataset in other.values()])
        report.p_values = p_values(datasets, list(other.values()), samples=samples, seed=seed)
