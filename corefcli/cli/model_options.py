"""The options of the commands that run a model."""

from typing import Annotated, Any

import typer

from corefcli.config import Backend, Condense, Decoding, Device, Eviction

RUNNING = "Where it runs"
CACHE = "The cache of entities"
MENTIONS = "What is marked"

Model = Annotated[
    str | None,
    typer.Option(
        "--model",
        metavar="NAME_OR_DIR",
        show_default="large",
        help="A bundled English model (large, or the faster base and small), a folder that `train` wrote, "
        "or such a model on the Hugging Face Hub.",
    ),
]
EncoderFolder = Annotated[
    str | None,
    typer.Option(
        "--encoder",
        metavar="DIR",
        help="A local copy of the model's encoder, for use without a network.",
        rich_help_panel=RUNNING,
    ),
]
GoldMentions = Annotated[
    bool,
    typer.Option(
        "--gold-mentions", help="Cluster the input's own mentions instead of finding them.", rich_help_panel=MENTIONS
    ),
]
DeviceOption = Annotated[
    Device,
    typer.Option("--device", case_sensitive=False, help="auto takes a GPU if there is one.", rich_help_panel=RUNNING),
]
BackendOption = Annotated[
    Backend | None,
    typer.Option(
        "--backend",
        case_sensitive=False,
        show_default="onnx on a CPU, torch on a GPU",
        help="onnx is the fast CPU path, with an int8 encoder. torch uses no int8, in CorefGen too.",
        rich_help_panel=RUNNING,
    ),
]
Recall = Annotated[
    bool | None,
    typer.Option(
        "--recall/--no-recall",
        show_default="the model's",
        help="Let a name bring an evicted entity back.",
        rich_help_panel=CACHE,
    ),
]
Dataset = Annotated[
    str | None,
    typer.Option(
        "--dataset",
        metavar="NAME",
        show_default="by the file's name, or else by the text",
        help="Follow the conventions of this training dataset. The bundled models have litbank, for the people and "
        "places of fiction, and gum, for things and events too.",
        rich_help_panel=MENTIONS,
    ),
]
Zeros = Annotated[
    bool,
    typer.Option(
        "--zeros/--no-zeros",
        help="Predict zero mentions, if the model has learnt any, in documents with no empty nodes.",
        rich_help_panel=MENTIONS,
    ),
]

EVICTION_HELP = "Which entity leaves a full cache. none lets the cache grow without bound."
CONDENSE_HELP = "Which mentions stand for an entity that has more than τ2."
EvictionOption = Annotated[
    Eviction | None,
    typer.Option(
        "--eviction", case_sensitive=False, show_default="the model's", help=EVICTION_HELP, rich_help_panel=CACHE
    ),
]
CondenseOption = Annotated[
    Condense | None,
    typer.Option(
        "--condense", case_sensitive=False, show_default="the model's", help=CONDENSE_HELP, rich_help_panel=CACHE
    ),
]

TAU1_HELP = "τ1: the most entities in the cache."
TAU2_HELP = "τ2: the most mentions kept for each of them."

WINDOW_SENTENCES_HELP = "The most sentences in a window."
WINDOW_STEP_HELP = "How many sentences leave a full window."


def _corefgen(flag: str, help: str) -> Any:
    return typer.Option(
        flag, case_sensitive=False, show_default="the model's", help=help, rich_help_panel="CorefGen only"
    )


DecodingOption = Annotated[
    Decoding | None, _corefgen("--decoding", "constrained lets the model only copy words and write markers.")
]
Window = Annotated[int | None, _corefgen("--window", "The most pieces of text in a window.")]
WindowSentences = Annotated[int | None, _corefgen("--window-sentences", WINDOW_SENTENCES_HELP)]
WindowStep = Annotated[int | None, _corefgen("--window-step", WINDOW_STEP_HELP)]
