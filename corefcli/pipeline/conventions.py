"""Which of a model's datasets an input belongs to, and so which conventions its prediction follows."""

import re
from collections.abc import Iterable
from pathlib import Path

from corefcli.config import Conventions, ModelConfig, SystemConfig
from corefcli.document import Sentence
from corefcli.errors import CorefError
from corefcli.pipeline.cues import most_alike, opening_of

UNKNOWN_LANGUAGE = "und"


def dataset_name(file: str | Path) -> str | None:
    """CorefUD's files begin with a language and a corpus, as in es_ancora-corefud-dev.conllu."""
    found = re.match(r"([a-z]{2,3}_[a-z0-9]+)-", Path(file).name)
    return found and found[1]


def check_dataset(config: SystemConfig, dataset: str | None) -> None:
    known = [each.name for each in config.datasets if each.name]
    if dataset is not None and dataset not in known:
        choices = f"choose from {', '.join(known)}" if known else "leave out --dataset"
        raise CorefError(f"the model was not trained on a dataset named {dataset!r}; {choices}")


def choose_conventions(
    config: SystemConfig, dataset: str | None, file: str, sentences: Iterable[Sentence] | None
) -> Conventions:
    """Those of `dataset`, or else of the dataset in the file's name, or else of the one most like the opening.

    Plain text is split before it has `sentences`. Then, and for CorefGen, it is what all the datasets have in common.
    """
    known, name = {each.name: each for each in config.datasets}, dataset or dataset_name(file) or "?"
    if found := known.get(name) or known.get(name.partition("_")[2] or name):  # en_gum is gum
        return found
    if len(known) > 1 and isinstance(config, ModelConfig) and sentences is not None:
        return most_alike(config.datasets, opening_of(sentences))
    languages = {each.language for each in config.datasets}
    return Conventions(
        language=min(languages) if len(languages) == 1 else UNKNOWN_LANGUAGE,
        singletons=all(each.singletons for each in config.datasets),
        zeros=any(each.zeros for each in config.datasets),
        abbreviations=tuple(word for each in config.datasets for word in each.abbreviations),
    )
