"""A prediction says how it was made, and `--resume` and the guard against overwriting go by that."""

import hashlib
import json

import pytest

import corefcli
from corefcli.formats.replacing import stated_provenance
from tests.formats.support import validator_errors


@pytest.fixture
def predict(cli, model):
    return lambda *arguments: cli("predict", *arguments, "--model", model, "--backend", "torch")


@pytest.mark.parametrize("name", ["out.jsonl", "out.conllu", "out.html"])
def test_outputs_say_how_they_were_made(predict, model, stories, tmp_path, name):
    out = tmp_path / name
    assert predict(stories, out, "--tau1", 7).status == 0
    first = out.read_bytes()
    assert stated_provenance(out) == {
        "version": corefcli.__version__,
        "model": model.name,
        "sha256": hashlib.sha256((model / "model.safetensors").read_bytes()).hexdigest()[:16],
        "options": {"tau1": 7, "tau2": 30, "recall": True, "eviction": "saes", "condense": "irp", "backend": "torch"},
        "language": "en",
        "conventions": "stories",
    }
    assert (predict(stories, out, "--tau1", 7).status, out.read_bytes()) == (0, first)
    if name == "out.conllu":
        assert not validator_errors(out)
        assert next(corefcli.read(out)).provenance["options"]["tau1"] == 7
        assert predict(out).out.count("# corefcli") == 3


def test_resolved_records_keep_to_their_own_fields(predict, saved):
    assert list(json.loads(predict(saved('{"text": "Ann left."}'), "--to", "resolved").out)) == ["text", "resolved"]


@pytest.mark.parametrize("format", ["conll2012", "corefud", "jsonlines", "html", "mentions"])
def test_resume_makes_again_what_was_made_in_another_way(predict, saved, tmp_path, format):
    def skipped(*options):
        result = predict(tmp_path / "in", tmp_path / "out", "--to", format, "--resume", *options)
        assert result.status == 0, result.err
        return "1 of 1 files are finished" in result.err

    saved("Ann left.", "in/a.txt")
    assert [skipped(), skipped(), skipped("--tau2", 5), skipped("--tau2", 5)] == [False, True, False, True]
    assert (tmp_path / "out/.corefcli").exists() == (format in ("conll2012", "mentions"))
    next((tmp_path / "out").glob("a.*")).write_text("")
    assert not skipped("--tau2", 5)
