import csv
import json

import pytest

from corefcli.cast.corrections import Corrections, read_cast
from tests.cast.support import chains, resolved, speakers

TALE = (
    "[Zoë|0] came. [She|0] sang. [Pip|0] came. [He|0] danced. [The Boss|1] sat. “Go,” said [the Boss|1]. "
    "Then Bunny left, and so will [Miss Lee|2]. [Miss Lee|3] stayed."
)
CORRECTED = {
    "Zoë Marsh": ["Zoë", "She", "The Boss", "the Boss"],
    "Pip": ["Pip", "He", "Bunny"],
    "Miss Lee": ["Miss Lee"],
}
TABLES = {
    "exported": "\ufeffname,aliases,type,pronouns,mentions\r\n"
    "Zoë Marsh,Zoë; the Boss,person,she/her,4\r\nPip,Pip; Bunny,,,\r\n",
    "semicolons": 'Name;Aliases\nZoë Marsh;"Zoë; Boss"\nPip;Bunny\n',
    "a title and empty rows": "My cast\t\n\t\n ALIASES \tNAME\n\nzoë | the boss\tZoë Marsh\n\t\nBunny\tPip\n",
    "commas between aliases": 'name,aliases\nZoë Marsh,"Zoë, The Boss"\nPip, Pip, Bunny\n',
    "no header": "Zoë Marsh, Zoë, the Boss\nPip, Bunny",
    "UTF-16": "name\taliases\r\nZoë Marsh\tZoë; the Boss\r\nPip\tBunny\r\n".encode("utf-16"),
}


@pytest.fixture
def result(tmp_path):
    resolved(tmp_path, TALE, cast_from=10**9)
    return tmp_path / "out.jsonl"


@pytest.mark.parametrize("kind", TABLES)
def test_a_table_renames_merges_parts_and_finds(cli, result, saved, kind):
    done = cli("convert", result, "--cast", saved(TABLES[kind], "cast.csv"))
    record = json.loads(done.out)
    assert (chains(record), done.err) == (CORRECTED, "")
    assert len(record["clusters"]) == 4  # the two Miss Lees stay two
    assert record["probabilities"][0] == [0.9] * 4


def test_predict_obeys_the_same_table(tmp_path, saved):
    record = resolved(tmp_path, TALE, corrections=Corrections(read_cast(saved(TABLES["no header"])), "cast"))
    assert (chains(record)["Zoë Marsh"], speakers(record)) == (CORRECTED["Zoë Marsh"], ["Zoë Marsh"])


def test_an_exported_table_is_accepted_and_changes_nothing(cli, tmp_path):
    text = "[Ann|0] came. [She|0] saw [Miss Lee|1] and [Miss Lee|2]." + " [The cook|3] said [he|3] would." * 5
    before = resolved(tmp_path, text + " [The cook|4] left.", cast_from=10**9)
    table = tmp_path / "cast.csv"
    assert cli("convert", tmp_path / "out.jsonl", table, "--to", "cast").status == 0
    assert list(csv.reader(table.read_text("utf-8-sig").splitlines())) == [
        ["name", "aliases", "type", "pronouns", "mentions", "document"],
        ["The cook", "The cook", "person", "he/him", "10", "tale"],
        ["Ann", "Ann", "person", "she/her", "2", "tale"],
        *[["Miss Lee", "Miss Lee", "person", "she/her", "1", "tale"]] * 2,
    ]
    done = cli("convert", tmp_path / "out.jsonl", "--cast", table)
    after = json.loads(done.out)
    assert ({key: after[key] for key in after.keys() - {"in_cast", "corefcli"}}, done.err) == (
        {key: before[key] for key in before.keys() - {"corefcli"}},
        "",
    )
    table.write_text(table.read_text("utf-8").replace("Ann,Ann", "Anne,Ann"), "utf-8")
    assert "--overwrite" in cli("convert", tmp_path / "out.jsonl", table, "--to", "cast").err


def test_an_alias_that_matches_nothing_gets_a_warning(cli, result, saved):
    done = cli("convert", result, "--cast", saved("name,aliases\nPip,Pip; Pipp; Will\n", "cast.csv"))
    assert done.status == 0
    assert [line.split("cast.csv:")[1].split()[:2] for line in done.err.splitlines()] == [
        ["2:", "'Pipp'"],
        ["2:", "'Will'"],
    ]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("name,aliases\n", "no character"),
        ("name\nZoë".encode("cp1252"), "CSV UTF-8"),
        ('name\n"Zoë', "cast.csv:2: broken"),
    ],
)
def test_a_bad_table_is_refused(cli, result, saved, table, message):
    done = cli("convert", result, "--cast", saved(table, "cast.csv"))
    assert (done.status, done.out) == (1, "")
    assert message in done.err


def test_a_name_is_never_a_formula_and_a_suffix_chooses_tabs(cli, result, saved, tmp_path):
    cli("convert", result, tmp_path / "cast.tsv", "--to", "cast", "--cast", saved("name,aliases\n=1+1,Pip\n"))
    assert "\n'=1+1\t" in (tmp_path / "cast.tsv").read_text("utf-8")
    assert "=1+1" in json.loads(cli("convert", result, "--cast", tmp_path / "cast.tsv").out)["names"]
    assert "say which table" in cli("convert", result, tmp_path / "new.csv").err


def test_a_form_of_address_is_no_alias(cli, tmp_path):
    resolved(tmp_path, "[Bram|0] came. “[Sir|0]! [Madam|1]!” [Bram|0] left.", cast_from=10**9)
    assert cli("convert", tmp_path / "out.jsonl", "--to", "cast").out.splitlines()[1:] == ["Bram,Bram,person,,3,tale"]


def test_an_alias_with_its_accents_apart_matches(cli, result, saved):
    assert "Zoë Marsh" in chains(json.loads(cli("convert", result, "--cast", saved("Zoë Marsh, Zoe\u0308")).out))
