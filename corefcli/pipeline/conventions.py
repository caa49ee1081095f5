"""Which of a model's datasets an input belongs to, and so which conventions its prediction follows."""

import logging
import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

from corefcli.config import ENGLISH, Conventions, ModelConfig, SystemConfig
from corefcli.document import Sentence
from corefcli.errors import CorefError
from corefcli.language.english import is_foreign
from corefcli.pipeline.cues import most_alike, opening_of

logger = logging.getLogger(__name__)

UNKNOWN_LANGUAGE = "und"

# From a file's name and a document's sentences. Plain text is split into words before there are any.
ConventionsOf = Callable[[str, Iterable[Sentence] | None], Conventions]


def dataset_name(file: str | Path) -> str | None:
    """CorefUD's files begin with a language and a corpus, as in es_ancora-corefud-dev.conllu."""
    found = re.match(r"([a-z]{2,3}_[a-z0-9]+)-", Path(file).name)
    return found and found[1]


def default_conventions(file: str, sentences: Iterable[Sentence] | None) -> Conventions:
    return Conventions()


def conventions_for(
    config: SystemConfig, dataset: str | None = None, zeros: bool = True, singletons: bool | None = None
) -> ConventionsOf:
    """Those of `dataset`, or else of the dataset in the file's name, or else of the one most like the opening.

    A model that cannot tell its datasets apart follows what they have in common. `zeros` and `singletons` override.
    """
    known = {each.name: each for each in config.datasets}
    if dataset is not None and dataset not in known:
        choices = f"choose from {', '.join(known)}" if known else "leave out --dataset"
        raise CorefError(f"the model was not trained on a dataset named {dataset!r}; {choices}")
    languages = {each.language for each in config.datasets} or {ENGLISH}
    common = Conventions(
        language=min(languages) if len(languages) == 1 else UNKNOWN_LANGUAGE,
        singletons=config.singletons,
        zeros=any(each.zeros for each in config.datasets),
        abbreviations=tuple(word for each in config.datasets for word in each.abbreviations),
    )
    tells_apart = isinstance(config, ModelConfig) and config.dataset_vectors

    doubted: set[str] = set()

    def of(file: str, sentences: Iterable[Sentence] | None) -> Conventions:
        opening = None if sentences is None else opening_of(sentences)
        if opening and languages == {ENGLISH} and file not in doubted and is_foreign(opening):
            doubted.add(file)
            logger.warning(  # it may be one record of thousands
                "%sthe text that begins %r does not seem to be English, the model's only language",
                file and f"{file}: ",
                " ".join(opening[:8])[:60],
            )
        name = dataset or dataset_name(file) or ""
        found = known.get(name) or (known.get(name.partition("_")[2]) if tells_apart else None)  # en_gum is gum
        if found is None:
            found = most_alike(config.datasets, opening) if tells_apart and opening is not None else common
        return replace(
            found, zeros=found.zeros and zeros, singletons=found.singletons if singletons is None else singletons
        )

    return of
