import pytest

from corefcli.document import Document, Format, Sentence
from corefcli.errors import InputError
from corefcli.formats.writing import write_documents
from tests.formats.support import conll, entity, read, spans

WALK = [[(0, 1), (2, 3), (13, 14)], [(2, 5), (7, 8)], [(9, 11)]]


@pytest.mark.parametrize("name", ["tabs.conll", "five_columns.key", "three_columns.conll"])
def test_dialects_agree(samples, name):
    (document,) = read(samples / name)
    words = [word for sentence in document.sentences for word in sentence.words]
    assert " ".join(words) == "Mira fed her old dog . “ It likes the café , ” she said ."
    assert (document.name, spans(document)) == ("walk", WALK)
    assert document.sentences[0].speakers is None


def test_aligned_columns_with_parts_speakers_and_escapes(samples):
    first, second = read(samples / "aligned.v4_gold_conll")
    assert (first.key, second.key) == ("bc/radio/00/radio_0001_0", "bc/radio/00/radio_0001_1")
    assert first.sentences[0].words == ("I", "met", "Omar", "(", "(9)", ")", ".")
    assert first.sentences[1].forms == ("Him", "/?")
    assert [sentence.speakers[0] for sentence in first.sentences] == ["Speaker#1", "Ann_Lee"]
    assert (spans(first), spans(second)) == ([[(0, 1)], [(2, 6), (7, 8)]], [[(1, 2)]])
    assert (second.source.format, second.source.line) == (Format.CONLL2012, 14)


@pytest.mark.parametrize(
    ("header", "name", "part"),
    [
        ("#begin document (a/b); part 000", "a/b", 0),
        ("#begin document (a/b); part 0", "a/b", 0),
        ("#begin document (a (b)); part 12", "a (b)", 12),
        ("#begin document (a); ", "a", None),
        ("#begin document A Long Walk", "A Long Walk", None),
        ("#begin document A Long Walk; part 001", "A Long Walk", 1),
        ("# begin document ", "", None),
    ],
)
def test_headers(saved, header, name, part):
    (document,) = read(saved(f"{header}\n#end document\n"))
    assert (document.name, document.part, document.sentences) == (name, part, ())


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["(0", "0)|(0", "0)"], [[(0, 3), (1, 2)]]),
        (["(1)|(1)|(2)"], [[(0, 1), (0, 1)], [(0, 1)]]),
        (["(9", "(2)", "9)"], [[(0, 3)], [(1, 2)]]),
        (["(0", None, "0)"], [[(0, 2)]]),
        (["(0)\t", "-\t", "(0)\t\t\t"], [[(0, 1), (2, 3)]]),
    ],
    ids=["as scorer.pl", "repeats", "order of ids", "across sentences", "stray tabs"],
)
def test_brackets(saved, cells, expected):
    assert spans(read(saved(conll(*cells)))[0]) == expected


@pytest.mark.parametrize("row", ["d\t0\t{}\t{}\t", "d\t0\t{}\t{}", "d 0 {} {} -", "{}\t{}\t_"])
def test_words_that_look_like_syntax(saved, row):
    words = ("#", "(9)", "1)", "_", "-", "[SEP]", "\u00a0", "a\u2028b", "1999")
    rows = "".join(row.format(index, word) + "\n" for index, word in enumerate(("The", *words)))
    (document,) = read(saved(f"#begin document (d)\n# a comment\n{rows}#end document\n"))
    assert (document.sentences[0].words[1:], document.entities) == (words, ())


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (conll("-", "(3", "-"), r":3: the bracket '\(3' is never closed"),
        (conll("-", "3)"), r":3: the bracket '3\)' was never opened"),
        (conll('"(1)"'), ":2: the line is in quotes, as a spreadsheet"),
        (conll("-").replace("\tw\t", "\t\t"), ":2: the word's column is empty"),
        (conll("NN"), ":2: 'NN' is not coreference"),
        (conll("-", "-").removesuffix("#end document\n"), ":3: the file ends inside the document from line 1"),
        (conll("-").removesuffix("#end document\n") + conll("-"), ":3: the document from line 1 is not ended"),
        (conll("-") + "d\t0\t0\tw\t(1)\n", ":4: this line is in no document"),
        (conll("-").replace("#end", "A note to myself\n#end"), ":3: too few columns"),
    ],
)
def test_faults(saved, text, message):
    with pytest.raises(InputError, match=message):
        read(saved(text))


def test_new_brackets_replace_only_the_last_column(samples, tmp_path):
    (document,) = read(samples / "tabs.conll")
    write_documents([document.with_entities([entity((1, 2), (15, 16)), entity((1, 4))])], tmp_path / "out")
    old, new = (
        [line.rpartition("\t") for line in path.read_text().split("\n")]
        for path in (samples / "tabs.conll", tmp_path / "out")
    )
    assert [row[0] for row in new] == [row[0] for row in old]
    assert [row[2] for row in new if row[1]] == ["", "(1|(0)", "", "1)", *[""] * 11, "(0)"]


def test_aligned_columns_keep_their_spacing(samples, tmp_path):
    documents = [document.with_entities([]) for document in read(samples / "aligned.v4_gold_conll")]
    write_documents(documents, tmp_path / "out")
    expected = (samples / "aligned.v4_gold_conll").read_text()
    for cell in ("(4)", "(7)", "(7", "7)"):
        expected = expected.replace(f" {cell}\n", " -\n")
    assert (tmp_path / "out").read_text() == expected


def test_new_lines(tmp_path, caplog):
    document = Document("a b_3", (Sentence(("10 000", "x", "y"), ("Ann", None, None)),), (entity((0, 2), (1, 3)),))
    write_documents([document], tmp_path / "out.conll")
    assert (tmp_path / "out.conll").read_text().split("\n") == [
        "#begin document (a b); part 003",
        "a_b\t3\t0\t10_000\t-\t*\t-\t-\t-\tAnn\t*\t(0",
        "a_b\t3\t1\tx\t-\t*\t-\t-\t-\t-\t*\t0)",
        "a_b\t3\t2\ty\t-\t*\t-\t-\t-\t-\t*\t-",
        "",
        "#end document",
        "",
    ]
    assert "cross another of their entity (1), exact spellings of words and speakers (1)" in caplog.text
