import gzip

import pytest

import corefcli
from tests.formats.support import conll, conllu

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


@pytest.mark.parametrize("old", ["", " \n", "\ufeff", "Title\n" + conll("-"), conllu("_"), '{"sentences": [["w"]]}'])
def test_an_empty_file_or_a_coreference_file_is_replaced(cli, saved, old):
    assert cli("convert", saved("Ann left.", "a.txt"), target := saved(old, "out")).status == 0
    assert "Ann" in target.read_text()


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
