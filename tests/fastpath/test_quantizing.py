import pytest
import torch
from torch import nn

from corefcli.fastpath.engine import Graph
from corefcli.fastpath.quantizing import Channels, quantize


@pytest.mark.parametrize("inputs", [32, 63, 256])
@torch.no_grad()
def test_weights_use_eight_bits_and_no_two_neighbours_overflow(inputs):
    torch.manual_seed(inputs)
    model = nn.Sequential(nn.Linear(inputs, 40))
    model[0].weight.copy_(torch.distributions.StudentT(5).sample((40, inputs)))
    model[0].weight[0], model[0].weight[1] = 0, 3
    weight = model[0].weight.T.clone()
    quantize(model, "0")
    stored = model[0].weight.long()
    assert stored.abs().max() == 127
    assert (stored[:-1:2] + stored[1::2]).abs().max() <= 128
    assert ((stored * model[0].scales - weight).abs() <= model[0].scales / 1.99).all()


@torch.no_grad()
@pytest.mark.parametrize("activation", [nn.GELU(), nn.Identity()], ids=["with a floor", "gated"])
def test_a_huge_channel_or_piece_leaves_the_others_their_precision(tmp_path, activation):
    class Both(nn.Module):
        def __init__(self):
            super().__init__()
            self.widening, self.narrowing = nn.Linear(32, 64), nn.Linear(64, 32)

        def forward(self, states, neurons):
            return self.widening(states), self.narrowing(neurons)

    torch.manual_seed(0)
    model, states, neurons = Both().eval(), torch.randn(8, 32), torch.randn(8, 64)
    states[:, 3] += 500
    neurons[0] *= 500
    neurons = activation(neurons)
    expected = model(states, neurons)
    for name, rows in (("widening", states), ("narrowing", neurons)):
        quantize(model, name, Channels(rows.mean(0), (rows - rows.mean(0)).abs().amax(0), float(rows.min())))
    program = torch.onnx.export(model, (states, neurons), input_names=["input0", "input1"], dynamo=True, verbose=False)
    program.save(tmp_path / "both.onnx")
    for found, wanted in zip(Graph(tmp_path / "both.onnx")(states.numpy(), neurons.numpy()), expected, strict=True):
        assert found[1:] == pytest.approx(wanted[1:].numpy(), abs=0.05)
