import gzip
import subprocess
import sys

import pytest

import corefcli
from tests.formats.support import annotate, conll, conllu, read

PRECIOUS = {
    "prose": "It was a dark night.\n",
    "a manual that quotes a format": "One\nTwo\nThree\nFour\n" + conll("-"),
    "records": '{"id": 1, "text": "Ann left."}\n',
    "a table": "name,aliases\nAnn,Annie\n",
    "another page": "<!doctype html>\n<p>Mine</p>",
    "a binary file": b"\x89PNG\0\0",
    "packed prose": gzip.compress(b"It was a dark night."),
    "prose in UTF-16": "Night.".encode("utf-16"),
}


@pytest.mark.parametrize("name", ["b.txt", "b.jsonl", "b.conll", "b.html"])
@pytest.mark.parametrize("kind", PRECIOUS)
def test_only_overwrite_replaces_what_cannot_be_made_again(cli, saved, kind, name):
    source, target = saved("Ann left.", "a.txt"), saved(PRECIOUS[kind], name)
    before = target.read_bytes()
    result = cli("convert", source, target)
    assert (result.status, target.read_bytes()) == (1, before)
    assert "--overwrite" in result.err
    assert cli("convert", source, target, "--overwrite").status == 0
    assert b"Ann" in target.read_bytes()


@pytest.mark.parametrize("old", ["", " \n", "\ufeff", '{"sentences": [["w"]], "corefcli_format": 1}'])
def test_an_empty_file_or_one_of_our_own_is_replaced(cli, saved, old):
    assert cli("convert", saved("Ann left.", "a.txt"), target := saved(old, "out")).status == 0
    assert "Ann" in target.read_text()


@pytest.mark.parametrize(
    "gold", [conll("(0)"), conllu("Entity=(e1--1)"), '{"sentences": [["w"]], "clusters": [[[0, 0]]]}']
)
def test_annotation_is_replaced_only_by_that_of_the_same_documents(cli, saved, gold):
    target = saved(gold, "gold")
    format = read(target)[0].source.format
    for text, to in [(gold.replace("w", "x"), format), ("w", format), (gold, "cast"), ("", format)]:
        assert "--overwrite" in cli("convert", saved(text, "in"), target, "--to", to).err
    with pytest.raises(corefcli.CorefError, match="other documents"):
        annotate(saved(gold.replace("w", "x"), "in"), target, lambda _: pytest.fail("the model was run"))
    assert target.read_text() == gold
    annotate(saved(gold, "in"), target, lambda _: [])
    assert not read(target)[0].entities


@pytest.mark.parametrize("format", ["cast", "resolved"])
def test_a_rerun_works_until_its_output_is_edited(cli, stories, tmp_path, format):
    command = "convert", stories, (out := tmp_path / "out"), "--to", format
    assert [cli(*command).status, cli(*command).status] == [0, 0]
    out.write_bytes(edited := out.read_bytes() + b"Mine")
    assert (cli(*command).status, out.read_bytes()) == (1, edited)


def test_the_next_run_removes_what_a_killed_one_left(cli, saved, tmp_path):
    program = "from corefcli.files.output import *\nwith open_output(Path(sys.argv[1])): os._exit(9)"
    subprocess.run([sys.executable, "-c", program, tmp_path / "out"], check=False)
    assert len(list(tmp_path.iterdir())) == 1
    cli("convert", saved("Ann left.", "in"), tmp_path / "out")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["in", "out"]


def test_a_page_of_our_own_is_replaced(cli, saved, tmp_path):
    for text in ("Ann left.", "Zoe came."):
        assert cli("convert", saved(text, "a.txt"), tmp_path / "a.html").status == 0
    assert "Zoe" in (tmp_path / "a.html").read_text()


def test_predict_refuses_two_books_before_it_loads_a_model(cli, saved):
    assert "--overwrite" in cli("predict", saved("One.", "a.txt"), second := saved("Two.", "b.txt")).err
    assert second.read_text() == "Two."


def test_a_folder_of_outputs_is_checked_before_any_is_written(cli, saved, tmp_path):
    for name in ("in/a.txt", "in/b.txt", "out/b.jsonlines"):
        saved("Mine.", name)
    assert cli("convert", tmp_path / "in", tmp_path / "out").status == 1
    assert [path.read_text() for path in (tmp_path / "out").iterdir()] == ["Mine."]


def test_write_keeps_the_text_that_it_was_read_from(saved):
    (document,) = corefcli.read(path := saved("Ann left.", "a.txt"))
    with pytest.raises(corefcli.CorefError, match="overwrite=True"):
        corefcli.write(document, path)
    assert path.read_text() == "Ann left."
    corefcli.write(document, path, overwrite=True)
    assert path.read_text().startswith("{")
