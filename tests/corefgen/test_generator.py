import json

import pytest
import torch

import corefcli
from corefcli.cli.app import run
from corefcli.config import GeneratorConfig, PretrainedConfig
from corefcli.corefgen import decoding, resolver
from corefcli.corefgen.batching import Batcher, Step
from corefcli.corefgen.generator import Generator
from corefcli.corefgen.prefix import encode_after
from corefcli.formats.reading import read_documents
from corefcli.neural import int8
from tests.tiny import clusters, make_generator

NOTE = {
    "doc_key": "note",
    "sentences": [["Ann", "saw", "her", "son"], ["He", "ran"]],
    "clusters": [[[0, 0], [2, 2]], [[2, 3], [4, 4]]],
}


@pytest.fixture(scope="module")
def t5(tmp_path_factory):
    return make_generator(tmp_path_factory.mktemp("t5"), [word for sentence in NOTE["sentences"] for word in sentence])


@pytest.fixture(scope="module")
def note(tmp_path_factory):
    path = tmp_path_factory.mktemp("data") / "note.jsonl"
    path.write_text(json.dumps(NOTE))
    return path


@pytest.fixture(scope="module")
def train(t5, note):
    return lambda out, *more: [
        str(part) for part in ["train", "--system", "corefgen", "--data", note, "--encoder", t5, "--out", out, *more]
    ]


@pytest.fixture(scope="module")
def learnt(train, tmp_path_factory):
    folder = tmp_path_factory.mktemp("generator")
    assert (
        run(train(folder, "--lora-rank", 16, "--lr", 0.004, "--epochs", 20, "--patience", 20, "--dev-examples", 12))
        == 0
    )
    return folder


@pytest.mark.parametrize("way", ["constrained", "free"])
def test_a_tiny_model_learns_a_fixture(cli, learnt, note, tmp_path, way):
    assert cli("predict", note, tmp_path / "out.jsonl", "--model", learnt, "--decoding", way).status == 0
    assert list(map(clusters, read_documents(tmp_path / "out.jsonl"))) == list(map(clusters, read_documents(note)))
    found = json.loads((tmp_path / "out.jsonl").read_text())
    assert (found["names"], found["probabilities"]) == (["Ann", "her son"], [[None, None], [None, None]])


def test_a_prefix_learns_and_resumes_to_the_same_weights(cli, train, tmp_path, monkeypatch):
    options = ("--epochs", 3, "--lr", 0.003, "--examples", 6, "--dev-examples", 1)
    assert cli(*train(tmp_path / "whole", *options)).status == 0
    losses = [epoch["loss"] for epoch in json.loads((tmp_path / "whole/training.json").read_text())["epochs"]]
    assert losses[-1] < losses[0]
    steps, loss = list(range(8)), Generator.loss
    with monkeypatch.context() as patch, pytest.raises(IndexError):
        patch.setattr(Generator, "loss", lambda *arguments: (steps.pop(), loss(*arguments))[1])
        cli(*train(tmp_path / "cut", *options))
    assert "Resuming after step 6" in cli(*train(tmp_path / "cut", "--resume")).err
    whole, cut = ((tmp_path / name / "checkpoint.safetensors").read_bytes() for name in ("whole", "cut"))
    assert whole == cut


@pytest.mark.parametrize("architecture", ["t5", "mt5"])
def test_the_logits_are_the_models_own_and_the_prefix_changes_them(tmp_path, architecture):
    generator = Generator(GeneratorConfig(PretrainedConfig(str(make_generator(tmp_path, (), architecture)))))
    prompt, pieces = generator.vocabulary.prompt(["a", "b"]), [0, 9, 10, 11]
    own = generator.model(input_ids=torch.tensor([prompt]), decoder_input_ids=torch.tensor([pieces])).logits[0]

    def logits():
        return generator.logits(generator.decode(prompt, pieces))

    assert {name.split(".")[0] for name in generator.trained_weights()} == {"prefix", "encoder_prefix"}
    assert generator.prefixes().decoder.shape[4] == 100 and not torch.allclose(logits(), own, atol=1e-3)
    generator.prefix = None
    assert not torch.allclose(logits(), own, atol=1e-3)
    generator.encoder_prefix = None
    torch.testing.assert_close(logits(), own)
    no_prefix = torch.zeros(2, 2, 1, 4, 0, 12)
    encoded = encode_after(no_prefix, generator.model.encoder, torch.tensor([prompt]))
    torch.testing.assert_close(encoded, generator.encode(prompt, None))


@pytest.mark.parametrize(("architecture", "rank"), [("t5", 0), ("mt5", 4), ("umt5", 0), ("longt5", 0)])
def test_windows_decoded_together_get_the_states_of_training(tmp_path, architecture, rank):
    folder = make_generator(tmp_path, (), architecture)
    generator = Generator(GeneratorConfig(PretrainedConfig(str(folder), lora_rank=rank), prefix_tokens=5))
    batcher = Batcher(generator)
    prompts = [generator.vocabulary.prompt(words) for words in (["a", "b"], ["c"] * 9)]
    outputs = [[0, 9, 10, 11], [0, *[12, 13, 9] * 60]]  # the second outgrows its room, and the table of distances
    memories = [batcher.encode(prompt) for prompt in prompts]
    batcher.decode([Step(memories[0], [0, 9, 14, 14]), Step(memories[1], [0, 14])])
    memories[0].length -= 2
    memories[1].length -= 1
    found = batcher.decode([Step(memories[0], outputs[0][2:]), Step(memories[1], outputs[1][1:])])
    for prompt, pieces, states in zip(prompts, outputs, found, strict=True):
        torch.testing.assert_close(states, generator.decode(prompt, pieces)[-len(states) :], atol=1e-4, rtol=1e-4)


def test_int8_gives_nearly_the_same_logits_whatever_else_is_in_the_batch(tmp_path, monkeypatch):
    monkeypatch.setattr(int8, "_LEAST_WIDTH", 1)
    generator = Generator(GeneratorConfig(PretrainedConfig(str(make_generator(tmp_path, (), "mt5")))))
    prompt, pieces = generator.vocabulary.prompt(["a", "b"]), [0, 9, 10, 11]
    with torch.no_grad():
        exact = generator.logits(generator.decode(prompt, pieces))
    generator.use_int8()
    batcher = Batcher(generator)
    (alone,) = batcher.decode([Step(batcher.encode(prompt), pieces)])
    _, beside = batcher.decode([Step(batcher.encode(prompt[1:]), [0, 12]), Step(batcher.encode(prompt), pieces)])
    torch.testing.assert_close(alone, beside)
    assert 0 < (generator.logits(alone) - exact).norm() < 0.1 * exact.norm()
    assert (generator.logits(alone, [5, 9]) - exact[:, [5, 9]]).norm() < 0.1 * exact[:, [5, 9]].norm()


@pytest.mark.parametrize("most_links", [1, 2000])
def test_documents_share_passes_and_get_what_they_get_alone(learnt, monkeypatch, most_links):
    texts = ["He saw Ann. Ann saw her son. Her son ran. " * 3, "", *["Ann saw her son. He ran.", "He ran."] * 5]
    monkeypatch.setattr(resolver, "MOST_LINKS", most_links)
    sizes, decode = [], Batcher.decode
    monkeypatch.setattr(Batcher, "decode", lambda self, steps: (sizes.append(len(steps)), decode(self, steps))[1])
    model = corefcli.load(learnt)
    alone = [model.resolve(text).entities for text in texts]
    assert set(sizes) == {1} and alone[2]
    assert [document.entities for document in model.resolve_all(texts)] == alone and max(sizes) == 8


@pytest.mark.parametrize("way", ["constrained", "free"])
def test_guessing_ahead_changes_nothing(cli, learnt, tmp_path, monkeypatch, way):
    (tmp_path / "in.txt").write_text("He saw Ann. Ann saw her son. Her son ran. He ran.")
    command = ("predict", tmp_path / "in.txt", "--model", learnt, "--decoding", way)
    guessed = cli(*command).out
    monkeypatch.setattr(decoding, "FEWEST_GUESSES", 0)
    assert cli(*command).out == guessed and json.loads(guessed)["clusters"]


@pytest.mark.parametrize("way", ["constrained", "free"])
def test_words_that_the_vocabulary_cannot_spell_survive(cli, learnt, tmp_path, way):
    sentences = [["Ann", "猫", "[0", "</s>", "\u200b", "x" * 5000], ["ran"] * 20]
    (tmp_path / "in.jsonl").write_text(json.dumps({"sentences": sentences}))
    result = cli("predict", tmp_path / "in.jsonl", "--model", learnt, "--decoding", way, "--window", 12)
    assert json.loads(result.out)["sentences"] == sentences


@pytest.mark.parametrize(("mode", "stage"), [((), "decode"), (("--train",), "backward")])
def test_profile_knows_the_system(cli, learnt, note, mode, stage):
    (found,) = json.loads(cli("profile", note, "--model", learnt, "--json", *mode).out)["documents"]
    assert (found["words"], found["mentions"], found["tau1"]) == (6, 4, None) and found["seconds"][stage] > 0
    assert stage in cli("profile", note, "--model", learnt, *mode).out


def test_the_other_systems_options_are_refused(cli, learnt, model, train, note, encoder, tmp_path):
    for command, cause in [
        (("predict", note, "--model", learnt, "--tau1", 5), "--tau1 does not apply"),
        (("predict", note, "--model", learnt, "--threshold", 0.5), "--threshold does not apply"),
        (("predict", note, "--model", learnt, "--gold-mentions"), "--gold-mentions does not apply"),
        (("predict", note, "--model", learnt, "--backend", "onnx"), "onnx does not apply"),
        (("predict", note, "--model", model, "--decoding", "free"), "--decoding does not apply"),
        (train(tmp_path, "--freeze-layers", 1), "--freeze-layers does not apply"),
        (train(tmp_path, "--encoder", encoder), "has no decoder"),
        (("train", "--data", note, "--out", tmp_path, "--examples", 5), "--examples does not apply"),
    ]:
        result = cli(*command)
        assert (result.status, result.out) == (1, "") and cause in result.err
