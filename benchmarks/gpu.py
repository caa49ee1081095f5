"""Checks every path that a GPU takes, with no network, and prints speed and the MEIC-DT paper's Table 3.

    python -m benchmarks.gpu [--device cuda|mps|cpu]

The encoders have random weights, and the sizes of roberta-base and t5-base apart from their vocabularies. The text is
the test stories, repeated to the length of a LitBank document. So its scores mean nothing, and its costs are real.
"""

import argparse
import io
import json
import tempfile
from contextlib import redirect_stdout
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from corefcli.cli.app import run
from corefcli.document import Document, Entity, Mention
from corefcli.formats.reading import read_documents
from corefcli.formats.writing import write_documents
from tests.tiny import SHAPE, make_encoder, make_generator

STORIES = Path(__file__).resolve().parent.parent / "fixtures" / "stories.conll"
LEAST_AGREEMENT = 90  # CoNLL F1 of the device's result against the CPU's; 16 bits change a few links
MOST_MISCOUNT, WORKSPACE_MB = 0.15, 100  # CUDA's own count includes its libraries' workspaces


class Sizes(NamedTuple):
    encoder: dict[str, int]
    generator: dict[str, int]
    words: int
    steps: int
    limits: tuple[tuple[int, int], ...]


REAL = Sizes(
    {"window": 512, "hidden_size": 768, "num_hidden_layers": 12, "num_attention_heads": 12, "intermediate_size": 3072},
    {"d_model": 768, "d_kv": 64, "d_ff": 3072, "num_layers": 12, "num_heads": 12},
    2000,
    150,
    ((10, 10), (10, 20), (10, 30), (30, 30), (50, 30)),
)
TINY = Sizes({**SHAPE, "max_position_embeddings": 64}, {}, 1, 4, ((50, 30),))


def corefcli(*arguments: object) -> str:
    with redirect_stdout(io.StringIO()) as output:
        if run(list(map(str, arguments))):
            raise SystemExit(f"failed: corefcli {' '.join(map(str, arguments))}")
    return output.getvalue()


def long_document(words: int) -> Document:
    """Each story's first entity goes on through all of its repeats, so that both limits are reached."""
    stories = list(read_documents(STORIES))
    document = Document("long", ())
    entities: dict[object, list[Mention]] = {}
    while document.word_count < words:
        for story in stories:
            offset = document.word_count
            for number, entity in enumerate(story.entities):
                own = entities.setdefault((offset, number) if number else story.key, [])
                own += [mention.shifted(offset) for mention in entity.mentions]
            document = replace(document, sentences=document.sentences + story.sentences)
    return document.with_entities(Entity(tuple(mentions)) for mentions in entities.values())


def train_and_resume(out: Path, steps: int, device: str, *options: object) -> bool:
    start = ("train", "--data", STORIES, "--dev", STORIES, "--out", out, "--device", device)
    corefcli(*start, "--epochs", steps, "--patience", steps, "--max-steps", steps - 1, *options)
    corefcli(*start, "--resume", "--max-steps", steps)
    return json.loads((out / "training.json").read_text())["epochs"][-1]["step"] == steps


def check(device: str, sizes: Sizes) -> bool:
    results: dict[str, bool] = {}
    with tempfile.TemporaryDirectory() as name:
        folder, document = Path(name), long_document(sizes.words)
        write_documents([document], text := folder / "long.jsonl")
        words = {word for sentence in document.sentences for word in sentence.words}
        encoder = ("--encoder", make_encoder(folder / "encoder", words, **sizes.encoder))
        generator = ("--encoder", make_generator(folder / "t5", words, **sizes.generator), "--system", "corefgen")
        for model, steps, options in (
            ("transformer", sizes.steps, encoder),
            ("linear", 2, (*encoder, "--classifier", "linear")),
            ("corefgen", 2, (*generator, "--examples", 2, "--dev-examples", 1, "--window-sentences", 1)),
        ):
            results[f"{model}: trains and resumes"] = train_and_resume(folder / model, steps, device, *options)

        def on(own: str, model: str) -> tuple[object, ...]:
            return "--model", folder / model, "--backend", "torch", "--device", own

        for own in ("cpu", device):
            corefcli("predict", STORIES, folder / f"{own}.conll", "--gold-mentions", *on(own, "transformer"))
        agreement = json.loads(corefcli("score", folder / "cpu.conll", folder / f"{device}.conll", "--json"))["conll"]
        results[f"prediction agrees with the CPU's ({agreement:.1f} CoNLL F1)"] = agreement >= LEAST_AGREEMENT

        print("| Classifier | τ1/τ2 | Training, MB | Its clusterer | Prediction, MB | Seconds | Words a second |")
        print("|---|---|---|---|---|---|---|")
        counted: list[dict[str, Any]] = []
        for model, limits in (("linear", sizes.limits[-1:]), ("transformer", sizes.limits)):
            for tau1, tau2 in limits:
                profile = ("profile", text, "--json", "--tau1", tau1, "--tau2", tau2, *on(device, model))
                rows = [json.loads(corefcli(*profile, mode))["documents"][0] for mode in ("--train", "--gold-mentions")]
                counted += [row["memory"] for row in rows]
                (training, prediction), seconds = counted[-2:], rows[1]["seconds"]["total"]
                share = "" if training["gpu_clusterer_mb"] is None else f"{training['gpu_clusterer_mb']:,.0f}"
                print(
                    f"| {model} | {tau1}/{tau2} | {training['tensor_mb']:,.0f} | {share} "
                    f"| {prediction['tensor_mb']:,.0f} | {seconds:.2f} | {rows[1]['words'] / seconds:,.0f} |"
                )
    if device == "cuda":
        pairs = [(each["tensor_mb"], each["gpu_allocated_mb"]) for each in counted]
        ours, theirs = max(pairs, key=lambda pair: abs(pair[0] - pair[1]) - MOST_MISCOUNT * pair[1])
        close = abs(ours - theirs) <= MOST_MISCOUNT * theirs + WORKSPACE_MB
        results[f"tensor_mb is CUDA's own count (at worst {ours:,.0f} against {theirs:,.0f} MB)"] = close
    print("", *(f"{'ok' if passed else 'FAILED'}: {what}" for what, passed in results.items()), sep="\n")
    return all(results.values())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--device", default="cuda", choices=["cuda", "mps", "cpu"])
    raise SystemExit(not check(parser.parse_args().device, REAL))
