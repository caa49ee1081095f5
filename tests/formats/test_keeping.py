"""What a user's files hold is kept, and read as it was meant."""

import csv
import io
import json
import sys
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

import corefcli
from corefcli.files.tables import format_row, read_table
from tests.formats.support import annotate, conll, fake_links, read, spans


def rows(text):
    return list(csv.DictReader(io.StringIO(text.removeprefix("\ufeff"))))


def texts(path):
    return [document.text for document in corefcli.read(path)]


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        ('id\ttext\n1\t"Great," said Ann.\n2\tTom ran.\n', ['"Great," said Ann.', "Tom ran."]),
        ('id\ttext\n1\t"Great\n2\tA pipe of 12"\n3\t"\n', ['"Great', 'A pipe of 12"', '"']),
        ('id\ttext\n1\t"Ann said\n""no""."\n2\tTom ran.\n', ['Ann said\n"no".', "Tom ran."]),
        ("Text,,\nid,text,stars\n1,Ann left.,4\n", ["Ann left."]),
        ("id,text,stars\n1,Ann left.\n2,Tom ran.\n", ["Ann left.", "Tom ran."]),
    ],
)
def test_tables_as_they_are_saved(saved, table, expected):
    assert texts(saved(table, "a.tsv" if "\t" in table else "a.csv")) == expected


@given(st.lists(st.text('a"\n ', min_size=1).filter(str.strip), min_size=1, max_size=4))
def test_a_quoted_tsv_is_read_back(cells):
    lines = io.StringIO("".join(format_row(row, "\t") for row in [("id", "text"), *enumerate(cells)]), newline="")
    assert [own[1] for _, own in read_table(lines, "text", "a.tsv").rows] == cells


@pytest.mark.parametrize("body", ["1,Ann left, and she ran.\n", "1,It was late.\nIt was cold, and dark.,2\n"])
def test_a_text_that_lacks_its_quotes_is_refused_with_its_line(cli, saved, body):
    assert "a.csv:2: the text seems to go on" in cli("convert", saved("id,text,stars\n" + body, "a.csv")).err


def test_a_resolved_table_has_the_separator_of_its_name_and_no_live_formula(cli, saved, tmp_path):
    source = saved("text\tresolved\tchange\n=Ann()\t@mine\t-3.5\n", "a.tsv")
    assert cli("convert", source, tmp_path / "b.csv", "--to", "resolved").status == 0
    expected = {"text": "'=Ann()", "record.resolved": "'@mine", "change": "-3.5", "resolved": "'=Ann()"}
    assert rows((tmp_path / "b.csv").read_text("utf-8")) == [expected]


@pytest.mark.parametrize("format", ["jsonlines", "resolved"])
def test_a_records_values_stay_as_they_were(cli, saved, format):
    out = cli("convert", saved(r'{"text": "Ann", "n": [1e999], "s": "\ud800", "resolved": 1.10}'), "--to", format).out
    assert all(part in out for part in ('"n": [1e999]', r'"s": "\ud800"', 'resolved": 1.10'))


def test_a_later_records_fields_reach_the_table(saved, tmp_path):
    source = saved('{"text": "Ann"}\n{"text": "Bo", "stars": 4}\n')
    annotate(source, tmp_path / "out.csv", fake_links, target_format="mentions")
    assert [row["stars"] for row in rows((tmp_path / "out.csv").read_text("utf-8"))] == ["", "4"]


def test_a_users_own_keys_outlast_a_prediction(saved, tmp_path):
    own = {"top_spans_note": "mine", "mentions": ["@ann"], "names": ["x"], "cluster": 3}
    annotate(saved(json.dumps({"sentences": [["a"]], "top_spans": [[0, 0]], **own})), tmp_path / "out", fake_links)
    record = json.loads((tmp_path / "out").read_text())
    assert "top_spans" not in record
    assert [record[key] for key in ("top_spans_note", "mentions", "record.names", "cluster")] == list(own.values())


def test_a_faulty_record_in_a_pipe_gets_an_answer_and_the_rest_go_on(cli, monkeypatch):
    lines = b'{"id": 1, "text": null}\n{"text": \n{"id": 3, "text": "Ann"}\n'
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(lines))))
    result = cli("convert", "-", "--to", "resolved")
    first, second, third = map(json.loads, result.out.splitlines())
    assert (result.status, first["id"], third["resolved"]) == (1, 1, "Ann")
    assert "'text' is 'null'" in first["error"] and "<stdin>:2: broken JSON" in second["error"]


def test_offsets_into_a_records_text_are_its_entities(saved):
    record = {"text": "Ann saw her son. He ran.", "char_clusters": [[[0, 3], [8, 11]], [[8, 15], [17, 19]]]}
    assert spans(read(saved(json.dumps(record)), may_be_text=True)[0]) == [[(0, 1), (2, 3)], [(2, 4), (5, 6)]]


def test_a_result_without_its_text_keeps_its_own_offsets(cli, saved):
    record = {"sentences": [["Ann", "left", "."], ["She", "ran", "."]], "clusters": [[[0, 0], [3, 3]]]}
    source = saved(json.dumps(record | {"char_clusters": [[[4, 7], [15, 18]]], "corefcli_format": 1}))
    assert [row["start_char"] for row in rows(cli("convert", source, "--to", "mentions").out)] == ["4", "15"]
    out = cli("convert", source, "--cast", saved("Annie, Ann", "cast.txt")).out
    assert json.loads(out)["char_clusters"] == [[[4, 7], [15, 18]]]


def test_a_bare_id_inside_its_mention_is_read_as_scorer_pl_does(saved):
    assert spans(read(saved(conll("(1", "1", "1|(2)", "1)")))[0]) == [[(0, 4)], [(2, 3)]]


GROUP = """# newdoc id = d
# global.Entity = eid-etype-head-infstat
1	Ann	Ann	PROPN	_	_	0	root	_	Entity=(e7-person-1-new)
2	Bo	Bo	PROPN	_	_	1	conj	_	Entity=(e8-person-1-new)
3	Annie	Annie	PROPN	_	_	1	conj	_	Bridge=e8<e9:part|Entity=(e9-person-1-giv)
4	they	they	PRON	_	_	1	conj	_	Entity=(e10-person-1-acc)|SplitAnte=e8<e10,e9<e10

"""


def test_a_correction_changes_only_what_is_corrected(cli, saved):
    source = saved(GROUP, "a.conllu")
    assert cli("convert", source, "--cast", saved("Bob, Bo", "cast.txt")).out == GROUP
    assert cli("convert", source, "--cast", saved("Ann, Annie", "cast.txt")).out == GROUP.replace("e9", "e7")
    (document,) = corefcli.read(source)
    assert document.relations[0] == corefcli.Relation(kind="Bridge", antecedent=1, anaphor=2)
    entities = (replace(document.entities[0], name="Nan"), *document.entities[1:])
    assert replace(document, entities=entities, name="e").to_string("corefud") == GROUP.replace("id = d", "id = e")


def test_corrected_pronouns_outlast_a_saved_result(cli, saved, tmp_path):
    cast = saved("name,alias list,pronouns\nNan,Ann; Annie,They\n", "cast.csv")
    assert cli("convert", saved(GROUP), tmp_path / "a.jsonl", "--cast", cast).status == 0
    nan = next(corefcli.read(tmp_path / "a.jsonl")).cast[0]
    assert (nan.name, nan.pronouns, nan.mentions) == ("Nan", "they/them", 2)


@pytest.mark.parametrize(
    ("table", "message"), [("name,type\nAnn,woman", "cast:2: the type 'woman'"), ("name,other names\nAnn,x", "'other")]
)
def test_a_cast_that_cannot_be_obeyed_is_refused(cli, saved, table, message):
    assert message in cli("convert", saved(GROUP), "--cast", saved(table, "cast")).err


def test_each_file_of_a_folder_is_read_or_named(cli, saved, tmp_path):
    for name in ("licence_to_kill.txt", "copying-machines.txt", "a.txt", "a.html", "chapter3", "b.odt", "LICENSE"):
        saved("Ann left.", f"in/{name}")
    assert "passed over 2 of no known kind (b.odt, chapter3)" in cli("convert", tmp_path / "in", tmp_path / "out").err
    names = sorted(path.name.removesuffix(".jsonlines") for path in (tmp_path / "out").iterdir())
    assert names == ["a", "a.html", "copying-machines", "licence_to_kill"]
