import json
import os
import socket
import subprocess
import sys

import pytest
import torch
from safetensors.torch import load_file


def test_two_processes_match_one_with_the_same_batch(cli, stories, encoder, tmp_path):
    """Three documents make one step of two, and one in which the second process has nothing to do."""
    train = ["train", "--data", stories, "--dev", stories, "--encoder", encoder, "--epochs", 4, "--device", "cpu"]
    assert cli(*train, "--out", tmp_path / "one", "--accumulation", 2).status == 0
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    torchrun = [
        "-m",
        "torch.distributed.run",
        "--nproc-per-node",
        2,
        "--master-addr",
        "127.0.0.1",
        "--master-port",
        port,
    ]
    command = [sys.executable, *torchrun, "-m", "corefcli", *train, "--out", tmp_path / "two"]
    loopback = {"GLOO_SOCKET_IFNAME": "lo0" if sys.platform == "darwin" else "lo"}
    done = subprocess.run(
        list(map(str, command)), capture_output=True, text=True, env=os.environ | loopback, check=False
    )
    assert done.returncode == 0, done.stderr
    assert (len(done.stdout.splitlines()), done.stderr.count("epoch 4 (step")) == (1, 1)

    one, two = (json.loads((tmp_path / name / "training.json").read_text())["epochs"] for name in ("one", "two"))
    assert [epoch["loss"] for epoch in two] == pytest.approx([epoch["loss"] for epoch in one], rel=1e-4)
    one, two = (load_file(tmp_path / name / "checkpoint.safetensors") for name in ("one", "two"))
    torch.testing.assert_close(two, one, atol=1e-4, rtol=1e-3)
