import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from corefcli.document import Format
from tests.formats.support import conll, read

PROGRAM = Path(sys.executable).with_name("corefcli")


@pytest.fixture
def walk(fixtures):
    return fixtures / "formats" / "tabs.conll"


@pytest.fixture
def corpus(fixtures, walk, tmp_path):
    folder = tmp_path / "corpus"
    (folder / "es").mkdir(parents=True)
    shutil.copy(walk, folder / "walk.conll")
    shutil.copy(fixtures / "formats" / "zeros.conllu", folder / "es")
    (folder / "empty.conll").touch()
    (folder / "LICENSE.txt").write_text("Not a corpus file.\n")
    return folder


def listing(folder):
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())


def test_help_has_an_example(cli):
    assert "corefcli convert novel.conll novel.conllu" in cli("convert", "--help").out


@pytest.mark.parametrize("target", [[], ["-"]])
def test_standard_output(cli, walk, target):
    result = cli("convert", walk, *target)
    assert (result.status, result.out, result.err) == (0, walk.read_text(), "")


def test_a_loss_is_one_warning_or_under_strict_one_error(cli, corpus):
    lenient, strict = (cli("convert", corpus, "--to", "jsonlines", *option) for option in ([], ["--strict"]))
    assert (lenient.status, lenient.out.count("\n"), lenient.err.count("\n")) == (0, 3, 1)
    assert lenient.err.startswith("warning: left out")
    assert (strict.status, strict.out, strict.err.count("\n")) == (1, "", 1)


def test_output_may_be_the_input(cli, corpus):
    path = corpus / "walk.conll"
    assert cli("convert", path, path, "--to", "corefud", "--overwrite").status == 0
    converted = path.read_bytes()
    assert converted.startswith(b"# newdoc id = walk_0\n")
    assert cli("convert", path, path).status == 0
    assert path.read_bytes() == converted


def test_folder_to_folder_keeps_each_file_as_it_is(cli, corpus, tmp_path):
    assert cli("convert", corpus, tmp_path / "out").status == 0
    assert listing(tmp_path / "out") == ["empty.conll", "es/zeros.conllu", "walk.conll"]
    assert all(
        (tmp_path / "out" / name).read_bytes() == (corpus / name).read_bytes() for name in listing(tmp_path / "out")
    )


def test_folder_to_an_inner_folder_renames_and_can_be_repeated(cli, corpus):
    for _ in range(2):
        assert cli("convert", corpus, corpus / "out", "--to", "jsonlines").status == 0
        assert listing(corpus / "out") == ["empty.jsonlines", "es/zeros.jsonlines", "walk.jsonlines"]


def test_folder_to_file(cli, corpus, tmp_path):
    assert cli("convert", corpus, tmp_path / "all.conll").status == 0
    assert [(item.name, item.source.format) for item in read(tmp_path / "all.conll")] == [
        (name, Format.CONLL2012) for name in ("mercado", "carta", "walk")
    ]


def test_file_into_a_folder(cli, walk, tmp_path):
    assert cli("convert", walk, tmp_path, "--to", "corefud").status == 0
    assert listing(tmp_path) == ["tabs.conllu"]


def test_no_input_is_overwritten_by_another(cli, corpus, walk):
    assert "one of the inputs" in cli("convert", corpus, corpus / "walk.conll").err
    shutil.copy(walk, corpus / "walk.conllu")
    assert "is not replaced" in cli("convert", corpus, corpus, "--to", "corefud").err
    assert (corpus / "walk.conll").read_bytes() == (corpus / "walk.conllu").read_bytes() == walk.read_bytes()


def test_an_empty_input_gives_an_empty_output(cli, corpus, tmp_path):
    result = cli("convert", corpus / "empty.conll", tmp_path / "out.conllu")
    assert (result.status, result.err, (tmp_path / "out.conllu").read_bytes()) == (0, "", b"")


@pytest.mark.parametrize(
    ("text", "place"), [(None, "in: cannot read"), (conll("-") + conll("(1"), "in:5: the bracket")]
)
def test_a_fault_is_one_line_and_replaces_nothing(cli, tmp_path, text, place):
    if text:
        (tmp_path / "in").write_text(text)
    (tmp_path / "out").write_text("old")
    result = cli("convert", tmp_path / "in", tmp_path / "out", "--overwrite")
    assert (result.status, result.err.count("\n"), (tmp_path / "out").read_text()) == (1, 1, "old")
    assert result.err.startswith(f"error: {tmp_path}/{place}")


def test_another_encoding_becomes_utf_8(cli, walk, tmp_path):
    (tmp_path / "in").write_bytes(walk.read_text().encode("cp1252"))
    assert cli("convert", tmp_path / "in", "--encoding", "cp1252").out == walk.read_text()


def test_pipes_are_utf_8_in_any_locale(walk):
    environment = {**os.environ, "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    done = subprocess.run(
        [PROGRAM, "convert", "-"], input=walk.read_bytes(), capture_output=True, env=environment, check=True
    )
    assert done.stdout == walk.read_bytes()


def test_a_closed_pipe_ends_quietly(walk):
    reading_end, writing_end = os.pipe()
    os.close(reading_end)
    with os.fdopen(writing_end, "wb") as pipe:
        done = subprocess.run([PROGRAM, "convert", walk], stdout=pipe, stderr=subprocess.PIPE, check=False)
    assert (done.returncode, done.stderr) == (0, b"")


def test_a_folder_of_plain_texts_is_renamed_and_can_be_repeated(cli, tmp_path):
    for name in ("a.txt", "b.TXT", "README.txt"):
        (tmp_path / name).write_text("Ann left.\n")
    for _ in range(2):
        result = cli("convert", tmp_path, tmp_path / "out")
        assert (result.status, result.err, listing(tmp_path / "out")) == (0, "", ["a.jsonlines", "b.jsonlines"])


def test_plain_texts_beside_coreference_files_need_the_option(cli, corpus, tmp_path):
    (corpus / "tale.txt").write_text("Ann left.\n")
    assert "tale.txt beside the coreference files; --from text" in cli("convert", corpus, tmp_path / "files").err
    assert cli("convert", corpus, tmp_path / "texts", "--from", "text", "--to", "CorefUD").status == 0
    assert listing(tmp_path / "texts") == ["tale.conllu"]


def test_plain_text_is_neither_written_nor_scored(cli, walk, tmp_path):
    assert cli("convert", walk, "--to", "text").status == cli("score", walk, walk, "--from", "text").status == 2
    (tmp_path / "a.txt").write_text("Ann left.\n")
    assert "not CoNLL-2012" in cli("score", tmp_path / "a.txt", tmp_path / "a.txt").err
