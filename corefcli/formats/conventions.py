"""Which of a model's datasets an input belongs to, and so which conventions its prediction follows."""

import re
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from corefcli.config import ENGLISH, Conventions, SystemConfig
from corefcli.errors import CorefError

UNKNOWN_LANGUAGE = "und"

ConventionsOf = Callable[[str], Conventions]  # by the input's file name


def dataset_name(file: str | Path) -> str | None:
    """CorefUD's files begin with a language and a corpus, as in es_ancora-corefud-dev.conllu."""
    found = re.match(r"([a-z]{2,3}_[a-z0-9]+)-", Path(file).name)
    return found and found[1]


def default_conventions(file: str) -> Conventions:
    return Conventions()


def conventions_for(config: SystemConfig, dataset: str | None = None, zeros: bool = True) -> ConventionsOf:
    """Those of `dataset`, or else of the dataset in the file's name, or else what all of the model's have in common."""
    known = {each.name: each for each in config.datasets}
    if dataset is not None and dataset not in known:
        choices = f"choose from {', '.join(known)}" if known else "leave out --dataset"
        raise CorefError(f"the model was not trained on a dataset named {dataset!r}; {choices}")
    languages = {each.language for each in config.datasets} or {ENGLISH}
    general = Conventions(
        language=min(languages) if len(languages) == 1 else UNKNOWN_LANGUAGE,
        singletons=config.singletons,
        zeros=any(each.zeros for each in config.datasets),
        abbreviations=tuple(word for each in config.datasets for word in each.abbreviations),
    )

    def of(file: str) -> Conventions:
        found = known.get(dataset or dataset_name(file) or "", general)
        return found if zeros else replace(found, zeros=False)

    return of
