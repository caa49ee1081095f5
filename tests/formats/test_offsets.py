"""Annotation by offsets: JSON and brat."""

import json

import pytest

import corefcli

TEXT = "Ann Lee fed her\ndog. It barked."
ANN = (
    "T1\tPerson 0 7\tAnn Lee\nT2\tPER 12 15\ther\nT3\tanimal 12 15;16 19\ther dog\nT4\tMention 21 23\tIt\n"
    "*\tCoref T1 T2\nR1\tCoreference Arg1:T4 Arg2:T3\t\nR2\tOwns Arg1:T1 Arg2:T3\n#1\tAnnotatorNotes T1\tsure\n"
)
CHAINS = [("person", ["Ann Lee", "her"]), ("animal", ["her\ndog", "It"])]
RECORD = {
    "id": "a",
    "text": TEXT,
    "char_clusters": [[[0, 7], [12, 15]], [[12, 19], [21, 23]]],
    "types": ["person", "animal"],
}


def chains(path):
    (document,) = corefcli.read(path)
    return [(entity.type, [each.text for each in entity.mentions]) for entity in document.entities]


@pytest.fixture
def brat(saved):
    saved(TEXT, "brat/a.txt")
    return saved(ANN, "brat/a.ann")


def test_brat_is_read_and_written(cli, brat, tmp_path):
    assert chains(brat) == chains(brat.parent) == CHAINS
    done = cli("convert", brat, tmp_path / "b.ann")
    assert "'Owns' (1)" in done.err
    assert (chains(tmp_path / "b.ann"), (tmp_path / "b.txt").read_text()) == (CHAINS, TEXT)
    assert "Coreference" in (tmp_path / "annotation.conf").read_text()
    assert json.loads(cli("convert", brat, "--to", "offsets").out) == RECORD


def test_corrected_annotation_and_another_text_are_not_replaced(cli, brat, saved):
    assert cli("convert", brat.with_suffix(".txt"), brat).status == 1
    other = saved("Another text.", "c.txt")
    assert cli("convert", brat, other.with_suffix(".ann")).status == 1
    assert (brat.read_text(), other.read_text(), other.with_suffix(".ann").exists()) == (ANN, "Another text.", False)


@pytest.mark.parametrize("text", [json.dumps(RECORD), json.dumps(RECORD, indent=2), json.dumps([RECORD], indent=1)])
def test_offsets_in_json_serve_as_a_key(brat, saved, text):
    key = saved(text, "json/key.json")
    assert chains(key) == CHAINS
    assert {corefcli.score(a, b)["conll"].f1 for a, b in ((key, brat), (brat.with_suffix(".txt"), key.parent))} == {100}


def test_a_span_within_a_word_is_counted(cli, saved):
    done = cli("convert", saved(json.dumps({"text": "The ex-mayor sat.", "char_clusters": [[[7, 12]], [[3, 4]]]})))
    assert json.loads(done.out)["char_clusters"] == [[[4, 12]]]
    assert "1 begin or end inside a word" in done.err
    assert "1 have no word" in done.err


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("T9\tPerson 1 8\tAnn Lee", "the text has"),
        ("T9\tPerson 1 80\tAnn", "no span"),
        ("T9\tPerson", "is not brat's"),
        ("T1\tPerson 0 3\tAnn", "used twice"),
        ("*\tCoref T1 T9", "no mention"),
    ],
)
def test_a_faulty_line_is_named(cli, brat, line, cause):
    brat.write_text(ANN.replace("R2\tOwns Arg1:T1 Arg2:T3", line))
    done = cli("convert", brat)
    assert (done.status, "a.ann:7: " in done.err, cause in done.err) == (1, True, True)


def test_a_model_is_adapted_on_brat_files(cli, brat, model, tmp_path):
    done = cli("train", "--data", brat.parent, "--init", model, "--max-steps", 1, "--out", tmp_path / "adapted")
    assert done.status == 0
    assert json.loads((tmp_path / "adapted/config.json").read_text())["datasets"][-1]["name"] == "brat"


def test_a_title_a_fence_and_numbers_with_a_point_change_nothing(saved):
    line = json.dumps(RECORD).replace("[0, 7]", "[0.0, 7.0]")
    assert chains(saved(f"My records\n```json\n{line}\n```\n", "key.jsonl")) == CHAINS
