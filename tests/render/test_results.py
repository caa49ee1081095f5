"""Results as tables."""

import csv
import json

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


def test_the_tables_are_the_same_in_files_and_in_python(result, tmp_path):
    document = result("Chapter 1\n\n" + talk())
    for name in ("mentions", "quotations", "cast", "network", "chapters"):
        transform(tmp_path / "out.jsonl", path := tmp_path / f"{name}.csv", target_format=name)
        with path.open(encoding="utf-8-sig", newline="") as file:
            assert list(csv.DictReader(file)) == [
                {key: "" if value is None else str(value) for key, value in row.items()} for row in document.rows(name)
            ]
    first = {"document": "tale", "entity": 0, "name": "Bram", "type": "person", "text": "you"}
    assert document.rows()[0] == first | {"start_char": 17, "end_char": 20, "chapter": "Chapter 1", "probability": 0.9}
    assert [(row["speaker"], row["text"]) for row in document.rows("quotations")][1] == ("Bram", "“I have not,”")
    (edge,) = document.rows("network")
    assert list(edge.values()) == ["Ada", "Bram", "Undirected", 7, 3, 4, "tale"]


def test_a_file_with_no_speakers_says_so(cli, stories):
    assert "has no speakers" in cli("convert", stories, "--to", "quotations").err


def test_a_multiword_token_is_shown_as_the_file_spells_it(saved):
    rows = ["1 Casa Entity=(e1--1", "2-3 del _", "2 de _", "3 el _", "4 mar Entity=e1)"]
    lines = ["{}\t{}\t_\t_\t_\t_\t_\t_\t_\t{}\n".format(*row.split()) for row in rows]
    (document,) = corefcli.read(saved("# global.Entity = eid-etype-head-other\n" + "".join(lines) + "\n"))
    assert (document.text, document.entities[0].name, len(document.words)) == ("Casa del mar\n", "Casa del mar", 4)


def test_two_marys_stay_two(cli, saved):
    record = {"sentences": [["Mary", "met", "Tom", "."]], "clusters": [[[0, 0]], [[2, 2]]]}
    books = saved("".join(json.dumps({"doc_key": name} | record) + "\n" for name in "ab"))
    cast = list(csv.DictReader(cli("convert", books, "--to", "cast").out.lstrip("\ufeff").splitlines()))
    assert [(row["name"], row["document"]) for row in cast] == [
        ("Mary", "a"),
        ("Tom", "a"),
        ("Mary", "b"),
        ("Tom", "b"),
    ]
    table = saved("name,aliases,document\nMary Lee,Mary,a\nMary Roe,Mary,b\n", "cast.csv")
    lines = cli("convert", books, "--cast", table).out.splitlines()
    assert [json.loads(line)["names"][0] for line in lines] == ["Mary Lee", "Mary Roe"]


def test_mentions_and_spoken_words_are_counted_by_chapter(result):
    text = (
        "Chapter 1\n\n“I don't know,” said [Ann|0].\n\nChapter 2\n\n[Ann|0] saw [Bob|1]. “Go away now,” said [Bob|1]."
    )
    assert [tuple(row.values())[1:] for row in result(text).rows("chapters")] == [
        (1, "Chapter 1", "Ann", 1, 3),
        (2, "Chapter 2", "Ann", 1, 0),
        (2, "Chapter 2", "Bob", 2, 3),
    ]
