import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
import torch

from corefcli.cli.app import run
from corefcli.config import Device, EncoderConfig
from corefcli.formats.reading import read_documents
from corefcli.meic.learning.teaching import take_over_heads
from corefcli.meic.network.model import Heads, Network
from corefcli.meic.text.passages import cut_passages
from corefcli.meic.text.pieces import CASE_STEP
from corefcli.training.data.teacher import Teacher
from corefcli.training.options import find_teacher
from tests.tiny import SHAPE, document_of, make_encoder, make_network


@pytest.fixture(scope="module")
def teach(stories, model, fixtures, tmp_path_factory):
    words = {word for document in read_documents(stories) for sentence in document.sentences for word in sentence.words}
    shape = {**SHAPE, "hidden_size": 48, "max_position_embeddings": 64}
    encoder = make_encoder(tmp_path_factory.mktemp("encoder"), words, seed=1, **shape)
    data = ["--data", stories, "--dev", stories, "--unlabelled", fixtures / "paragraph.txt"]
    options = ["--teacher", model, "--recipe", "small", "--encoder", encoder, "--encoder-lr", 0.002, "--tau1", 20]
    return lambda out, *more: list(map(str, ["train", *data, *options, "--out", out, *more]))


@pytest.fixture(scope="module")
def student(teach, tmp_path_factory):
    folder = tmp_path_factory.mktemp("student")
    assert run(teach(folder, "--epochs", 12, "--patience", 12)) == 0
    return folder


def test_a_student_answers_much_as_its_teacher_does(cli, student, stories, tmp_path):
    assert cli("predict", stories, tmp_path / "out.conll", "--model", student, "--backend", "torch").status == 0
    assert json.loads(cli("score", stories, tmp_path / "out.conll", "--json").out)["conll"] > 90
    config = json.loads((student / "config.json").read_text())
    assert (config["max_entities"], config["shortlist"], config["encoder"]["capitals"]) == (20, 8, True)


def test_a_resumed_run_does_not_encode_again_and_ends_the_same(cli, teach, student, tmp_path, monkeypatch):
    first, second = (shutil.copytree(student, tmp_path / name) for name in "ab")
    shutil.rmtree(first / "teacher-states")
    assert cli(*teach(first, "--resume", "--epochs", 13, "--patience", 13)).status == 0
    monkeypatch.setattr("corefcli.training.data.teacher.replace_file", None)
    assert cli(*teach(second, "--resume", "--epochs", 13, "--patience", 13)).status == 0
    assert (first / "checkpoint.safetensors").read_bytes() == (second / "checkpoint.safetensors").read_bytes()


def test_a_lesson_has_the_teachers_states_of_its_own_words(model, encoder, stories, tmp_path):
    teacher = Teacher(*find_teacher(str(model)), tmp_path, Device.CPU)
    document, network = next(read_documents(stories)), make_network(encoder)
    whole, cut = (
        list(teacher.lessons([document], teacher.config.datasets[0], True, network.encoder.splitter, network.config, n))
        for n in (5000, 9)
    )
    assert len(cut) > 2 and [len(each.teacher_states()) for each in cut] == [len(each.example.words) for each in cut]
    assert (np.concatenate([each.teacher_states() for each in cut]) == whole[0].teacher_states()).all()


def test_heads_that_are_taken_over_give_the_same_from_the_same_facts(encoder):
    network, student = make_network(encoder), Heads()
    student.add_heads(network.config, 40)
    own = torch.randn(4000, 40)
    theirs = own @ torch.randn(40, 32) / 6 + 1
    take_over_heads(student, network, own, theirs)
    dataset, sites = torch.tensor([0]), torch.tensor([[0, 3], [2, 8], [0, 0], [0, 0]])
    found, wanted = (
        [*heads.extractor(states[:9], dataset), heads.embedder(states[:9], dataset, sites)]
        for heads, states in ((student, own), (network, theirs))
    )
    torch.testing.assert_close(found, wanted, atol=0.1, rtol=0.1)


def test_an_uncased_encoder_is_told_of_capitals(encoder):
    config = EncoderConfig(str(encoder), frozen_layers=0, frozen_embeddings=True, capitals=True)
    network = Network(replace(make_network(encoder).config, encoder=config))
    (passage,) = cut_passages(document_of("a B CD").sentences, network.encoder.splitter, 64)
    assert (passage.windows[0].pieces // CASE_STEP).tolist() == [0, 0, 1, 2, 2, 0]
    network.encode(passage).square().sum().backward()
    (cases,) = [weight for name, weight in network.trained_weights().items() if "embeddings" in name]
    assert cases.grad.any(1).tolist() == [False, True, True]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--unlabelled {stories}", "add --teacher"),
        ("--teacher {model} --data other={stories}", "has not learnt a dataset named other"),
        ("--teacher {model} --system corefgen", "--teacher does not apply"),
        ("--teacher {model} --classifier linear", "its teacher's --classifier"),
    ],
)
def test_refusals(cli, stories, model, tmp_path, options, message):
    result = cli("train", "--data", stories, "--out", tmp_path, *options.format(stories=stories, model=model).split())
    assert result.status == 1 and message in result.err
