"""The `train` command."""

import functools
import logging
import os
from pathlib import Path
from typing import Annotated

import typer

from corefcli.cli import file_options, model_options
from corefcli.cli.help import option
from corefcli.config import Classifier, Condense, Device, Eviction, Loss, Optimizer, Recipe, System, TrainEviction

logger = logging.getLogger(__name__)

_NOT_SETTINGS = ("data", "dev", "partial", "unlabelled", "out", "resume", "overwrite", "device", "encoding", "config")


_setting = functools.partial(option, panel="Overriding the recipe")
_learning = functools.partial(option, panel="More to learn from", metavar="PATH")
_meic, _corefgen = (functools.partial(option, panel=f"{system} only") for system in ("MEIC-DT", "CorefGen"))
_DATA_HELP = "An annotated file, or a folder of them. Repeat it for several datasets."
_RECIPE_HELP = "default suits a CPU, small is faster, large is more accurate, paper is as published."


def _read_config(context: typer.Context, path: Path | None) -> Path | None:
    if path is not None:
        from corefcli.cli.train_config import read_config_file

        read_config_file(context, path)
    return path


def train(
    context: typer.Context,
    data: Annotated[list[Path], option("--data", _DATA_HELP, metavar="[NAME=]PATH")],
    dev: Annotated[list[Path] | None, option("--dev", "Dev documents, if they are not in --data.")] = None,
    partial: Annotated[list[Path] | None, _learning("--partial", "More text, with only some mentions marked.")] = None,
    init: Annotated[str | None, option("--init", "Start from this model.", metavar="NAME_OR_DIR")] = None,
    teacher: Annotated[str | None, _learning("--teacher", "Learn to answer as it does.", metavar="NAME_OR_DIR")] = None,
    unlabelled: Annotated[list[Path] | None, _learning("--unlabelled", "More text, which --teacher labels.")] = None,
    out: Annotated[Path, option("--out", "The folder for the model.")] = Path("corefcli-model"),
    system: Annotated[System | None, option("--system", "The kind of model.", default="meic-dt")] = None,
    recipe: Annotated[Recipe | None, option("--recipe", _RECIPE_HELP)] = None,
    resume: Annotated[bool, option("--resume", "Go on with the run in --out, if there is one.")] = False,
    overwrite: Annotated[bool, option("--overwrite", "Discard the model in --out.")] = False,
    config: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            readable=False,
            is_eager=True,
            callback=_read_config,
            help="A TOML file of options, such as each run writes. The command line overrides it.",
        ),
    ] = None,
    device: model_options.DeviceOption = Device.AUTO,
    encoding: file_options.Encoding = "utf-8",
    language: Annotated[str | None, option("--language", "The data's language, such as es.", metavar="CODE")] = None,
    name: Annotated[
        str | None, _setting("--encoder", "A Hugging Face encoder, or for CorefGen a T5 model, by name or folder.")
    ] = None,
    layers: Annotated[int | None, _meic("--layers", "Use only this many of the encoder's first layers.")] = None,
    frozen_layers: Annotated[int | None, _meic("--freeze-layers", "Never train this many of them.")] = None,
    lora_rank: Annotated[
        int | None, _setting("--lora-rank", "The adapters' rank; 0 trains MEIC-DT's layers, or CorefGen's prefix.")
    ] = None,
    prune: Annotated[
        float | None, _meic("--prune", "First cut this share of its work out of the encoder, such as 0.2.")
    ] = None,
    window: Annotated[int | None, _setting("--window", "Pieces in one pass of the encoder.")] = None,
    max_entities: Annotated[int | None, _meic("--tau1", model_options.TAU1_HELP)] = None,
    max_mentions: Annotated[int | None, _meic("--tau2", model_options.TAU2_HELP)] = None,
    eviction: Annotated[Eviction | None, _meic("--eviction", model_options.EVICTION_HELP)] = None,
    train_eviction: Annotated[
        TrainEviction | None, _meic("--train-eviction", "Another policy than --eviction, while learning.")
    ] = None,
    condense: Annotated[Condense | None, _meic("--condense", model_options.CONDENSE_HELP)] = None,
    classifier: Annotated[
        Classifier | None, _meic("--classifier", "linear holds each entity as one vector, the mean of its mentions.")
    ] = None,
    epochs: Annotated[int | None, _setting("--epochs", "Passes over the training data.")] = None,
    max_steps: Annotated[int | None, _setting("--max-steps", "Stop after this many updates.")] = None,
    patience: Annotated[int | None, _setting("--patience", "Stop after this many epochs with no gain on dev.")] = None,
    head_epochs: Annotated[int | None, _meic("--head-epochs", "Epochs before the encoder starts to learn.")] = None,
    average_epochs: Annotated[
        int | None, _setting("--average-epochs", "At the end, also try the mean of so many last epochs' weights.")
    ] = None,
    seed: Annotated[int | None, _setting("--seed", "For weights, order, dropout and a random split.")] = None,
    optimizer: Annotated[Optimizer | None, _setting("--optimizer", "The update rule.")] = None,
    lr: Annotated[float | None, _setting("--lr", "The learning rate of the new layers.")] = None,
    encoder_lr: Annotated[float | None, _meic("--encoder-lr", "The learning rate of the encoder.")] = None,
    warmup: Annotated[float | None, _setting("--warmup", "The share of steps in which the rates rise.")] = None,
    accumulation: Annotated[
        int | None, _setting("--accumulation", "Examples in one update, over all processes.")
    ] = None,
    clip: Annotated[float | None, _setting("--clip", "The largest gradient norm; 0 is no limit.")] = None,
    sampling_exponent: Annotated[
        float | None, _meic("--sampling-exponent", "1 samples datasets by their size, and 0 equally.")
    ] = None,
    partial_share: Annotated[
        float | None, _meic("--partial-share", "Windows of --partial text for each training document.")
    ] = None,
    loss: Annotated[Loss | None, _meic("--loss", "The clusterer's loss.")] = None,
    segment_words: Annotated[int | None, _meic("--segment-words", "Cut longer documents, to save memory.")] = None,
    bfloat16: Annotated[
        bool | None, _setting("--bfloat16/--no-bfloat16", "Compute in 16 bits, which is faster on a CPU that has them.")
    ] = None,
    prefix_tokens: Annotated[int | None, _corefgen("--prefix-tokens", "The length of the learnt prefix.")] = None,
    window_sentences: Annotated[
        int | None, _corefgen("--window-sentences", model_options.WINDOW_SENTENCES_HELP)
    ] = None,
    window_step: Annotated[int | None, _corefgen("--window-step", model_options.WINDOW_STEP_HELP)] = None,
    examples: Annotated[int | None, _corefgen("--examples", "Training examples drawn from each dataset.")] = None,
    dev_examples: Annotated[int | None, _corefgen("--dev-examples", "Dev examples drawn from each dataset.")] = None,
) -> None:
    """Train a model, and keep the one that does best on the dev documents.

    \b
    Examples:
      corefcli train --data litbank/
      corefcli train --data litbank/ --resume
      corefcli train --data my-documents/ --init large --out adapted
      corefcli train --config corefcli-model/train.toml --seed 1 --out again
      corefcli train --system corefgen --data litbank/ --out generator
    """
    options = {key: value for key, value in context.params.items() if value is not None and key not in _NOT_SETTINGS}

    from corefcli.training.loop.workspace import OPTIONS, check_folder, free_path
    from corefcli.training.planning import plan_run

    resuming = check_folder(out, resume, overwrite)
    if resume and not resuming:
        logger.info("There is no run to resume in %s, so a new one starts.", out)
    if int(os.environ.get("RANK", 0)):  # under torchrun, the first process speaks for all
        logging.getLogger("corefcli").setLevel(logging.ERROR)
    corpora, state, checkpoint = plan_run(
        data, dev or [], partial or [], unlabelled or [], out, options, resuming, encoding
    )

    from corefcli.cli.train_config import write_config_file
    from corefcli.cli.train_report import complete, introduce
    from corefcli.neural.devices import choose_device
    from corefcli.training.loop.processes import joining
    from corefcli.training.loop.run import Run

    with joining(choose_device(device)) as group:
        run = Run(out, corpora, state, checkpoint.options if checkpoint else options, group, checkpoint)
        if not group.rank:
            settled = {name: getattr(state.training, name) for name in ("seed", "accumulation", "epochs", "max_steps")}
            given = {**context.params, **(checkpoint.options if checkpoint else {}), **options, **settled}
            write_config_file(context, given, free_path(out, OPTIONS, config))
        introduce(run, resuming)
        complete(run, out)
