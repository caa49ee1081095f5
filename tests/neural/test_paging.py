import sys

import psutil
import pytest
import torch
from safetensors.torch import load_file, save_file

from corefcli.neural.paging import releaser


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells")
@pytest.mark.parametrize("changed", [False, True])
def test_only_what_can_be_read_again_leaves_memory(tmp_path, changed):
    save_file({"weight": torch.ones(2**20)}, path := tmp_path / "model.safetensors")
    mapped, own = load_file(path)["weight"], torch.ones(2**20)
    if changed:
        mapped[0] = 2
    assert mapped.sum() == 2**20 + changed
    releaser([mapped, own])()
    resident = sum(each.rss for each in psutil.Process().memory_maps() if each.path == str(path))
    assert (resident > 0) == changed
    assert (mapped.sum(), own.sum()) == (2**20 + changed, 2**20)
