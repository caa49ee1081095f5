import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from corefcli.checkpoint.folder import WEIGHTS, read_config
from corefcli.config import Backend, Device
from corefcli.document import Text
from corefcli.fastpath import export, store
from corefcli.formats.reading import read_documents
from corefcli.meic.resolver import MeicResolver
from corefcli.pipeline.loading import load_engine
from tests.tiny import SHAPE, make_encoder


@pytest.fixture(scope="module")
def engine(model):
    engine = load_engine(model, read_config(model), Device.CPU)
    assert engine.backend == "onnx"
    return engine


@pytest.fixture
def own_cache(engine, model, tmp_path, monkeypatch):
    """A copy of the warm cache, free to be damaged. Gives the model's entry in it."""
    warm = store.entry_for(model / WEIGHTS, read_config(model))
    monkeypatch.setenv("COREFCLI_CACHE", str(tmp_path / "cache"))
    return shutil.copytree(warm, store.entry_for(model / WEIGHTS, read_config(model)))


def test_both_backends_give_the_same_links(engine, model, stories):
    texts = [Text(document.sentences) for document in read_documents(stories)]
    fast, exact = (
        [link for text in texts for link in MeicResolver(each).resolve(text)]
        for each in (engine, load_engine(model, read_config(model), Device.CPU, Backend.TORCH))
    )
    assert [link[:2] for link in fast] == [link[:2] for link in exact]
    assert [link.mention.probability for link in fast] == pytest.approx(
        [link.mention.probability for link in exact], abs=0.05
    )


def test_a_result_does_not_depend_on_neighbours(engine, stories):
    texts = [Text(document.sentences * times) for document in read_documents(stories) for times in (4, 0, 1)]
    together = [list(found) for found in list(map(MeicResolver(engine).resolve, texts))]
    assert together == [list(MeicResolver(engine).resolve(text)) for text in texts]


@pytest.mark.parametrize("command", ["predict", "profile"])
def test_a_warm_run_imports_neither_torch_nor_transformers(engine, model, fixtures, command):
    arguments = [command, fixtures / "paragraph.txt", "--model", model, "--device", "cpu"]
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "corefcli", *arguments], capture_output=True, text=True
    )
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert done.returncode == 0
    assert "onnxruntime" in imported
    assert not imported & {"torch", "transformers"}


def test_a_run_leaves_no_telemetry_in_the_home_folder(engine, model, fixtures, tmp_path):
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(("ORT_", "XDG_"))}
    command = [sys.executable, "-m", "corefcli", "predict", fixtures / "paragraph.txt", "--model", model]
    subprocess.run([*command, "--device", "cpu"], env={**inherited, "HOME": tmp_path}, capture_output=True, check=True)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("classifier", ["transformer", "linear"])
def test_the_papers_models_export(cli, stories, tmp_path, classifier):
    settings = {**SHAPE, "max_position_embeddings": 64, "relative_attention": True, "pos_att_type": ["p2c", "c2p"]}
    encoder = make_encoder(tmp_path / "encoder", architecture="deberta-v2", **settings)
    folder = tmp_path / "model"
    options = ("--recipe", "paper", "--classifier", classifier, "--encoder", encoder, "--max-steps", 1)
    cli("train", "--data", stories, "--out", folder, *options)
    result = cli("profile", stories, "--model", folder, "--device", "cpu", "--gold-mentions", "--json")
    assert json.loads(result.out)["backend"] == "onnx", result.err


def test_a_damaged_export_is_made_again(cli, own_cache, model, stories, tmp_path, monkeypatch):
    sound = shutil.copytree(own_cache, tmp_path / "sound")
    monkeypatch.setattr(export, "export_network", lambda _, folder: shutil.copytree(sound, folder, dirs_exist_ok=True))
    expected = cli("predict", stories, "--model", model, "--device", "cpu").out
    graph = own_cache / "clusterer.onnx"
    graph.write_bytes(graph.read_bytes()[::-1])
    result = cli("predict", stories, "--model", model, "--device", "cpu")
    assert "Preparing" in result.err and "warning" not in result.err
    assert result.out == expected


def test_an_encoder_that_will_not_export_falls_back_and_is_tried_again_only_later(
    cli, own_cache, model, stories, monkeypatch
):
    attempts = []

    def refuse(*_):
        attempts.append(1)
        raise RuntimeError("unsupported operator")

    store.discard(own_cache)
    monkeypatch.setattr(export, "export_network", refuse)
    for _ in range(2):
        result = cli("profile", stories, "--model", model, "--device", "cpu", "--json")
        assert json.loads(result.out)["backend"] == "torch"
        assert "unsupported operator" in result.err
    assert len(attempts) == 1
    os.utime(own_cache / "refusal.json", (0, 0))
    cli("predict", stories, "--model", model, "--device", "cpu")
    assert len(attempts) == 2
    monkeypatch.setattr(store, "_EXPORTERS", ("numpy",))
    cli("predict", stories, "--model", model, "--device", "cpu")
    assert len(attempts) == 3


def test_a_lack_of_memory_is_one_line_and_is_not_remembered(cli, own_cache, model, stories, monkeypatch):
    def fail(*_):
        raise RuntimeError("DefaultCPUAllocator: can't allocate memory: you tried to allocate 9 bytes")

    store.discard(own_cache)
    monkeypatch.setattr(export, "export_network", fail)
    result = cli("predict", stories, "--model", model, "--device", "cpu")
    assert result.status == 1 and "this machine is out of memory" in result.err
    assert not own_cache.exists()


def test_an_unwritable_cache_falls_back(cli, model, stories, monkeypatch):
    monkeypatch.setenv("COREFCLI_CACHE", str(stories))
    result = cli("predict", stories, "--model", model, "--device", "cpu")
    assert result.status == 0
    assert "COREFCLI_CACHE" in result.err


def test_an_interrupted_export_leaves_nothing_and_the_first_of_two_stays(tmp_path):
    entry = tmp_path / ("a" * 32)
    with pytest.raises(KeyboardInterrupt), store.filling(entry):
        raise KeyboardInterrupt
    assert not list(tmp_path.iterdir())
    with store.filling(entry) as slower:
        (slower / "file").write_text("slower")
        with store.filling(entry) as faster:
            (faster / "file").write_text("faster")
    assert (entry / "file").read_text() == "faster"
    assert list(tmp_path.iterdir()) == [entry]


def test_only_the_latest_exports_are_kept(tmp_path):
    for number in range(store.KEPT_EXPORTS + 2):
        with store.filling(tmp_path / f"{number:032}") as folder:
            pass
        os.utime(folder.with_name(f"{number:032}"), (number, number))
    assert sorted(int(Path(entry).name) for entry in tmp_path.iterdir()) == list(range(2, store.KEPT_EXPORTS + 2))
