import pytest
import torch
import transformers

from corefcli.fastpath.attention import fuse_attention

SIZES = {"vocab_size": 50, "hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 32}
TOKENS = dict.fromkeys(["pad_token_id", "bos_token_id", "eos_token_id", "cls_token_id", "sep_token_id"], 0)


@pytest.mark.parametrize(
    ("config", "fused"),
    [
        (transformers.RobertaConfig(**SIZES, initializer_range=0.2), True),
        (transformers.ModernBertConfig(**SIZES, **TOKENS, initializer_range=0.2, local_attention=4), False),
    ],
)
@torch.no_grad()
def test_attention_is_fused_only_where_nothing_changes(config, fused):
    torch.manual_seed(0)
    model = transformers.AutoModel.from_config(config).eval()
    pieces = torch.randint(3, 50, (1, 40))
    expected = model(input_ids=pieces)[0]
    fuse_attention(model, lambda: model(input_ids=pieces)[0])
    assert (model.config._attn_implementation != "eager") == fused
    torch.testing.assert_close(model(input_ids=pieces)[0], expected, atol=1e-4, rtol=1e-4)
