"""From a recipe and the options that override it to a run's settings."""

import logging
import math
import re
import tomllib
from collections.abc import Mapping
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, TypeVar, cast

import msgspec

from corefcli.checkpoint.folder import locate, read_config
from corefcli.config import (
    CONFIGS,
    Classifier,
    EncoderConfig,
    ModelConfig,
    Recipe,
    System,
    SystemConfig,
    TrainingConfig,
    flag_of,
)
from corefcli.errors import CorefError
from corefcli.language import ENGLISH
from corefcli.neural.hub import sentence_encoder_size
from corefcli.training.data.corpus import Corpus
from corefcli.training.data.survey import adapt

logger = logging.getLogger(__name__)

# Only the options that the user gave, by the names of the fields that they set.
Options = Mapping[str, Any]

S = TypeVar("S", bound=Any)

_RECIPES = tomllib.loads(Path(__file__).with_name("recipes.toml").read_text("utf-8"))
_MAY_CHANGE = ("epochs", "max_steps", "patience")
_SHAPE = ("system", "layers", "frozen_layers", "lora_rank", "classifier", "prefix_tokens")
_GENTLER = 0.2  # times the recipe's learning rates, for a model that has already learnt
_SHORTLIST = 8
_TEACHING = {"lr": 5e-4, "head_epochs": 0, "average_epochs": 1, "segment_words": 2200}
# The training settings that only the other system has a use for.
_FOREIGN = {
    System.MEIC_DT: {"examples", "dev_examples"},
    System.COREFGEN: {
        "encoder_lr",
        "head_epochs",
        "segment_words",
        "train_eviction",
        "sampling_exponent",
        "partial_share",
        "prune",
        "teacher",
    },
}


def recipe_for(system: System, recipe: Recipe) -> tuple[SystemConfig, TrainingConfig]:
    table = _RECIPES.get(system) or _RECIPES[recipe]
    model = table["model"] | dict.fromkeys(table.get("unset", ()))
    return msgspec.convert(model, CONFIGS[system]), msgspec.convert(table.get("training", {}), TrainingConfig)


def _overridden(settings: S, options: Options) -> S:
    own = asdict(settings)
    return msgspec.convert(own | {key: value for key, value in options.items() if key in own}, type(settings))


def _check_apply(options: Options, model: SystemConfig, training: TrainingConfig) -> None:
    known = {
        "recipe",
        "language",
        "init",
        "teacher",
        *asdict(model),
        *asdict(model.encoder),
        *asdict(training),
    } - _FOREIGN[model.system]
    if foreign := options.keys() - known:
        raise CorefError(f"{flag_of(min(foreign))} does not apply to --system {model.system}; leave it out")


def configure(options: Options) -> tuple[SystemConfig, TrainingConfig]:
    if not re.fullmatch(r"[a-z]{2,3}", options.get("language", ENGLISH.code)):
        raise CorefError(f"--language takes a code such as en or es, not {options['language']!r}")
    if options.get("prune") and not options.keys() & {"init", "teacher"}:
        raise CorefError("--prune finds what a trained model can spare; add --init or --teacher")
    if "init" in options:
        model, training = _continuing(read_config(locate(options["init"]), options.get("name")), options)
    else:
        model, training = _fresh(options)
    return _taught(model, options) if "teacher" in options else (model, training)


def find_teacher(name: str) -> tuple[Path, ModelConfig]:
    config = read_config(folder := locate(name))
    if not isinstance(config, ModelConfig) or not (config.neighbours and config.width and config.extractor_width):
        raise CorefError(f"{name} cannot teach; --teacher takes a MEIC-DT model of the default, small or large recipe")
    if config.classifier is Classifier.LINEAR:
        raise CorefError(f"{name} cannot teach; --teacher takes a model with --classifier transformer")
    return folder, config


def _taught(student: SystemConfig, options: Options) -> tuple[SystemConfig, TrainingConfig]:
    """A student has its own encoder, and otherwise the teacher's shape."""
    _, teacher = find_teacher(options["teacher"])
    if options.get("classifier", teacher.classifier) != teacher.classifier:
        raise CorefError("a student has its teacher's --classifier; leave it out")
    _, training = recipe_for(student.system, options.get("recipe", Recipe.DEFAULT))
    model = replace(teacher, encoder=cast(EncoderConfig, student.encoder), shortlist=_SHORTLIST)
    return _overridden(model, options), _overridden(training, {**_TEACHING, **options})


def _fresh(options: Options) -> tuple[SystemConfig, TrainingConfig]:
    model, training = recipe_for(options.get("system", System.MEIC_DT), options.get("recipe", Recipe.DEFAULT))
    _check_apply(options, model, training)
    if "prefix_tokens" in options and options.get("lora_rank"):
        raise CorefError("--lora-rank learns adapters in place of a prefix; leave out --prefix-tokens")
    encoder = model.encoder
    if isinstance(model, ModelConfig) and options.get("name", encoder.name) != encoder.name:
        # The recipe's counts of layers were chosen for its own encoder.
        encoder = replace(model.encoder, layers=None, frozen_layers=0 if model.encoder.frozen_layers == 0 else None)
        if options.get("lora_rank", encoder.lora_rank):
            encoder = _within_its_tuning(encoder, options)
    return _overridden(replace(model, encoder=_overridden(encoder, options)), options), _overridden(training, options)


def _within_its_tuning(encoder: EncoderConfig, options: Options) -> EncoderConfig:
    """A sentence encoder blurs its words in its last layers and in long inputs, more than adapters can undo."""
    if not (size := sentence_encoder_size(options["name"])):
        return encoder
    if "window" not in options:
        encoder = replace(encoder, window=min(size[0], encoder.window))
        logger.info("The encoder was tuned on short texts, so --window is %d.", encoder.window)
    if not options.keys() & {"layers", "frozen_layers"}:
        encoder = replace(encoder, layers=math.ceil(size[1] * 2 / 3))
        logger.info("The encoder's last layers were tuned to sum up a sentence, so --layers is %d.", encoder.layers)
    return encoder


def _continuing(model: SystemConfig, options: Options) -> tuple[SystemConfig, TrainingConfig]:
    """The settings of a run that starts from `model`. Its weights fix its shape, and a recipe gives only the rest."""
    _, training = recipe_for(model.system, options.get("recipe", Recipe.DEFAULT))
    _check_apply(options, model, training)
    fixed = {key: value for key, value in (asdict(model.encoder) | asdict(model)).items() if key in _SHAPE}
    for key in sorted(options.keys() & fixed.keys()):
        if options[key] != fixed[key]:
            raise CorefError(
                f"{flag_of(key)} is {options[key]}, but the model of --init has {fixed[key]}; leave it out"
            )
    if isinstance(model, ModelConfig):
        training = replace(
            training, lr=training.lr * _GENTLER, encoder_lr=training.encoder_lr * _GENTLER, head_epochs=0
        )
    model = replace(model, encoder=_overridden(model.encoder, options))
    return _overridden(model, options), _overridden(training, options)


def fit_to_data(model: SystemConfig, datasets: Mapping[str, Corpus], options: Options) -> SystemConfig:
    recipe = options.get("recipe", Recipe.DEFAULT)
    known = [each.name for each in model.datasets if each.name]
    if "teacher" in options and (new := sorted(datasets.keys() - known)):
        raise CorefError(
            f"the teacher has not learnt a dataset named {new[0]}, but {', '.join(known) or 'none with a name'}; "
            "give it as NAME=PATH, or adapt the teacher to it first with --init"
        )
    model = adapt(model, datasets, options.get("language"), longer_spans=recipe != Recipe.PAPER)
    name, is_english = model.encoder.name, all(each.language == ENGLISH.code for each in model.datasets)
    if not (options.keys() & {"name", "init"} or model.system is System.COREFGEN or is_english):
        name = _RECIPES[recipe]["multilingual_encoder"]
    revision = model.encoder.revision or _RECIPES["revisions"].get(name)
    return replace(model, encoder=replace(model.encoder, name=name, revision=revision))


def reconfigure(
    options: Options, earlier: Options, model: SystemConfig, training: TrainingConfig
) -> tuple[SystemConfig, TrainingConfig]:
    """A resumed run's settings. Options need not be repeated, and may only change when to stop or move the encoder."""
    _check_apply(options, model, training)
    settings = {
        "recipe": Recipe.DEFAULT,
        "language": None,
        "init": None,
        "teacher": None,
        **earlier,
        **asdict(model.encoder),
        **asdict(model),
        **asdict(training),
    }
    for key, value in options.items():
        if value not in (settings[key], earlier.get(key)) and key not in ("name", *_MAY_CHANGE):
            flag = flag_of(key)
            raise CorefError(
                f"{flag} is {value}, but the run to resume has {settings[key]}; leave it out, or use a new --out"
            )
    changes = {key: options[key] for key in _MAY_CHANGE if key in options}
    return model.with_encoder_at(options.get("name")), replace(training, **changes)
