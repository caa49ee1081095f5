"""The settings of a model and of a training run, and the named recipes that fill them in."""

import dataclasses
import math
import types
import typing
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Self, TypeVar

from corefcli.errors import CorefError

# Appendix C of MEIC-DT, which leaves out "it".
ENGLISH_PRONOUNS = (
    *("i", "me", "my", "mine", "myself", "you", "your", "yours", "yourself", "yourselves"),
    *("he", "him", "his", "himself", "she", "her", "hers", "herself", "its", "itself"),
    *("we", "us", "our", "ours", "ourselves", "they", "them", "their", "themselves", "that", "this"),
)
# In the order of `document.Pronoun`, from 1.
ENGLISH_PRONOUN_CLASSES = (
    ("i", "me", "my", "mine", "myself"),
    ("you", "your", "yours", "yourself", "yourselves", "thou", "thee", "thy", "thine", "thyself", "ye"),
    ("he", "him", "his", "himself"),
    ("she", "her", "hers", "herself"),
    ("we", "us", "our", "ours", "ourselves"),
    ("they", "them", "their", "theirs", "themselves"),
    ("it", "its", "itself"),
)
MAX_PRONOUN_CLASSES = 7
ENGLISH = "en"
MULTILINGUAL_ENCODER = "FacebookAI/xlm-roberta-base"


class Device(StrEnum):
    AUTO = "auto"
    CPU = "cpu"
    CUDA = "cuda"
    MPS = "mps"


class Backend(StrEnum):
    TORCH = "torch"
    ONNX = "onnx"


class Recipe(StrEnum):
    DEFAULT = "default"
    PAPER = "paper"


class Optimizer(StrEnum):
    ADAMW = "adamw"
    ADAFACTOR = "adafactor"


class Loss(StrEnum):
    SOFTMAX = "softmax"  # over the cached entities and a fixed 0 for "new"
    SIGMOID = "sigmoid"  # each entity by itself (equation 3)


class Classifier(StrEnum):
    TRANSFORMER = "transformer"
    LINEAR = "linear"


class Eviction(StrEnum):
    SAES = "saes"
    LRU = "lru"
    DUAL = "dual"
    NONE = "none"  # an unbounded cache


class TrainEviction(StrEnum):
    SAES = "saes"  # equation 4, which knows the mentions to come
    SAES_INFERENCE = "saes-inference"  # equation 5
    LRU = "lru"
    DUAL = "dual"
    NONE = "none"


class Condense(StrEnum):
    IRP = "irp"
    RANDOM = "random"


def _check_range(name: str, value: float | None, low: float, high: float = math.inf) -> None:
    if value is not None and not (low <= value <= high and math.isfinite(value)):
        wanted = f"at least {low}" if high == math.inf else f"from {low} to {high}"
        raise CorefError(f"{name} must be {wanted}, not {value}")


def _check_limits(max_entities: int | None, max_mentions: int | None) -> None:
    _check_range("--tau1 (entities in the cache)", max_entities, 1)
    _check_range("--tau2 (mentions kept for an entity: its first, its last and others)", max_mentions, 2)


@dataclass(frozen=True)
class EncoderConfig:
    name: str  # a Hugging Face id, or an absolute path
    layers: int | None = None  # how many of its first layers are used; None is all
    frozen_layers: int | None = None  # how many of those are never trained; None is the first two fifths
    lora_rank: int = 0  # 0 trains the other layers' own weights
    window: int = 512  # pieces in one pass, special ones included
    mixed_layers: int = 1  # a word's state is the mean of so many layers: every second one, from the last down
    standardized: bool = False  # each channel of it is centred and scaled, by statistics taken before training
    revision: str | None = None  # the hub commit that training used
    fingerprint: str | None = None  # of the pretrained weights, which the stored ones only add to

    def __post_init__(self) -> None:
        _check_range("--layers", self.layers, 1)
        _check_range("--freeze-layers", self.frozen_layers, 0)
        _check_range("--lora-rank", self.lora_rank, 0)
        _check_range("--window", self.window, 8)
        _check_range("mixed_layers", self.mixed_layers, 1)


@dataclass(frozen=True)
class Conventions:
    """Those of one dataset that a model learnt from, which its predictions follow."""

    name: str = ""
    language: str = ENGLISH  # an ISO 639 code, or "und" where it is not known
    singletons: bool = True  # whether entities of one mention are written
    zeros: bool = False  # whether zero mentions are predicted
    abbreviations: tuple[str, ...] = ()  # words after which a full stop ends no sentence of plain text


@dataclass(frozen=True)
class ModelConfig:
    encoder: EncoderConfig
    max_entities: int = 50  # τ1
    max_mentions: int = 30  # τ2
    eviction: Eviction = Eviction.SAES
    condense: Condense = Condense.IRP
    classifier: Classifier = Classifier.TRANSFORMER
    max_span_words: int = 30
    extractor_width: int | None = 256  # None is the encoder's
    neighbours: bool = True  # whether the extractor joins each word's state with those on either side
    mention_threshold: float | None = 0.4  # on the product of the start's and end's probabilities; None is 0.5 on each
    width: int | None = 256  # of mentions in the clusterer; None is the encoder's
    attention_heads: int = 8
    feedforward_ratio: int = 2
    pair_width: int = 128  # 0 gives the paper's clusterer, with no pair features
    span_pooling: bool = True  # represent a mention by its inner words too
    dialogue: bool = True  # cluster a speech tag before its quotation, with pair features for who speaks
    dropout: float = 0.2  # on word states
    embedder_dropout: float = 0.35  # on those that make a mention's vector, once more
    clusterer_dropout: float = 0.1
    loss: Loss = Loss.SOFTMAX
    recall: bool = True  # whether a name brings an evicted entity back
    singletons: bool = True  # whether entities of one mention are written, where no dataset says
    datasets: tuple[Conventions, ...] = ()
    zero_relations: tuple[str, ...] = ()  # those that a predicted zero may have to its parent
    pronoun_tags: bool = False  # whether UPOS and FEATS, where a file has them, replace the next two lists
    pronouns: tuple[str, ...] = ENGLISH_PRONOUNS
    pronoun_classes: tuple[tuple[str, ...], ...] = ENGLISH_PRONOUN_CLASSES

    def __post_init__(self) -> None:
        _check_limits(self.max_entities, self.max_mentions)
        for name in ("max_span_words", "extractor_width", "width", "attention_heads", "feedforward_ratio"):
            _check_range(name, getattr(self, name), 1)
        _check_range("pair_width", self.pair_width, 0)
        for name in ("mention_threshold", "dropout", "embedder_dropout", "clusterer_dropout"):
            _check_range(name, getattr(self, name), 0, 1)
        _check_range("the number of pronoun_classes", len(self.pronoun_classes), 0, MAX_PRONOUN_CLASSES)

    def with_encoder_at(self, name: str | None) -> Self:
        """For an encoder that has moved. Its fingerprint still has to match."""
        if name is None or name == self.encoder.name:
            return self
        return dataclasses.replace(self, encoder=dataclasses.replace(self.encoder, name=name, revision=None))


@dataclass(frozen=True)
class TrainingConfig:
    epochs: int = 10
    max_steps: int | None = None
    seed: int = 0
    optimizer: Optimizer = Optimizer.ADAMW
    encoder_lr: float = 5e-4
    lr: float = 1.5e-3
    weight_decay: float = 0.01
    accumulation: int = 1  # documents in one step
    clip: float = 1.0
    warmup: float = 0.05  # share of the steps
    head_epochs: int = 1  # at the start, in which only the new layers learn; at most a third of the run
    patience: int = 5  # epochs without a better dev score
    average_epochs: int = 5  # the mean of the weights after so many last epochs is a candidate too; 1 is none
    false_mentions: bool = True  # also cluster the extractor's wrong mentions, each as an entity of its own
    segment_words: int = 5000  # longer documents are cut at sentence ends, which bounds a step's memory
    train_eviction: TrainEviction | None = None  # None is the model's policy
    sampling_exponent: float = 0.5  # a dataset's share of an epoch is its number of words to this power
    bfloat16: bool = False  # whether the encoder computes in 16 bits on a CPU too, as it does on a GPU

    def __post_init__(self) -> None:
        for name in ("epochs", "max_steps", "accumulation", "patience", "average_epochs", "segment_words"):
            _check_range("--" + name.replace("_", "-"), getattr(self, name), 1)
        for name in ("seed", "head_epochs", "encoder_lr", "lr", "weight_decay", "clip"):
            _check_range("--" + name.replace("_", "-"), getattr(self, name), 0)
        _check_range("--warmup", self.warmup, 0, 1)
        _check_range("--sampling-exponent", self.sampling_exponent, 0, 1)


@dataclass(frozen=True)
class LinkOptions:
    """Choices made at prediction. None leaves one to the model."""

    max_entities: int | None = None
    max_mentions: int | None = None
    recall: bool | None = None
    threshold: float | None = None  # by default a link must only be likelier than a new entity
    eviction: Eviction | None = None
    condense: Condense | None = None

    def __post_init__(self) -> None:
        _check_limits(self.max_entities, self.max_mentions)
        _check_range("--threshold", self.threshold, 0, 1)

    def applied_to(self, config: ModelConfig) -> ModelConfig:
        given = {name: value for name, value in vars(self).items() if value is not None and name != "threshold"}
        return dataclasses.replace(config, **given)


RECIPES = {
    Recipe.DEFAULT: (
        ModelConfig(
            EncoderConfig("FacebookAI/roberta-base", layers=10, lora_rank=16, mixed_layers=3, standardized=True)
        ),
        TrainingConfig(),
    ),
    Recipe.PAPER: (
        ModelConfig(
            EncoderConfig("microsoft/deberta-v3-base", frozen_layers=0),
            extractor_width=None,
            neighbours=False,
            mention_threshold=None,
            width=None,
            feedforward_ratio=4,
            pair_width=0,
            span_pooling=False,
            dialogue=False,
            dropout=0.1,
            embedder_dropout=0.0,
            loss=Loss.SIGMOID,
            recall=False,
        ),
        TrainingConfig(
            epochs=300,
            optimizer=Optimizer.ADAFACTOR,
            encoder_lr=2e-5,
            lr=3e-4,
            weight_decay=0.0,
            accumulation=4,
            warmup=0.1,
            head_epochs=0,
            patience=30,
            average_epochs=1,
            false_mentions=False,
        ),
    ),
}

T = TypeVar("T")


def from_json(kind: type[T], value: Any, where: str) -> T:
    """Build a dataclass from parsed JSON, refusing unknown keys, missing keys and values of the wrong type."""
    return typing.cast(T, _convert(kind, value, where))


def _convert(kind: Any, value: Any, where: str) -> Any:
    origin, arguments = typing.get_origin(kind), typing.get_args(kind)
    if origin is types.UnionType:
        return None if value is None else _convert(arguments[0], value, where)
    if origin is tuple:
        if isinstance(value, list):
            return tuple(_convert(arguments[0], item, where) for item in value)
    elif isinstance(kind, type) and dataclasses.is_dataclass(kind):
        if isinstance(value, Mapping):
            fields = typing.get_type_hints(kind)
            for fault, keys in (("unknown", value.keys() - fields.keys()), ("missing", fields.keys() - value.keys())):
                if keys:
                    raise CorefError(f"{fault} setting {where}.{min(keys)}")
            return kind(**{key: _convert(fields[key], value[key], f"{where}.{key}") for key in fields})
    elif issubclass(kind, StrEnum):
        if value in list(kind):
            return kind(value)
    elif type(value) is kind or (kind is float and type(value) is int):
        return value
    raise CorefError(f"setting {where} cannot be {value!r}")
