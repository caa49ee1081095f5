"""The `train` command."""

import logging
import shlex
import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from corefcli.cli.model_options import CONDENSE_HELP, EVICTION_HELP, TAU1_HELP, TAU2_HELP, DeviceOption
from corefcli.cli.options import Encoding
from corefcli.config import Classifier, Condense, Device, Eviction, Loss, Optimizer, Recipe, TrainEviction
from corefcli.training.corpus import digest, load_corpus
from corefcli.training.datasets import load_datasets
from corefcli.training.options import Options, configure, fit_to_data, reconfigure
from corefcli.training.workspace import CHECKPOINT, check_folder

if TYPE_CHECKING:
    from corefcli.training.run import Run

logger = logging.getLogger(__name__)


def _setting(flag: str, help: str) -> Any:
    return typer.Option(flag, help=help, case_sensitive=False, rich_help_panel="Overriding the recipe")


def train(
    data: Annotated[
        list[Path],
        typer.Option(readable=False, help="An annotated file, or a folder of them. Repeat it for several datasets."),
    ],
    dev: Annotated[
        list[Path] | None, typer.Option(readable=False, help="Dev documents, if they are not in --data.")
    ] = None,
    out: Annotated[Path, typer.Option(readable=False, help="The folder for the model.")] = Path("corefcli-model"),
    recipe: Annotated[
        Recipe | None, typer.Option(case_sensitive=False, help="default suits a CPU; paper is MEIC-DT as published.")
    ] = None,
    resume: Annotated[bool, typer.Option("--resume", help="Go on with the run in --out, if there is one.")] = False,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Discard the model in --out.")] = False,
    device: DeviceOption = Device.AUTO,
    encoding: Encoding = "utf-8",
    language: Annotated[
        str | None,
        typer.Option(
            metavar="CODE", show_default="from the words and file names", help="The data's language, such as es."
        ),
    ] = None,
    name: Annotated[str | None, _setting("--encoder", "A Hugging Face encoder, by name or folder.")] = None,
    layers: Annotated[int | None, _setting("--layers", "Use only this many of the encoder's first layers.")] = None,
    frozen_layers: Annotated[int | None, _setting("--freeze-layers", "Never train this many of them.")] = None,
    lora_rank: Annotated[
        int | None, _setting("--lora-rank", "The adapters' rank; 0 trains the layers' weights.")
    ] = None,
    window: Annotated[int | None, _setting("--window", "Pieces in one pass of the encoder.")] = None,
    max_entities: Annotated[int | None, _setting("--tau1", TAU1_HELP)] = None,
    max_mentions: Annotated[int | None, _setting("--tau2", TAU2_HELP)] = None,
    eviction: Annotated[Eviction | None, _setting("--eviction", EVICTION_HELP)] = None,
    train_eviction: Annotated[
        TrainEviction | None, _setting("--train-eviction", "Another policy than --eviction, while learning.")
    ] = None,
    condense: Annotated[Condense | None, _setting("--condense", CONDENSE_HELP)] = None,
    classifier: Annotated[
        Classifier | None, _setting("--classifier", "linear holds each entity as one vector, the mean of its mentions.")
    ] = None,
    epochs: Annotated[int | None, _setting("--epochs", "Passes over the training data.")] = None,
    max_steps: Annotated[int | None, _setting("--max-steps", "Stop after this many updates.")] = None,
    patience: Annotated[int | None, _setting("--patience", "Stop after this many epochs with no gain on dev.")] = None,
    head_epochs: Annotated[int | None, _setting("--head-epochs", "Epochs before the encoder starts to learn.")] = None,
    average_epochs: Annotated[
        int | None, _setting("--average-epochs", "At the end, also try the mean of so many last epochs' weights.")
    ] = None,
    seed: Annotated[int | None, _setting("--seed", "For weights, order, dropout and a random split.")] = None,
    optimizer: Annotated[Optimizer | None, _setting("--optimizer", "The update rule.")] = None,
    lr: Annotated[float | None, _setting("--lr", "The learning rate of the new layers.")] = None,
    encoder_lr: Annotated[float | None, _setting("--encoder-lr", "The learning rate of the encoder.")] = None,
    warmup: Annotated[float | None, _setting("--warmup", "The share of steps in which the rates rise.")] = None,
    accumulation: Annotated[int | None, _setting("--accumulation", "Documents in one update.")] = None,
    clip: Annotated[float | None, _setting("--clip", "The largest gradient norm; 0 is no limit.")] = None,
    sampling_exponent: Annotated[
        float | None, _setting("--sampling-exponent", "1 samples datasets by their size, and 0 equally.")
    ] = None,
    loss: Annotated[Loss | None, _setting("--loss", "The clusterer's loss.")] = None,
    segment_words: Annotated[int | None, _setting("--segment-words", "Cut longer documents, to save memory.")] = None,
    bfloat16: Annotated[
        bool | None, _setting("--bfloat16", "Compute in 16 bits, which is faster on a CPU that has them.")
    ] = None,
) -> None:
    """Train a MEIC-DT model, and keep the one that does best on the dev documents.

    Example: corefcli train --data litbank/
    """
    arguments = dict(locals())
    for key in ("data", "dev", "out", "resume", "overwrite", "device", "encoding"):
        del arguments[key]
    options = {key: value for key, value in arguments.items() if value is not None}
    configure(options)  # a bad value is refused before anything slow
    resuming = check_folder(out, resume, overwrite)
    if resume and not resuming:
        logger.info("There is no run to resume in %s, so a new one starts.", out)

    run = _start(data, dev or [], out, options, resuming, device, encoding)
    try:
        _follow(run)
    except KeyboardInterrupt:
        logger.info("Interrupted. The same command with --resume goes on from the last checkpoint.")
        raise
    if run.state.step < run.trainer.total_steps:
        logger.info("Stopped early: dev has not improved for %d epochs.", run.state.training.patience)
    if best := run.state.best:
        origin = f"from epoch {best.epoch}" if best.averaged == 1 else f"the mean of the last {best.averaged} epochs"
        logger.info("The model in %s is %s, with %.2f CoNLL F1 on dev. To use it:", out, origin, best.conll)
        print(f"corefcli predict in.conll out.conll --model {shlex.quote(str(out))}")


def _start(
    data: list[Path], dev: list[Path], out: Path, options: Options, resuming: bool, device: Device, encoding: str
) -> "Run":
    checkpoint = None
    if resuming:
        from corefcli.training.state import Checkpoint

        checkpoint = Checkpoint.read(out / CHECKPOINT)
        before = checkpoint.state.training
        model, training = reconfigure(options, checkpoint.options, checkpoint.state.model, before)
        if (training.epochs, training.max_steps) != (before.epochs, before.max_steps):
            logger.warning("the run's length has changed, and with it the schedule of learning rates")
    else:
        model, training = configure(options)
    if checkpoint and not model.datasets:  # format 1 took all of the data as one dataset
        datasets = {"": load_corpus(data[-1], dev[-1] if dev else None, training.seed, encoding)}
    else:
        datasets = load_datasets(data, dev, training.seed, encoding)
    corpora = list(datasets.values())

    from corefcli.meic.torch_engine import choose_device
    from corefcli.training.run import Run
    from corefcli.training.state import RunState

    if checkpoint:
        state, options = replace(checkpoint.state, model=model, training=training), checkpoint.options
    else:
        state = RunState(fit_to_data(model, datasets, options), training, digest(corpora))
    chosen = choose_device(device)
    run = Run(out, corpora, state, options, chosen, checkpoint)
    for corpus, own in run.datasets:
        logger.info(
            "Data: %s%d training and %d dev documents (%s). Singletons are %s%s.",
            *(own.name and f"{own.name} ({own.language}), ", len(corpus.train), len(corpus.dev), corpus.method),
            *("marked" if own.singletons else "left out", ", and zeros predicted" * own.zeros),
        )
    weights = sum(weight.numel() for weight in run.trainer.network.trained_weights().values())
    logger.info("Model: %s on %s, %s trained weights.", state.model.encoder.name, chosen.type, f"{weights:,}")
    if checkpoint:
        logger.info("Resuming after step %d of %d.", state.step, run.trainer.total_steps)
    return run


def _follow(run: "Run") -> None:
    from tqdm import tqdm

    with tqdm(total=run.trainer.total_steps, initial=run.state.step, unit="step", disable=None, leave=False) as bar:
        for progress in run.steps():
            bar.set_postfix(loss=f"{progress.loss:.3f}", refresh=False)
            bar.update()
            if result := progress.result:
                bar.write(
                    f"epoch {result.epoch} (step {result.step}/{bar.total}): loss {result.loss:.3f}, dev CoNLL F1 "
                    f"{result.conll:.2f} (MUC {result.muc:.2f}, B³ {result.bcub:.2f}, CEAF-φ4 {result.ceafe:.2f}, "
                    f"mentions {result.mentions:.2f}){' *' if run.state.best is result else ''}",
                    file=sys.stderr,
                )
                for each in result.datasets:
                    if len(result.datasets) > 1 or each.zero is not None:
                        zeros = "" if each.zero is None else f", zeros {each.zero:.2f}"
                        bar.write(f"  {each.name}: CoNLL F1 {each.conll:.2f}{zeros}", file=sys.stderr)
