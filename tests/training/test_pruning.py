import json
import shutil

import pytest
import torch

from corefcli.checkpoint.folder import read_config
from corefcli.checkpoint.model import load_network, save_network
from corefcli.config import EncoderConfig, ModelConfig
from corefcli.errors import CorefError
from corefcli.meic.learning.pruning import prune
from corefcli.meic.network.model import Network
from corefcli.neural.blocks import blocks_of
from tests.tiny import SHAPE, make_encoder

PIECES = torch.arange(4, 44)[None]


@pytest.mark.parametrize("rank", [0, 2])
def test_what_never_varies_is_cut_out_and_nothing_changes(tmp_path, rank):
    folder = make_encoder(tmp_path / "encoder", **{**SHAPE, "intermediate_size": 96, "max_position_embeddings": 64})
    pretrained = Network(ModelConfig(EncoderConfig(str(folder)))).encoder.model
    with torch.no_grad():
        for layer in pretrained.encoder.layer:
            layer.intermediate.dense.weight[::3], layer.intermediate.dense.bias[::3] = 0, 1
    pretrained.save_pretrained(folder := shutil.copytree(folder, tmp_path / "idle"))
    network = Network(ModelConfig(EncoderConfig(str(folder), lora_rank=rank, frozen_layers=1), width=16))
    before = network.encoder.piece_states(PIECES).detach()

    def learn():
        (network.encoder.piece_states(PIECES) * torch.randn_like(before)).sum().backward()

    prune(network, 0.1, [learn, learn])
    save_network(tmp_path, network)
    for each in (network, load_network(Network, tmp_path, read_config(tmp_path))):
        assert [block.units for block in blocks_of(each.encoder.layers)] == [2, 64, 2, 64]
        torch.testing.assert_close(each.encoder.piece_states(PIECES), before, atol=2e-3, rtol=0)


def test_a_pruned_model_recovers_and_exports(cli, model, stories, tmp_path):
    data = ("--data", stories, "--dev", stories, "--out", tmp_path / "lean")
    assert cli("train", *data, "--init", model, "--prune", 0.3, "--epochs", 4).status == 0
    whole, lean = (load_network(Network, each, read_config(each)) for each in (model, tmp_path / "lean"))
    sizes = [sum(weight.numel() for weight in each.encoder.layers.parameters()) for each in (whole, lean)]
    assert sizes[1] < 0.85 * sizes[0]
    result = cli("predict", stories, tmp_path / "out.conll", "--model", tmp_path / "lean", "--device", "cpu")
    assert "Preparing" in result.err and "warning" not in result.err
    assert json.loads(cli("score", stories, tmp_path / "out.conll", "--json").out)["conll"] > 90


def test_an_untrained_model_is_not_pruned(cli, stories, tmp_path):
    result = cli("train", "--data", stories, "--out", tmp_path / "lean", "--prune", 0.2)
    assert result.status == 1 and "add --init or --teacher" in result.err


@pytest.mark.parametrize("kept", [("3",), ("7", "f", "3", "f")])
def test_cuts_that_do_not_fit_the_encoder_are_refused(encoder, kept):
    with pytest.raises(CorefError, match="pruning does not fit"):
        Network(ModelConfig(EncoderConfig(str(encoder), kept=kept)))
