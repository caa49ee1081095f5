import gzip
import json
import os
import shutil
import subprocess
import sys

import pytest

from corefcli import __version__

PARTS = ("recall", "precision", "f1")


@pytest.fixture
def key(fixtures):
    return fixtures / "scoring/key.conll"


@pytest.fixture
def response(fixtures):
    return fixtures / "scoring/response.conll"


@pytest.fixture
def edited(key, tmp_path):
    """A copy of the key, changed by a function of its text."""

    def write(change):
        path = tmp_path / "edited"
        path.write_bytes(change(key.read_text()).encode())
        return path

    return write


@pytest.fixture
def folders(fixtures, tmp_path):
    for folder, side in [("gold", "key"), ("pred", "response")]:
        (tmp_path / folder).mkdir()
        shutil.copy(fixtures / f"scoring/{side}.conll", tmp_path / folder / "hard.conll")
        (tmp_path / folder / "easy.conll").write_text(first_document((fixtures / "scoring/key.conll").read_text()))
    return tmp_path / "gold", tmp_path / "pred"


@pytest.fixture
def scored(cli):
    def run(*arguments):
        result = cli("score", *arguments, "--json")
        assert result.status == 0, result.err
        return json.loads(result.out)

    return run


def first_document(text):
    return text[: text.index("#begin document (ferry)")]


def rows(output):
    return {line.split()[0]: line.split()[1:] for line in output.splitlines() if line}


def test_the_table_has_the_digits_of_scorer_pl(cli, key, response):
    result = cli("score", key, response)
    table = rows(result.out)
    assert (result.status, result.err) == (0, "")
    assert {
        name: " ".join(table[name]) for name in ("muc", "bcub", "ceafe", "ceafm", "blanc", "mentions", "conll")
    } == {
        "muc": "57.14 66.66 61.53",
        "bcub": "63.69 73.21 68.12",
        "ceafe": "69.76 61.04 65.11",
        "ceafm": "71.42 71.42 71.42",
        "blanc": "57.10 57.50 56.88",
        "mentions": "85.71 85.71 85.71",
        "conll": "64.92",
    }
    assert "zero" not in table


@pytest.mark.parametrize(
    ("options", "official"),
    [
        ("", "80.00 82.28 88.57 87.50 77.24 75.00 81.82 50.00 83.62"),
        ("--match exact", "40.00 47.55 58.57 62.50 39.51 30.00 81.82 50.00 48.71"),
        ("--match partial", "60.00 66.41 75.24 75.00 58.37 55.56 81.82 50.00 67.21"),
        ("--singletons", "80.00 77.50 75.92 82.35 70.07 70.59 78.26 50.00 77.80"),
        ("--zero-match linear", "60.00 64.02 79.05 75.00 54.15 53.85 81.82 0.00 67.69"),
    ],
)
def test_the_table_has_the_digits_of_corefud_scorer(cli, fixtures, options, official):
    result = cli("score", fixtures / "scoring/key.conllu", fixtures / "scoring/response.conllu", *options.split())
    names = ["muc", "bcub", "ceafe", "ceafm", "blanc", "lea", "mor", "zero", "conll"]
    assert [rows(result.out)[name][-1] for name in names] == official.split()
    assert result.err == ""


def test_json(scored, key, response):
    result = scored(key, response)
    assert list(result) == ["conll", "metrics", "signature"]
    assert list(result["metrics"]) == ["muc", "bcub", "ceafe", "ceafm", "blanc", "lea", "mor", "zero", "mentions"]
    assert result["metrics"]["muc"] == pytest.approx({"recall": 400 / 7, "precision": 400 / 6, "f1": 800 / 13})
    assert result["conll"] == pytest.approx(sum(result["metrics"][name]["f1"] for name in ("muc", "bcub", "ceafe")) / 3)
    assert result["signature"] == (
        f"corefcli:{__version__}|rules:scorer.pl-8.01|match:exact|singletons:yes|zero-match:dependent"
    )


def test_the_recorded_official_cases(scored, shared):
    folder = shared / "scorer-cases"
    cases = [json.loads(line) for line in (folder / "expected.jsonl").read_text().splitlines()]
    assert cases
    for case in cases:
        metrics = scored(folder / case["key"], folder / case["response"], *case["options"])["metrics"]
        for name, official in case["expected"].items():
            assert [metrics[name][part] for part in PARTS] == pytest.approx(official, abs=0.0101), (case, name)


@pytest.mark.parametrize("suffix", ["conllu", "jsonl"])
def test_the_response_may_have_another_format(cli, scored, key, response, tmp_path, suffix):
    converted = tmp_path / f"response.{suffix}"
    assert cli("convert", response, converted).status == 0
    assert scored(key, converted) == scored(key, response)


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace("part 000", "part 0"),
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace("\n\n", "\n\n\n").rstrip(),
        lambda text: text.replace("\n\n", "\n"),
        lambda text: text.removeprefix(first_document(text)) + first_document(text),
    ],
    ids=["part 0", "Windows", "blank lines", "other sentence breaks", "other order"],
)
def test_harmless_differences(cli, key, edited, change):
    assert cli("score", key, edited(change)) == cli("score", key, key)


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (first_document, [], "key.conll:23: document 'ferry_0' is not in the response; --allow-missing"),
        (lambda text: "", [], "document 'mill_0' is not in the response"),
        (lambda text: text.replace("(mill)", "(hill)"), [], "not in the response (the response has 'hill_0')"),
        (lambda text: text + first_document(text).replace("(mill)", "(x)"), [], "'x_0' is not in the key"),
        (
            lambda text: text.replace("mill\t0\t3\tflour\t-\n", ""),
            ["--allow-missing"],
            "edited:1: document 'mill_0' has 17 words, but 18 in the key; "
            "they first differ at sentence 2, word 4: the key has 'flour', the response 'and'",
        ),
        (lambda text: text.replace("mill\t0\t8\t.\t-\n", ""), [], "the key has '.', the response 'He'"),
        (lambda text: text.replace("ferry\t0\t6\t.\t-\n", ""), [], "word 7: the key has '.', the response nothing"),
        (lambda text: text.replace("flour", "bread"), ["--strict"], "in 1 word(s), first at sentence 2, word 4"),
        (lambda text: text.replace("miller\t1)", "miller\t-"), [], "edited:4: "),
        (str, ["--samples", "0"], "--samples is 0"),
        (str, ["--seed", "-1"], "--seed is -1"),
        (str, ["--compare", "no-such-file"], "no-such-file"),
    ],
)
def test_refusals_are_one_line(cli, key, edited, change, options, message):
    result = cli("score", key, edited(change), *options)
    assert (result.status, result.out, result.err.count("\n")) == (1, "", 1)
    assert message in result.err


def test_standard_input_serves_one_file_only(cli):
    assert "read only once" in cli("score", "-", "-").err


@pytest.mark.parametrize(
    ("change", "options", "muc", "message"),
    [
        (first_document, ["--allow-missing"], "71.42 100.00", "the response lacks 1 document(s)"),
        (
            lambda text: text + first_document(text).replace("(mill)", "(x)"),
            ["--allow-missing"],
            "100.00 100.00",
            "the key lacks 1 document(s)",
        ),
        (
            lambda text: text.replace("and", "or"),
            [],
            "100.00 100.00",
            "differ in 2 word(s), first in document 'mill_0'",
        ),
        (lambda text: text.replace("she\t(0)", "she\t(0)|(9)"), [], "100.00 100.00", "1 repeated span(s)"),
        (str, ["--match", "head"], "100.00 100.00", "--match exact"),
        (str, ["--bootstrap"], "100.00 100.00", "say little with only 2"),
    ],
)
def test_warnings_are_one_line(cli, key, edited, change, options, muc, message):
    result = cli("score", key, edited(change), *options)
    assert (result.status, rows(result.out)["muc"][:2], result.err.count("\n")) == (0, muc.split(), 1)
    assert message in result.err


def test_repeated_names_are_all_scored(cli, edited):
    twice = edited(lambda text: text.replace("(ferry)", "(mill)"))
    result = cli("score", twice, twice, "--per-document", "--json")
    assert [document["conll"] for document in json.loads(result.out)["documents"]] == [100, 100]
    assert "1 document(s) repeat an earlier name" in result.err


def test_empty_files_score_zero(scored, edited):
    empty = edited(lambda text: "\n")
    result = scored(empty, empty, "--bootstrap", "--compare", empty)
    assert (result["conll"], result["intervals"]["conll"], result["comparison"]["p_values"]["conll"]) == (0, [0, 0], 1)


def test_per_document(scored, key, response):
    documents = scored(key, response, "--per-document")["documents"]
    assert [(d["name"], d["metrics"]["muc"]["recall"]) for d in documents] == [("mill_0", 60), ("ferry_0", 50)]


def test_names_are_neither_markup_nor_shortened(cli, edited):
    name = "[/red][bold]:smile:" + "x" * 200
    path = edited(lambda text: text.replace("(mill)", f"({name})"))
    assert rows(cli("score", path, path, "--per-document").out)[f"{name}_0"][-1] == "100.00"


def test_folders_give_the_macro_average_and_the_pooled_score(cli, scored, folders):
    hard = folders[1] / "hard.conll"
    hard.with_suffix(".conll.gz").write_bytes(gzip.compress(hard.read_bytes()))
    hard.unlink()
    result = scored(*folders, "--per-document")
    assert {d["name"]: round(d["conll"], 2) for d in result["datasets"]} == {"easy.conll": 100, "hard.conll": 64.92}
    assert result["metrics"]["muc"]["recall"] == pytest.approx((100 + 400 / 7) / 2)
    assert result["pooled"]["metrics"]["muc"]["recall"] == pytest.approx(100 * (5 + 4) / (5 + 7))
    assert [d["dataset"] for d in result["documents"]] == ["easy.conll", "hard.conll", "hard.conll"]
    assert result["signature"].endswith("|average:macro")
    table = rows(cli("score", *folders).out)
    assert (table["hard.conll"][-1], table["conll"], table["pooled"][0]) == ("64.92", ["82.46"], "78.26")


def test_a_missing_file_can_count_as_zero(scored, folders):
    (folders[1] / "hard.conll").rename(folders[1] / "other.conll")
    assert scored(*folders, "--allow-missing")["conll"] == 50


def test_each_file_of_a_folder_keeps_its_own_rules(scored, fixtures, folders):
    for folder, side in zip(folders, ["key", "response"], strict=True):
        shutil.copy(fixtures / f"scoring/{side}.conllu", folder / "ud.conllu")
    result = scored(*folders)
    assert (round(result["datasets"][-1]["conll"], 2), result["pooled"]) == (83.62, None)
    assert result["signature"].count("rules:") == 2


def test_a_folder_against_a_file_is_one_dataset(scored, key, response, folders):
    (folders[0] / "easy.conll").unlink()
    assert scored(folders[0], response) == scored(key, response)


def test_statistics(cli, scored, key, response):
    options = "--bootstrap", "--compare", key, "--samples", 400, "--seed", 7
    result = scored(key, response, *options)
    assert result["intervals"]["muc"] == pytest.approx([50, 200 / 3])  # the two documents' own scores
    assert result["comparison"]["conll"] == 100
    assert result["comparison"]["p_values"]["conll"] == pytest.approx(0.5, abs=0.1)
    assert result["signature"].endswith("|samples:400|seed:7")
    assert rows(cli("score", key, response, *options).out)["muc"][3:8] == ["50.00", "to", "66.67", "100.00", "-38.46"]


def test_folders_are_compared_by_their_macro_averages(scored, folders):
    comparison = scored(*folders, "--compare", folders[1])["comparison"]
    assert (round(comparison["conll"], 2), comparison["p_values"]["conll"]) == (82.46, 1)


def program(*arguments, python=(), **options):
    command = [sys.executable, *python, "-c", "from corefcli.cli.app import main; main()", "score", *arguments]
    return subprocess.run(command, stderr=subprocess.PIPE, **{"stdout": subprocess.PIPE, **options})


def test_a_piped_key_serves_two_responses(key, response):
    result = program("-", response, "--compare", key, "--json", input=key.read_bytes())
    assert json.loads(result.stdout)["comparison"]["conll"] == 100


def test_a_closed_pipe_ends_quietly(key):
    reader, writer = os.pipe()
    os.close(reader)
    assert program(key, key, stdout=writer).stderr == b""
    os.close(writer)


def test_help_loads_no_heavy_library():
    result = program("--help", python=["-X", "importtime"])
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.decode().splitlines()}
    assert "corefcli.scoring" in imported
    assert not imported & {"numpy", "scipy", "torch"}
