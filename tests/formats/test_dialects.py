"""Other tools' files are read rightly, or refused with what they seem to be."""

import gzip
import io
import json
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st

from corefcli.formats.splitting.words import split_words
from corefcli.language import ENGLISH
from tests.formats.support import annotate, conll, conllu, fake_links, read, spans

WORDS = [["Perpetua", "hid", "her", "key", "."], ["It", "rusted", "."]]
GOLD = {"doc_key": "d", "sentences": WORDS, "clusters": [[[0, 0], [2, 2]], [[2, 3], [5, 5]]]}
STANZA = [["unit-repr-id0", "", "unit-id0,start-repr-id1", "end-repr-id1", ""], ["unit-id1", "", ""]]
DIALECTS = {
    "pieces": json.dumps(
        {
            "sentences": [
                ["[CLS]", "Per", "##pet", "##ua", "hid", "her", "key", ".", "[SEP]"],
                ["[CLS]", "It", "rusted", ".", "[SEP]"],
            ],
            "sentence_map": [0] * 9 + [1] * 5,
            "subtoken_map": [0, 0, 0, 0, 1, 2, 3, 4, 4, 5, 5, 6, 7, 7],
            "clusters": [[[1, 3], [5, 5]], [[5, 6], [10, 10]]],
        }
    ),
    "preco": json.dumps({"sentences": WORDS, "mention_clusters": [[[0, 0, 1], [0, 2, 3]], [[0, 2, 4], [1, 0, 1]]]}),
    "stanza": "".join(
        "".join(
            f"{n}\t{word}\t_\t_\t_\t_\t{n - 1}\t_\t_\t{'coref_chains=' + chains if chains else '_'}\n"
            for n, (word, chains) in enumerate(zip(words, own, strict=True), 1)
        )
        + "\n"
        for words, own in zip(WORDS, STANZA, strict=True)
    ),
}


@pytest.mark.parametrize("name", DIALECTS)
def test_a_common_dialect_is_read_and_leaves_nothing_in_a_prediction(saved, tmp_path, name):
    (document,), (gold,) = read(path := saved(DIALECTS[name])), read(saved(json.dumps(GOLD), "gold"))
    assert (document.sentences, spans(document)) == (gold.sentences, spans(gold))
    annotate(path, tmp_path / "out", fake_links)
    assert read(tmp_path / "out")[0].sentences == gold.sentences
    assert not any(old in (tmp_path / "out").read_text() for old in ("coref_chains", "mention_clusters", "##"))


def zipped(name):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        archive.writestr(name, "Ann")
    return data.getvalue()


REFUSED = {
    "'coref_chains' seems to hold coreference": '{"sentences": [["a"]], "coref_chains": [{"first": 0}]}',
    "'subtoken_map'": '{"sentences": [["[CLS]", "a", "[SEP]"]]}',
    "ClusterId= holds coreference": conllu("ClusterId=c1|MentionSpan=1"),
    "BookNLP": "paragraph_ID\tsentence_ID\tword\n0\t0\tAnn\n",
    "WebAnno": "#FORMAT=WebAnno TSV 3.3\n\n#Text=Ann\n",
    "brat": "T1\tPerson 0 3\tAnn\n",
    "a table of 3 columns": "id,body,stars\n1,Good,5\n2,Bad,1\n",
    "XML": '<?xml version="1.0"?>\n<corpus/>',
    "not a whole PDF file": b"%PDF-1.7\n%\xe2\xe3\n",
    "a DOCX file": zipped("word/document.xml"),
    "a ZIP file; unpack": zipped("a.txt"),
    "NUL bytes": "Ann left the inn.".encode("utf-16-be"),
    "--encoding utf-16-le": "Ann left the room.".encode("utf-16-le"),
    "mentions share one word": json.dumps(
        {"sentences": [["a"] * 3000], "clusters": [[[n, 2999]] for n in range(3000)]}
    ),
    "blank lines in a row": gzip.compress(b"\n" * 2_000_000),
    "times its size": gzip.compress(b"a" * 20_000_000),
}


@pytest.mark.parametrize("message", REFUSED)
def test_what_is_not_read_is_named(cli, saved, message):
    result = cli("convert", saved(REFUSED[message]), "--to", "conll2012")
    assert (result.status, result.out, result.err.count("\n")) == (1, "", 1)
    assert message in result.err


@pytest.mark.parametrize(
    "text", ['She read.\n"sentences": that was his word.\n', "Red, green, blue.\nOne, two, 1,000.\n"]
)
def test_prose_that_looks_like_data_is_prose(cli, saved, text):
    assert json.loads(cli("convert", saved(text)).out)["text"] == text


@pytest.mark.parametrize("cell", ["2)_1)", "2)1)", "2),1)", "2)-1)"])
def test_any_separator_between_brackets(saved, cell):
    assert spans(read(saved(conll("(1", "(2", cell)))[0]) == [[(0, 3)], [(1, 3)]]


def conll_f1(result):
    return json.loads(result.out)["conll"]


def test_a_response_is_scored_by_its_predicted_clusters(cli, saved):
    both = saved(json.dumps(GOLD | {"predicted_clusters": [[[0, 0], [5, 5]]]}), "both")
    only = saved(json.dumps(GOLD | {"clusters": [], "predicted_clusters": GOLD["clusters"]}), "only")
    assert conll_f1(cli("score", both, both, "--json")) < 50
    assert conll_f1(cli("score", both, only, "--json")) == 100


def test_a_name_that_is_a_whole_header_is_paired(cli, saved):
    response = {"doc_key": "(d); part 000", "sentences": [["w", "w"]], "clusters": [[[0, 0], [1, 1]]]}
    assert conll_f1(cli("score", saved(conll("(1)", "(1)")), saved(json.dumps(response), "b"), "--json")) == 100


def test_a_side_with_no_links_gets_a_warning(cli, saved):
    result = cli("score", saved(conll("(1)", "(2)")), saved(conll("-", "-"), "b"))
    assert "the key has only singletons" in result.err and "the response has no mentions" in result.err


def test_escape_codes_do_not_reach_a_terminal(cli, saved, tmp_path):
    path = saved(json.dumps(GOLD | {"doc_key": "\x1b[2Jx\nerror: fake"}))
    assert "\\x1b[2Jx\\nerror" in cli("score", path, path, "--per-document").out
    assert cli("convert", tmp_path / "\x1b[2J\n").err.count("\\x1b[2J\\n") == 1


@given(st.text(st.characters() | st.sampled_from("n't’ .-\u200d"), max_size=80))
def test_the_splitter_neither_loses_nor_moves_a_character(text):
    tokens = list(split_words([text], ENGLISH))
    assert "".join(token.before + token.text for token in tokens) == text
    assert all(token.text and text.startswith(token.text, token.start) for token in tokens[:-1])


def test_every_book_converts(cli, shared, tmp_path):
    for book in sorted((shared / "corpora/litbank/original").glob("*.txt"))[::10]:
        assert cli("convert", book, tmp_path / "out.jsonl").status == 0
