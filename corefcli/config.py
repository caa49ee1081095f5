"""The settings of a model, of a training run and of a prediction."""

import dataclasses
import math
from dataclasses import KW_ONLY, dataclass
from enum import StrEnum
from numbers import Integral, Real
from typing import Annotated, Self, TypeVar

from msgspec import Meta

from corefcli.errors import CorefError
from corefcli.language import ENGLISH, Pronoun

# Appendix C of MEIC-DT, which leaves out "it".
PAPER_PRONOUNS = tuple(
    "i me my mine myself you your yours yourself yourselves he him his himself she her hers herself its itself "
    "we us our ours ourselves they them their themselves that this".split()
)
_CLASSES = tuple(tuple(word for word, own in ENGLISH.pronouns.items() if own == kind) for kind in Pronoun if kind)

# The settings whose flags are not their own names.
_FLAGS = {"frozen_layers": "freeze-layers", "max_entities": "tau1", "max_mentions": "tau2", "name": "encoder"}
_SIZES = "mixed_layers max_span_words extractor_width width attention_heads feedforward_ratio".split()
_RATES = "mention_threshold dropout embedder_dropout clusterer_dropout".split()
_NO_FLAGS = [*_SIZES, *_RATES, "pair_width", "shortlist", "weight_decay"]
_SHARES = [*_RATES, "threshold", "warmup", "sampling_exponent", "prune"]
_LEAST = {
    **dict.fromkeys([*_SHARES, *"lora_rank frozen_layers pair_width shortlist seed head_epochs".split()], 0),
    **dict.fromkeys("encoder_lr lr weight_decay clip partial_share".split(), 0),
    **dict.fromkeys([*_SIZES, *"layers max_entities prefix_tokens window_sentences window_step".split()], 1),
    **dict.fromkeys(
        "epochs max_steps accumulation patience average_epochs segment_words examples dev_examples".split(), 1
    ),
    "max_mentions": 2,  # an entity keeps its first and its last
    "window": 8,
}


class System(StrEnum):
    MEIC_DT = "meic-dt"
    COREFGEN = "corefgen"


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
    SMALL = "small"
    LARGE = "large"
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


class Genre(StrEnum):
    FICTION = "fiction"
    OTHER = "other"


class Decoding(StrEnum):
    CONSTRAINED = "constrained"  # the model may only copy the input, or write a well-formed marker
    FREE = "free"  # what it writes is aligned to the input afterwards


def flag_of(setting: str) -> str:
    return "--" + _FLAGS.get(setting, setting.replace("_", "-"))


class _Checked:
    """Refuses a number that is out of its range."""

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if name in _LEAST and value is not None:
                low, high = _LEAST[name], 1 if name in _SHARES else math.inf
                if not (low <= value <= high and math.isfinite(value)):
                    wanted = f"at least {low}" if high == math.inf else f"from {low} to {high}"
                    raise CorefError(f"{name if name in _NO_FLAGS else flag_of(name)} must be {wanted}, not {value}")


@dataclass(frozen=True)
class PretrainedConfig(_Checked):
    """The public model that a trained one only adds to."""

    name: str  # a Hugging Face id, or an absolute path
    _: KW_ONLY
    lora_rank: int = 0  # 0 is no adapters
    revision: str | None = None  # the hub commit that training used
    fingerprint: str | None = None  # of the pretrained weights, or its beginning


@dataclass(frozen=True)
class EncoderConfig(PretrainedConfig):
    layers: int | None = None  # how many of its first layers are used; None is all
    frozen_layers: int | None = None  # how many of those are never trained; None is the first two fifths
    window: int = 512  # pieces in one pass, special ones included
    mixed_layers: int = 1  # a word's state is the mean of so many layers: every second one, from the last down
    standardized: bool = False  # each channel of it is centred and scaled, by statistics taken before training
    frozen_embeddings: bool = False  # whether they stay as they are even where the first layer learns
    spaced_words: bool = False  # whether SentencePiece takes every word, and every comma, to follow a space
    capitals: bool = False  # whether a learnt vector marks the pieces of capitalised words, for an uncased encoder
    # Of each layer's heads and then its neurons, those that pruning has left, as the bits of a hexadecimal number.
    kept: tuple[Annotated[str, Meta(pattern="^[1-9a-f][0-9a-f]*$")], ...] = ()


@dataclass(frozen=True)
class Conventions:
    """Those of one dataset that a model learnt from, which its predictions follow."""

    name: str = ""
    language: str = ENGLISH.code  # an ISO 639 code, or "und" where it is not known
    singletons: bool = True  # whether entities of one mention are written
    zeros: bool = False  # whether zero mentions are predicted
    genre: Genre | None = None  # the text that these conventions are chosen for, in a model of several languages
    abbreviations: tuple[str, ...] = ()  # words after which a full stop ends no sentence of plain text
    # Common words, each with its log-probability here. Input that names no dataset is matched against them.
    cues: tuple[tuple[str, float], ...] = ()


@dataclass(frozen=True)
class SystemConfig(_Checked):
    """What the models of both systems have."""

    encoder: PretrainedConfig
    system: System
    datasets: Annotated[tuple[Conventions, ...], Meta(min_length=1)] = (Conventions(),)
    pronouns: tuple[str, ...] = PAPER_PRONOUNS

    def with_encoder_at(self, name: str | None) -> Self:
        """For an encoder that has moved. Its fingerprint still has to match."""
        if name is None or name == self.encoder.name:
            return self
        return dataclasses.replace(self, encoder=dataclasses.replace(self.encoder, name=name, revision=None))


@dataclass(frozen=True)
class ModelConfig(SystemConfig):
    """MEIC-DT's."""

    encoder: EncoderConfig
    system: System = System.MEIC_DT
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
    zero_relations: tuple[str, ...] = ()  # those that a predicted zero may have to its parent
    pronoun_tags: bool = False  # whether UPOS and FEATS, where a file has them, replace the lists of pronouns
    pronoun_classes: Annotated[tuple[tuple[str, ...], ...], Meta(max_length=7)] = _CLASSES  # by `Pronoun`, from 1
    entity_types: tuple[str, ...] = ()
    quotations: bool = False  # whether each quotation is clustered as a mention of its speaker
    shortlist: int = 0  # how many candidates a cheap scorer passes on to the clusterer; 0 is all, with no such scorer

    @property
    def context_features(self) -> bool:
        return self.dialogue and self.pair_width > 0

    def dataset_index(self, name: str) -> int:
        """The last dataset stands in for one that the model does not know."""
        names = [each.name for each in self.datasets]
        return names.index(name) if name in names else len(names) - 1


@dataclass(frozen=True)
class GeneratorConfig(SystemConfig):
    """CorefGen's. Its `encoder` is a whole sequence-to-sequence model."""

    system: System = System.COREFGEN
    prefix_tokens: int = 100  # learnt where there are no adapters
    encoder_prefix: bool = True  # whether the encoder has a prefix too, or only the decoder
    window: int = 512  # the most pieces of text in a window, not counting markers
    window_sentences: int = 5
    window_step: int = 2  # how many sentences leave a full window
    decoding: Decoding = Decoding.CONSTRAINED


CONFIGS: dict[System, type[SystemConfig]] = {System.MEIC_DT: ModelConfig, System.COREFGEN: GeneratorConfig}
C = TypeVar("C", bound=SystemConfig)


@dataclass(frozen=True)
class TrainingConfig(_Checked):
    epochs: int = 10
    max_steps: int | None = None
    seed: int = 0
    optimizer: Optimizer = Optimizer.ADAMW
    encoder_lr: float = 5e-4
    lr: float = 1.5e-3
    weight_decay: float = 0.01
    accumulation: int = 1  # examples in one step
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
    partial_share: float = 0.5  # windows of partly annotated text for each example
    prune: float = 0.0  # the share of the encoder's operations that is cut out before the first step
    examples: int = 2000  # CorefGen's sample of each dataset's training examples
    dev_examples: int = 70  # and of its dev examples


@dataclass(frozen=True)
class LinkOptions(_Checked):
    """Choices made at prediction. None leaves one to the model."""

    max_entities: int | None = None
    max_mentions: int | None = None
    recall: bool | None = None
    threshold: float | None = None  # by default a link must only be likelier than a new entity
    eviction: Eviction | None = None
    condense: Condense | None = None
    decoding: Decoding | None = None
    window: int | None = None
    window_sentences: int | None = None
    window_step: int | None = None

    def __post_init__(self) -> None:
        for name, kind in {
            "max_entities": Integral,
            "max_mentions": Integral,
            "threshold": Real,
            "recall": bool,
        }.items():
            value = getattr(self, name)
            if value is not None and (not isinstance(value, kind) or (kind is not bool and isinstance(value, bool))):
                wanted = "True or False" if kind is bool else "a number" if kind is Real else "a whole number"
                raise CorefError(f"{flag_of(name).lstrip('-')} must be {wanted}, not {value!r}")
        super().__post_init__()

    def applied_to(self, config: C) -> C:
        """Refuses the choices that only the other system has."""
        given = {name: value for name, value in vars(self).items() if value is not None}
        if isinstance(config, ModelConfig):
            given.pop("threshold", None)
        if foreign := given.keys() - {field.name for field in dataclasses.fields(config)}:
            raise CorefError(f"{flag_of(min(foreign))} does not apply to a {config.system} model; leave it out")
        return dataclasses.replace(config, **given)
