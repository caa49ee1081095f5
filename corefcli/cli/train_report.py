"""What `train` says while a run goes on."""

import logging
import shlex
import sys
from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path

from tqdm import tqdm

from corefcli.training.loop.curves import recording
from corefcli.training.loop.run import Run, StepReport

logger = logging.getLogger(__name__)


def complete(run: Run, out: Path) -> None:
    try:
        with nullcontext(lambda _: None) if run.group.rank else recording(out, run.state.step) as record:
            _follow(run, record)
    except KeyboardInterrupt:
        logger.info("Interrupted. The same command with --resume goes on from the last checkpoint.")
        raise
    if run.state.step < run.trainer.total_steps:
        logger.info("Stopped early: dev has not improved for %d epochs.", run.state.training.patience)
    if (best := run.state.best) and not run.group.rank:
        origin = f"from epoch {best.epoch}" if best.averaged == 1 else f"the mean of the last {best.averaged} epochs"
        logger.info("The model in %s is %s, with %.2f CoNLL F1 on dev. To use it:", out, origin, best.conll)
        print(f"corefcli predict in.conll out.conll --model {shlex.quote(str(out))}")


def introduce(run: Run, resuming: bool) -> None:
    state, group = run.state, run.group
    for corpus, own in run.datasets:
        logger.info(
            "Data: %s%d training and %d dev documents (%s). Singletons are %s%s.",
            *(own.name and f"{own.name} ({own.language}), ", len(corpus.train), len(corpus.dev), corpus.method),
            *("marked" if own.singletons else "left out", ", and zeros predicted" * own.zeros),
        )
    weights = sum(weight.numel() for weight in run.trainer.network.trained_weights().values())
    place = group.device.type + f" in {group.size} processes" * (group.size > 1)
    logger.info("Model: %s on %s, %s trained weights.", state.model.encoder.name, place, f"{weights:,}")
    if state.training.accumulation < group.size:
        logger.warning("--accumulation is less than the number of processes, so some of them have no work")
    if resuming:
        logger.info("Resuming after step %d of %d.", state.step, run.trainer.total_steps)


def _follow(run: Run, record: Callable[[StepReport], None]) -> None:
    hidden = bool(run.group.rank) or None
    with tqdm(total=run.trainer.total_steps, initial=run.state.step, unit="step", disable=hidden, leave=False) as bar:
        for progress in run.steps():
            record(progress)
            bar.set_postfix(loss=f"{progress.mean_loss:.3f}", refresh=False)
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
