import pytest
import torch

from corefcli.config import EncoderConfig, ModelConfig, TrainingConfig
from corefcli.errors import CorefError
from corefcli.formats import read_documents
from corefcli.meic.network import Network
from corefcli.training.examples import build_examples
from corefcli.training.trainer import Trainer
from tests.tiny import SHAPE, make_encoder

THREE = {**SHAPE, "num_hidden_layers": 3}
DEBERTA_V3 = {"relative_attention": True, "position_buckets": 16, "pos_att_type": ["p2c", "c2p"], "share_att_key": True}
ARCHITECTURES = {
    "roberta": {**THREE, "max_position_embeddings": 40},
    "deberta-v2": {**THREE, **DEBERTA_V3, "position_biased_input": False, "norm_rel_ebd": "layer_norm"},
    "modernbert": {**THREE, "bos_token_id": 2, "eos_token_id": 3, "cls_token_id": 2, "sep_token_id": 3},
    "distilbert": {"dim": 32, "n_layers": 3, "n_heads": 2, "hidden_dim": 48},
    "mt5": {"d_model": 32, "num_layers": 3, "num_heads": 2, "d_kv": 16, "d_ff": 48},
    "albert": {**THREE, "embedding_size": 16},
}


@pytest.mark.parametrize("lora_rank", [0, 2])
@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_any_architecture_trains_and_its_reused_states_are_exact(tmp_path, stories, architecture, lora_rank):
    folder = make_encoder(tmp_path, architecture=architecture, **ARCHITECTURES[architecture])
    cut = {} if architecture == "albert" else {"layers": 2, "frozen_layers": 1}
    network = Network(ModelConfig(EncoderConfig(str(folder), lora_rank=lora_rank, **cut), width=16))
    examples = build_examples(
        list(read_documents(stories))[2:], network.encoder.splitter, network.config.encoder.window, 5000
    )
    before = {name: weight.clone() for name, weight in network.encoder.named_parameters()}
    trainer = Trainer(network, examples, TrainingConfig(epochs=3))
    for step in range(3):
        trainer.take_step(step)

    changed = {name for name, weight in network.encoder.named_parameters() if not torch.equal(weight, before[name])}
    assert changed
    assert all(("lora" in name) == bool(lora_rank) for name in changed)
    if cut:
        top = set(network.encoder.layers[1].parameters())
        assert all(network.encoder.get_parameter(name) in top for name in changed)
    passage = examples[0].passages[0]
    states = network.encode(passage)
    assert torch.equal(trainer.encode(passage), states)
    network.encoder.merge_adapters()
    torch.testing.assert_close(network.encode(passage), states, atol=1e-4, rtol=1e-4)


def test_more_layers_than_there_are_is_refused(encoder):
    with pytest.raises(CorefError, match="has only 2"):
        Network(ModelConfig(EncoderConfig(str(encoder), layers=3)))


@pytest.mark.parametrize("missing", ["config.json", "model.safetensors", "tokenizer*"])
def test_an_incomplete_folder_is_refused(tmp_path, missing):
    for file in make_encoder(tmp_path).glob(missing):
        file.unlink()
    with pytest.raises(CorefError, match="cannot load the encoder"):
        Network(ModelConfig(EncoderConfig(str(tmp_path))))
