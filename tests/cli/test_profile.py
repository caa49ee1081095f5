import json

import pytest

from corefcli.formats.reading import read_documents


@pytest.fixture
def profile(cli, model):
    return lambda *arguments: cli("profile", *arguments, "--model", model, "--backend", "torch", "--device", "cpu")


@pytest.mark.parametrize("mode", [(), ("--train",)])
def test_counts_times_and_memory_for_each_document(profile, stories, mode):
    found = json.loads(profile(stories, "--json", *mode).out)["documents"]
    for entry, document in zip(found, read_documents(stories), strict=True):
        mentions = sum(len(entity.mentions) for entity in document.entities)
        expected = {"name": document.key, "words": document.word_count, "mentions": mentions}
        assert (expected | {"entities": len(document.entities), "evictions": 0}).items() <= entry.items()
        total = entry["seconds"].pop("total")
        assert 0 < min(entry["seconds"].values()) <= sum(entry["seconds"].values()) <= total
        assert ("backward" in entry["seconds"]) == bool(mode)
        assert entry["memory"].pop("process_mb") > 10
        assert 0 < entry["memory"].pop("tensor_mb") < 50
        assert entry["memory"] == dict.fromkeys(["gpu_allocated_mb", "gpu_reserved_mb", "gpu_clusterer_mb"])


@pytest.mark.parametrize("mode", [(), ("--train",)])
def test_several_values_give_a_sweep(profile, stories, mode):
    report = json.loads(profile(stories, "--json", "--tau1", "50,2", "--tau2", 30, "--tau2", 2, *mode).out)
    rows = {(row["tau1"], row["tau2"]): row for row in report["sweep"]}
    assert list(rows) == [(2, 2), (2, 30), (50, 2), (50, 30)]
    assert len(report["documents"]) == 12
    assert rows[2, 30]["evictions"] > rows[50, 30]["evictions"] == 0
    assert rows[50, 2]["condensations"] > rows[50, 30]["condensations"] == 0


def test_names_stay_text_in_tables_and_plots(profile, tmp_path):
    name = r"[/bold]$\nonsense$"
    (tmp_path / "in.jsonl").write_text(json.dumps({"doc_key": name, "sentences": [["Tom", "wrote"]]}))
    result = profile(tmp_path / "in.jsonl", "--plot", tmp_path / "plot.png", "--tau1", "1,2")
    assert name in result.out and "Means" in result.out
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("options", "cause"),
    [(("--tau1", "ten"), "whole numbers"), (("--tau2", "30,1"), "--tau2"), (("--plot", "a.doc"), ".png")],
)
def test_refusals(profile, stories, options, cause):
    result = profile(stories, *options)
    assert result.status == 1
    assert cause in result.err


def test_a_limit_that_was_never_reached_is_named(profile, stories):
    notes = profile(stories, "--tau1", "2,40,50", "--tau2", 2).err
    assert "τ1 = 40 " in notes and "τ2" not in notes
