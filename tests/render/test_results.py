"""Resolved text and tables."""

import csv

import pytest

import corefcli
from tests.cast.support import resolved
from tests.cast.test_speakers import talk
from tests.formats.support import transform


@pytest.fixture
def result(tmp_path):
    def make(marked, **request):
        resolved(tmp_path, marked, **request)
        return next(corefcli.read(tmp_path / "out.jsonl"))

    return make


@pytest.mark.parametrize(
    ("marked", "text"),
    [
        (
            "[Ines Duarte|0] met [Karl|1].  [He|1] thanked [her|0].\r\n[Her|0] sister was pleased.",
            "Ines Duarte met Karl.  Karl thanked Ines Duarte.\r\nInes Duarte's sister was pleased.",
        ),
        (
            "[A goose|0] came, and [it|0] hissed. [Its|0] wing hurt.",
            "A goose came, and the goose hissed. The goose's wing hurt.",
        ),
        (
            "[Ann|0]: [she|0]’d gone, [she|0]’d go, [she|0]’s been, [she|0]’s late.",
            "Ann: Ann had gone, Ann would go, Ann has been, Ann is late.",
        ),
        ("[Ann|0]: let [her|0] go, give [her|0] a pen, take [hers|0].", "Ann: let Ann go, give Ann a pen, take Ann's."),
        ("[The boys|0] lost [their|0] way; [they|0]'re late.", "The boys lost the boys' way; the boys are late."),
        ("[The firm|0] says [they|0] are sorry.", None),
        ("[Ann|0] hurt [herself|0]. “[I|0] fell, didn't [she|0]?” [He|1] ran and [he|1] hid.", None),
        (
            "[Ann|0] came. [He|0] thanked [her|0], and [she|0] sat.",
            "Ann came. He thanked Ann, and Ann sat.",
        ),
        ("[My son|0] came. [He|0] sat.", None),
    ],
)
def test_pronouns_are_replaced_where_that_is_right(result, marked, text):
    document = result(marked, cast_from=10**9)
    assert document.resolved == (text or document.text)


def test_a_pronoun_inside_a_name_is_replaced_too(cli, saved):
    words = '[["Ann", "saw", "her", "son", "."], ["He", "ran", "."]]'
    record = f'{{"sentences": {words}, "clusters": [[[0, 0], [2, 2]], [[2, 3], [5, 5]]]}}\n'
    text = "Ann saw Ann's son .\nAnn's son ran .\n"
    assert cli("convert", saved(record * 2), "--to", "resolved").out == text + "\n" + text


def test_the_tables_are_the_same_in_files_and_in_python(result, tmp_path):
    document = result("Chapter 1\n\n" + talk())
    for name in ("mentions", "quotations", "cast", "network"):
        transform(tmp_path / "out.jsonl", path := tmp_path / f"{name}.csv", target_format=name)
        with path.open(encoding="utf-8-sig", newline="") as file:
            assert list(csv.DictReader(file)) == [
                {key: "" if value is None else str(value) for key, value in row.items()} for row in document.rows(name)
            ]
    first = {"document": "tale", "entity": 0, "name": "Bram", "type": "person", "text": "you"}
    assert document.rows()[0] == first | {"start_char": 17, "end_char": 20, "chapter": "Chapter 1", "probability": 0.9}
    assert [(row["speaker"], row["text"]) for row in document.rows("quotations")][1] == ("Bram", "“I have not,”")
    (edge,) = document.rows("network")
    assert list(edge.values()) == ["Ada", "Bram", "Undirected", 7, 3, 4]


def test_a_file_with_no_speakers_says_so(cli, stories):
    assert "has no speakers" in cli("convert", stories, "--to", "quotations").err


def test_a_multiword_token_is_shown_as_the_file_spells_it(saved):
    rows = ["1 Casa Entity=(e1--1", "2-3 del _", "2 de _", "3 el _", "4 mar Entity=e1)"]
    lines = ["{}\t{}\t_\t_\t_\t_\t_\t_\t_\t{}\n".format(*row.split()) for row in rows]
    (document,) = corefcli.read(saved("# global.Entity = eid-etype-head-other\n" + "".join(lines) + "\n"))
    assert (document.text, document.entities[0].name, len(document.words)) == ("Casa del mar\n", "Casa del mar", 4)
