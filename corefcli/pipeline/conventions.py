"""Which of a model's datasets an input belongs to, and so which conventions its prediction follows."""

import re
from collections.abc import Iterable
from pathlib import Path

from corefcli.config import Conventions, Genre, ModelConfig, SystemConfig
from corefcli.document import Sentence
from corefcli.language import ENGLISH, Language, language_of
from corefcli.language.genre import is_fiction
from corefcli.language.identification import UNKNOWN
from corefcli.pipeline.cues import most_alike, opening_of


def dataset_name(file: str | Path) -> str | None:
    """CorefUD's files begin with a language and a corpus, as in es_ancora-corefud-dev.conllu."""
    found = re.match(r"([a-z]{2,3}_[a-z0-9]+)-", Path(file).name)
    return found and found[1]


def find_dataset(config: SystemConfig, name: str | None) -> Conventions | None:
    known = {each.name: each for each in config.datasets}
    return known.get(name) or known.get(name.removeprefix(f"{ENGLISH.code}_")) if name else None  # en_gum is gum


def choose_conventions(config: SystemConfig, language: Language, sentences: Iterable[Sentence]) -> Conventions:
    """For a text that names no dataset: by its kind where the model knows kinds, or else by its common words.

    CorefGen follows what all the datasets have in common.
    """
    datasets = config.datasets
    if len(datasets) == 1:
        return datasets[0]
    if not isinstance(config, ModelConfig):
        code = datasets[0].language if len({each.language for each in datasets}) == 1 else UNKNOWN
        return Conventions("", code, all(each.singletons for each in datasets), any(each.zeros for each in datasets))
    opening = opening_of(sentences)
    if not any(each.genre for each in datasets):
        return most_alike(datasets, opening)
    genre = Genre.FICTION if is_fiction(opening, language) else Genre.OTHER

    def fit(dataset: Conventions) -> tuple[bool, ...]:
        own = language_of(dataset.language)
        return dataset.genre in (genre, None) and own.name == language.name, dataset.genre == genre, own is ENGLISH

    best = max(map(fit, datasets))
    return most_alike([each for each in datasets if fit(each) == best], opening)
