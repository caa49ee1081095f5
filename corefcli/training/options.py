"""From a recipe and the options that override it to a run's settings."""

import re
from collections.abc import Mapping
from dataclasses import asdict, fields, replace
from typing import Any

from corefcli.config import ENGLISH, MULTILINGUAL_ENCODER, RECIPES, EncoderConfig, ModelConfig, Recipe, TrainingConfig
from corefcli.errors import CorefError
from corefcli.training.corpus import Corpus
from corefcli.training.survey import adapt

# Only the options that the user gave, by the names of the fields that they set.
Options = Mapping[str, Any]

_FLAGS = {"frozen_layers": "freeze-layers", "max_entities": "tau1", "max_mentions": "tau2"}
_MAY_CHANGE = ("epochs", "max_steps", "patience")


def _those_of(kind: type, options: Options) -> dict[str, Any]:
    return {field.name: options[field.name] for field in fields(kind) if field.name in options}


def configure(options: Options) -> tuple[ModelConfig, TrainingConfig]:
    if not re.fullmatch(r"[a-z]{2,3}", options.get("language", ENGLISH)):
        raise CorefError(f"--language takes a code such as en or es, not {options['language']!r}")
    model, training = RECIPES[options.get("recipe", Recipe.DEFAULT)]
    encoder = model.encoder
    if options.get("name", encoder.name) != encoder.name:
        encoder = replace(encoder, layers=None)  # the recipe's cut was chosen for its own encoder
    encoder = replace(encoder, **_those_of(EncoderConfig, options))
    return (
        replace(model, encoder=encoder, **_those_of(ModelConfig, options)),
        replace(training, **_those_of(TrainingConfig, options)),
    )


def fit_to_data(model: ModelConfig, datasets: Mapping[str, Corpus], options: Options) -> ModelConfig:
    is_default = options.get("recipe", Recipe.DEFAULT) is Recipe.DEFAULT
    model = adapt(model, datasets, options.get("language"), longer_spans=is_default)
    if "name" in options or all(each.language == ENGLISH for each in model.datasets):
        return model
    return replace(model, encoder=replace(model.encoder, name=MULTILINGUAL_ENCODER))


def reconfigure(
    options: Options, earlier: Options, model: ModelConfig, training: TrainingConfig
) -> tuple[ModelConfig, TrainingConfig]:
    """A resumed run's settings. Options need not be repeated, and may only change when to stop or move the encoder."""
    settings = {
        "recipe": Recipe.DEFAULT,
        "language": None,
        **earlier,
        **asdict(model.encoder),
        **asdict(model),
        **asdict(training),
    }
    for key, value in options.items():
        if value not in (settings[key], earlier.get(key)) and key not in ("name", *_MAY_CHANGE):
            flag = _FLAGS.get(key, key.replace("_", "-"))
            raise CorefError(
                f"--{flag} is {value}, but the run to resume has {settings[key]}; leave it out, or use a new --out"
            )
    changes = {key: options[key] for key in _MAY_CHANGE if key in options}
    return model.with_encoder_at(options.get("name")), replace(training, **changes)
