"""Edited tables of the cast, of mentions and of quotations."""

import json

import pytest

from tests.cast.support import chains, resolved, speakers

TALE = "[Ann|0] met [Eve|1]. [She|0] smiled at [Rome|2]. “Go,” said [Eve|1].\n\n“No.”"


@pytest.fixture
def edit(cli, saved, tmp_path):
    """Change a table of the saved result, obey it, and save the result again."""
    resolved(tmp_path, TALE)
    result = tmp_path / "out.jsonl"

    def run(table, old, new):
        text = cli("convert", result, "--to", table).out
        assert old in text
        done = cli("convert", result, result, f"--{table}", saved(text.replace(old, new), "table.csv"))
        return done.err if done.status else json.loads(result.read_text("utf-8"))

    return run


@pytest.mark.parametrize("new", ["0,eve,person,She", "1,Ann,person,She", "1,Eve,person,She"])
def test_a_mention_goes_where_its_name_or_its_number_says(edit, new):
    assert chains(edit("mentions", "0,Ann,person,She", new))["Eve"] == ["Eve", "She", "Eve"]


def test_a_mention_is_added_or_gets_an_entity_of_its_own(edit):
    edit("mentions", "0,Ann,person,She", "0,The maid,person,She")
    record = edit("mentions", "probability\r\n", "probability\r\ntale,,Ann,,Go,34,36\r\n")
    assert (chains(record)["The maid"], chains(record)["Ann"]) == (["She"], ["Ann", "Go"])


def test_corrections_survive_one_another(edit):
    edit("mentions", "1,Eve,person,Eve,8", "1,Ann,person,Eve,8")
    edit("quotations", "tale,Eve,", "tale,Ann,")
    edit("cast", "Rome,Rome,person,,1,tale\r\n", "")
    edit("cast", "Ann,Ann; Eve", "Anna Roe,Ann")
    record = edit("cast", "Eve,Eve,", "Eva,Eve,")
    assert chains(record) == {"Anna Roe": ["Ann", "Eve", "She"], "Rome": ["Rome"], "Eva": ["Eve"]}
    assert (speakers(record)[0], record["in_cast"]) == ("Anna Roe", [True, False, True])


def test_a_deleted_row_is_gone_and_a_few_rows_change_only_themselves(cli, edit, saved, tmp_path):
    assert "Rome" not in chains(edit("mentions", "tale,2,Rome,person,Rome,27,31,,0.9\r\n", ""))
    done = cli("convert", tmp_path / "out.jsonl", "--mentions", saved("Name;Start_char;End_char\n\nEve;13;16\n"))
    assert chains(json.loads(done.out)) == {"Ann": ["Ann"], "Eve": ["Eve", "She", "Eve"]}


@pytest.mark.parametrize(
    ("table", "old", "new", "message"),
    [
        ("mentions", "She,13,16", "She,14,16", "table.csv:4: start_char and end_char"),
        ("mentions", "She,13,16", "He,13,16", "table.csv:4: the text has 'She'"),
        ("mentions", "tale,0,Ann,person,She", "tail,0,Ann,person,She", "table.csv:4: the input has no document"),
        ("quotations", "tale,Eve,", "tale,Bob,", "table.csv:2: no one is called 'Bob'"),
    ],
)
def test_a_row_that_fits_nothing_is_named_and_nothing_changes(edit, tmp_path, table, old, new, message):
    before = (tmp_path / "out.jsonl").read_bytes()
    assert message in edit(table, old, new)
    assert (tmp_path / "out.jsonl").read_bytes() == before


def test_a_corrected_speaker_has_no_probability_and_an_addressee_can_be_given(cli, saved, tmp_path):
    resolved(tmp_path, TALE)
    table = saved("speaker,addressee,start_char,end_char\nAnn,Eve,33,38\n")
    record = json.loads(cli("convert", tmp_path / "out.jsonl", "--quotations", table).out)
    first = record["quotations"][0]
    assert (speakers(record)[0], record["names"][first["addressee"]], first["probability"]) == ("Ann", "Eve", None)
