import gzip
import io
import re
import sys
from pathlib import Path

import pytest

from corefcli.document import Format
from corefcli.errors import CorefError, InputError
from corefcli.files.lines import MAX_LINE_CHARACTERS
from corefcli.formats.folders import find_files
from corefcli.formats.reading import read_documents
from corefcli.formats.writing import write_documents
from tests.formats.support import FORMATS, SAMPLES, conll, conllu, content, read

EDITS = {
    "unchanged": lambda text: text,
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "BOM": lambda text: "\ufeff" + text,
    "no final line end": lambda text: text.rstrip("\n"),
    "no final blank line": lambda text: text.rstrip("\n") + "\n",
    "blank lines around": lambda text: f"\n\n{text}\n\n",
    "doubled blank lines": lambda text: text.replace("\n\n", "\n\n\n"),
    "white space on blank lines": lambda text: text.replace("\n\n", "\n \t\n"),
    "trailing spaces": lambda text: text.replace("\n", "  \n"),
    "trimmed": lambda text: re.sub(r"[ \t]+\n", "\n", text),
    "padded with tabs": lambda text: text.replace("\n", "\t\t\n"),
    "title": lambda text: "Annotated by me\n\n" + text,
    "footer": lambda text: text + "The end\n",
}


@pytest.mark.parametrize("edit", EDITS)
@pytest.mark.parametrize("name", SAMPLES)
def test_files_as_editors_save_them_read_alike_and_copy_exactly(samples, saved, tmp_path, caplog, name, edit):
    path = saved(EDITS[edit]((samples / name).read_text()))
    documents = read(path)
    assert content(documents) == content(read(samples / name))
    assert ("ignored the stray line" in caplog.text) == (edit in ("title", "footer"))
    write_documents(documents, tmp_path / "copy")
    assert (tmp_path / "copy").read_bytes() == path.read_bytes()
    write_documents([document.with_entities(document.entities[1:]) for document in documents], tmp_path / "changed")
    assert [(item.sentences, len(item.entities)) for item in read(tmp_path / "changed")] == [
        (item.sentences, len(item.entities[1:])) for item in documents
    ]


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "utf-32-le", "utf-8"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_marked_encodings_and_gzip_need_no_option(samples, saved, encoding, pack):
    data = pack(("\ufeff" + (samples / "tabs.conll").read_text()).encode(encoding))
    assert content(read(saved(data))) == content(read(samples / "tabs.conll"))


def test_latin_1_gets_the_byte_position_and_the_option(saved):
    data = (conll(*["-"] * 3000) + conll("-").replace("\tw", "\té")).encode("latin-1")
    with pytest.raises(InputError, match=f":3004: byte 0xe9 at position {data.index(0xE9)} is not utf-8.*--encoding"):
        read(saved(data))
    assert read(saved(data), encoding="latin-1")[1].sentences[0].words == ("é",)


def test_spreadsheet_quoting_is_named(saved, caplog):
    read(saved(conll("-").replace("\tw", '\t""""')))
    assert "spreadsheet" in caplog.text


@pytest.mark.parametrize("text", ["", " \n\t\n", "\ufeff", "\n" * 2000], ids=["empty", "blank", "BOM", "long"])
@pytest.mark.parametrize("format", [None, *FORMATS])
def test_blank_files_hold_no_documents(saved, text, format):
    assert read(saved(text), format=format) == []


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"Once upon a time.\n", "not CoNLL-2012 .* --from"),
        (conll("-").encode("utf-16-le"), "NUL bytes.*--encoding utf-16-le"),
        (gzip.compress(conll("-").encode())[:-12], "cut-off gzip"),
        (b"\x1f\x8b not gzip at all", "gzip"),
    ],
    ids=["prose", "unmarked UTF-16", "cut gzip", "bad gzip"],
)
def test_unusable_content(saved, data, message):
    with pytest.raises(InputError, match=message):
        read(saved(data))


@pytest.mark.parametrize("format", FORMATS)
def test_prose_is_not_passed_over_as_stray_lines(saved, format):
    with pytest.raises(InputError, match="check the file and --from"):
        read(saved("Once upon a time.\n"), format=format)


@pytest.mark.parametrize("name", ["absent", "x" * 5000], ids=["absent", "too long"])
def test_unreadable_paths(tmp_path, name):
    with pytest.raises(InputError, match="cannot read it"):
        read(tmp_path / name)


@pytest.mark.parametrize("encoding", ["klingon", "hex"])
def test_unknown_encodings(samples, encoding):
    with pytest.raises(CorefError, match="unknown encoding"):
        read(samples / "tabs.conll", encoding=encoding)


def test_content_outranks_the_name_and_the_option_outranks_both(saved):
    path = saved(conllu("_"), "misnamed.conll")
    assert read(path)[0].source.format is Format.COREFUD
    with pytest.raises(InputError, match="no document"):
        read(path, format=Format.CONLL2012)


def test_the_line_limit(saved):
    with pytest.raises(InputError, match=":1: a line of more than 64,000,000 characters"):
        read(saved(gzip.compress(b"a" * (MAX_LINE_CHARACTERS + 1), compresslevel=1)), format=Format.CONLL2012)


@pytest.mark.parametrize(
    ("module", "text"),
    [("conll2012", conll(*"---")), ("corefud", conllu(*"___")), ("jsonlines", '{"sentences": [["a", "b", "c"]]}')],
    ids=FORMATS,
)
def test_the_sentence_limit(saved, monkeypatch, module, text):
    monkeypatch.setattr(f"corefcli.formats.annotated.{module}.reader.MAX_SENTENCE_WORDS", 2)
    with pytest.raises(InputError, match="a sentence of more than"):
        read(saved(text))


@pytest.mark.parametrize("text", [conll("-"), conllu("_"), '{"sentences": [["a"]]}\n'], ids=FORMATS)
def test_standard_input_streams(monkeypatch, text):
    data = io.BytesIO(text.encode() * 20_000)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(data))
    assert next(read_documents(Path("-"))).source.file == "<stdin>"
    assert data.tell() < len(data.getvalue()) / 10


def test_find_files_goes_by_content_or_name(saved, tmp_path, caplog):
    wanted = [
        saved("not coreference after all", "a/broken.conll"),
        saved(conll("-"), "a/deep/gold"),
        saved(gzip.compress(conllu("_").encode()), "b.txt.gz"),
        saved('{"doc_key": "d", "sentences": []}', "c.json"),
    ]
    saved(conll("-"), ".git/x.conll")
    saved(conll("-"), ".hidden.conll")
    saved("The format:\n" + conll("-"), "README.md")
    saved("T1\tPER 0 4\tMira\n", "brat/x.ann")
    saved("Mira\tB-PER\tO\n", "tsv/x.tsv")
    saved("Once upon a time.\n" * 2000, "original/book.txt")
    saved('{"name": "settings"}', "settings.json")
    saved(b"\x89PNG\0\0", "picture.png")
    (tmp_path / "a" / "loop").symlink_to(tmp_path)
    assert find_files(tmp_path) == wanted
    assert [record.getMessage() for record in caplog.records] == [
        f"{tmp_path / '.hidden.conll'}: passed over because it is hidden"
    ]


def test_a_folder_with_nothing_to_read_is_refused(tmp_path):
    with pytest.raises(InputError, match="no CoNLL-2012, CorefUD or jsonlines file"):
        read(tmp_path)
