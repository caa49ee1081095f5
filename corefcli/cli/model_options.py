"""The options of the commands that run a model."""

from functools import partial
from typing import Annotated

from corefcli.cli.help import option
from corefcli.config import Backend, Condense, Decoding, Device, Eviction

of_cache = partial(option, panel="The cache of entities", default="the model's")
of_mentions = partial(option, panel="What is marked")
_of_running = partial(option, panel="Where it runs")
_of_corefgen = partial(option, panel="CorefGen only", default="the model's")

TAU1_HELP = "τ1: the most entities in the cache."
TAU2_HELP = "τ2: the most mentions kept for each of them."
EVICTION_HELP = "Which entity leaves a full cache. none lets the cache grow without bound."
CONDENSE_HELP = "Which mentions stand for an entity that has more than τ2."
WINDOW_SENTENCES_HELP = "The most sentences in a window."
WINDOW_STEP_HELP = "How many sentences leave a full window."
_MODEL_HELP = (
    "A bundled model (base, large, small or multilingual), a folder that `train` wrote, or one on the Hugging Face Hub."
)
_DATASET_HELP = (
    "Follow the conventions of this dataset: litbank for the people of fiction, gum for things and events too."
)
_ZEROS_HELP = "Predict zero mentions, if the model has learnt any, in documents with no empty nodes."
_BACKEND_HELP = "onnx is the fast CPU path, with an int8 encoder. torch uses no int8, in CorefGen too."

Model = Annotated[str | None, option("--model", _MODEL_HELP, metavar="NAME_OR_DIR", default="base or multilingual")]
EncoderFolder = Annotated[str | None, _of_running("--encoder", "A local copy of the model's encoder.", metavar="DIR")]
DeviceOption = Annotated[Device, _of_running("--device", "auto takes a GPU if there is one.")]
BackendOption = Annotated[Backend | None, _of_running("--backend", _BACKEND_HELP, default="onnx on a CPU")]
GoldMentions = Annotated[bool, of_mentions("--gold-mentions", "Cluster the input's own mentions, and find none.")]
Dataset = Annotated[str | None, of_mentions("--dataset", _DATASET_HELP, metavar="NAME", default="by the text")]
Zeros = Annotated[bool, of_mentions("--zeros/--no-zeros", _ZEROS_HELP)]
Recall = Annotated[bool | None, of_cache("--recall/--no-recall", "Let a name bring an evicted entity back.")]
EvictionOption = Annotated[Eviction | None, of_cache("--eviction", EVICTION_HELP)]
CondenseOption = Annotated[Condense | None, of_cache("--condense", CONDENSE_HELP)]
DecodingOption = Annotated[
    Decoding | None, _of_corefgen("--decoding", "constrained only copies words and adds markers.")
]
Window = Annotated[int | None, _of_corefgen("--window", "The most pieces of text in a window.")]
WindowSentences = Annotated[int | None, _of_corefgen("--window-sentences", WINDOW_SENTENCES_HELP)]
WindowStep = Annotated[int | None, _of_corefgen("--window-step", WINDOW_STEP_HELP)]
