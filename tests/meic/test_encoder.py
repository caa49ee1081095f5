import pytest
import torch

from corefcli.config import EncoderConfig, ModelConfig, TrainingConfig
from corefcli.errors import CorefError
from corefcli.formats.reading import read_documents
from corefcli.meic.network.model import Network
from corefcli.neural.adapters import merge_adapters
from corefcli.training.data.examples import build_examples
from corefcli.training.loop.meic_trainer import MeicTrainer
from tests.tiny import SHAPE, make_encoder

FOUR = {**SHAPE, "num_hidden_layers": 4}
DEBERTA_V3 = {"relative_attention": True, "position_buckets": 16, "pos_att_type": ["p2c", "c2p"], "share_att_key": True}
ARCHITECTURES = {
    "roberta": {**FOUR, "max_position_embeddings": 40},
    "deberta-v2": {**FOUR, **DEBERTA_V3, "position_biased_input": False, "norm_rel_ebd": "layer_norm"},
    "modernbert": {**FOUR, "bos_token_id": 2, "eos_token_id": 3, "cls_token_id": 2, "sep_token_id": 3},
    "distilbert": {"dim": 32, "n_layers": 4, "n_heads": 2, "hidden_dim": 48},
    "mt5": {"d_model": 32, "num_layers": 4, "num_heads": 2, "d_kv": 16, "d_ff": 48},
    "albert": {**FOUR, "embedding_size": 16},
}


@pytest.mark.parametrize("lora_rank", [0, 2])
@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_any_architecture_trains_and_its_reused_states_are_exact(tmp_path, stories, architecture, lora_rank):
    folder = make_encoder(tmp_path, architecture=architecture, **ARCHITECTURES[architecture])
    cut = {} if architecture == "albert" else {"layers": 3, "frozen_layers": 2}
    encoder = EncoderConfig(str(folder), lora_rank=lora_rank, mixed_layers=2, standardized=True, **cut)
    network = Network(ModelConfig(encoder, width=16))
    examples = build_examples(list(read_documents(stories))[2:], network.encoder.splitter, network.config, 5000)
    before = {name: weight.clone() for name, weight in network.encoder.named_parameters()}
    trainer = MeicTrainer(network, [examples], TrainingConfig(epochs=3))
    trainer.prepare()
    for step in range(3):
        trainer.take_step(step)

    changed = {name for name, weight in network.encoder.named_parameters() if not torch.equal(weight, before[name])}
    assert changed
    assert all(("lora" in name) == bool(lora_rank) for name in changed)
    if cut:
        top = set(network.encoder.layers[2].parameters())
        assert all(network.encoder.get_parameter(name) in top for name in changed)
    passage = examples[0].passages[0]
    states = network.encode(passage)
    assert torch.equal(trainer.encode(passage), states)
    merge_adapters(network)
    torch.testing.assert_close(network.encode(passage), states, atol=1e-4, rtol=1e-4)


def test_word_states_are_the_standardized_mean_of_every_second_layer(tmp_path):
    folder = make_encoder(tmp_path, **FOUR)
    encoder = Network(ModelConfig(EncoderConfig(str(folder), mixed_layers=3, standardized=True))).encoder
    pieces = torch.arange(60)[None]
    layers = encoder.model(pieces, output_hidden_states=True).hidden_states
    mean = (layers[2] + layers[4])[0].detach() / 2
    encoder.standardize_by(mean)
    torch.testing.assert_close(encoder.piece_states(pieces)[0], (mean - mean.mean(0)) / mean.std(0, correction=0) / 2)


def test_more_layers_than_there_are_is_refused(encoder):
    with pytest.raises(CorefError, match="has only 2"):
        Network(ModelConfig(EncoderConfig(str(encoder), layers=3)))


@pytest.mark.parametrize("missing", ["config.json", "model.safetensors", "tokenizer*"])
def test_an_incomplete_folder_is_refused(tmp_path, missing):
    for file in make_encoder(tmp_path).glob(missing):
        file.unlink()
    with pytest.raises(CorefError, match="cannot load the encoder"):
        Network(ModelConfig(EncoderConfig(str(tmp_path))))
