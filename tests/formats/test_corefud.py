import re
import subprocess
import sys

import pytest

from corefcli.document import Document, EmptyNode, Mention, Sentence, Span
from corefcli.errors import InputError
from corefcli.formats.writing import write_documents
from tests.formats.support import conllu, entity, read, spans, validator_errors


def test_empty_nodes_have_positions_and_ranges_do_not(samples):
    market, letter = read(samples / "zeros.conllu")
    assert market.sentences[1].words == ("_", "Traen", "la", "de", "el", "_", "mejor", "puesto", ".")
    assert market.sentences[1].empty_nodes == {
        0: EmptyNode("0.1", (("1", "nsubj"),)),
        5: EmptyNode("4.1", (("6", "amod"),)),
    }
    assert [(item.id, item.type) for item in market.entities[3:]] == [("e4", "person"), ("e5", "place")]
    assert market.entities[4].mentions == (Mention((Span(12, 16),), head=15),)
    assert (market.sentences[0].speakers, market.sentences[1].speakers) == (("Eva",) * 8, None)
    assert letter.entities[0].mentions == (Mention((Span(0, 2), Span(3, 5)), head=1),)


def test_group_ids_belong_to_their_document_and_give_no_heads(samples):
    first, second = read(samples / "groups.conllu")
    assert (spans(first), spans(second)) == ([[(0, 2), (3, 4)], [(3, 5)]], [[(0, 1)]])
    assert second.entities[0].type == "substance"
    assert {mention.head for item in first.entities for mention in item.mentions} == {None}


def test_repeated_spans_are_kept(saved):
    assert spans(read(saved(conllu("Entity=(e2--1)(e1--1)(e2--1)")))[0]) == [[(0, 1), (0, 1)], [(0, 1)]]


def test_missing_declaration_is_assumed_with_a_warning(saved, caplog):
    (document,) = read(saved(conllu("Entity=(e1--2", "Entity=e1)").replace("global.Entity", "note")))
    assert document.entities[0].mentions[0].head == 1
    assert "input:3: no '# global.Entity'" in caplog.text


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (conllu("_", "Entity=(e1--1", "_"), r":4: the bracket '\(e1' is not closed"),
        (conllu("Entity=e1)"), r":3: the bracket 'e1\)' was never opened"),
        (conllu("Entity=e1"), ":3: Entity='e1' is not made of brackets"),
        (conllu("Entity=(e1--3", "Entity=e1)"), ":3: the head .* is '3'; it must be from 1 to 2"),
        (conllu("Entity=(e1[1/2]--1)", "_"), ":3: a mention of 'e1' lacks part 2/2"),
        (conllu("Entity=(e1[2/2]--1)"), ":3: .* does not follow the part before it"),
        (conllu("_", fields="etype-head"), ":2: global.Entity has no eid"),
        (conllu("_", "_")[:-6], ":4: 8 tab-separated columns"),
        (conllu("_", "_\tmore"), ":4: 11 tab-separated columns"),
        (conllu("_", "_").replace("\n2", "\n1"), ":4: the word's ID is '1' where 2 is due"),
        (conllu("_").replace("\t0\t", "\t2\t"), ":3: HEAD is '2' in a sentence of 1 words; .* cut off"),
        (conllu("_") + "# sent_id = 2\n", ":5: the file ends before the words"),
        (conllu("Entity=(e1)").replace("\n1\t", "\n1-2\t"), ":3: Entity= on a multiword token"),
        (conllu("_").replace("# global", '"# global'), ":2: the line is in quotes, as a spreadsheet"),
        (conllu("_").replace("\tw\t", "\t\t"), ":3: the word's column is empty"),
    ],
)
def test_faults(saved, text, message):
    with pytest.raises(InputError, match=message):
        read(saved(text))


def test_an_empty_prediction_leaves_no_annotation_and_changes_nothing_else(samples, tmp_path):
    write_documents((item.with_entities([]) for item in read(samples / "zeros.conllu")), tmp_path / "out")
    expected = re.sub(r"(Entity|Bridge|SplitAnte)=[^|\n]*\|?", "", (samples / "zeros.conllu").read_text())
    assert (tmp_path / "out").read_text() == expected.replace("\t\n", "\t_\n")


def test_dropping_an_entity_leaves_no_dangling_link(samples, tmp_path):
    documents = [item.with_entities(item.entities[1:]) for item in read(samples / "zeros.conllu")]
    write_documents(documents, tmp_path / "out")
    assert validator_errors(tmp_path / "out") == ""
    assert [spans(item) for item in read(tmp_path / "out")] == [spans(item) for item in documents]


def test_predicted_mentions_get_heads_from_the_tree(samples, tmp_path):
    market, _ = read(samples / "zeros.conllu")
    write_documents([market.with_entities([entity((0, 3), (5, 7), (8, 9), (12, 16))])], tmp_path / "out")
    assert [mention.head for mention in read(tmp_path / "out")[0].entities[0].mentions] == [0, 6, 8, 15]
    assert "Entity=(e1--4\n" in (tmp_path / "out").read_text()
    assert validator_errors(tmp_path / "out") == ""


@pytest.mark.parametrize("parent", ["0", "_", "2"], ids=["flat", "absent", "cyclic"])
def test_the_first_word_is_the_head_without_a_usable_tree(saved, tmp_path, parent):
    (document,) = read(saved(conllu("_", "_", "_").replace("\t0\t", f"\t{parent}\t")))
    write_documents([document.with_entities([entity((1, 3))])], tmp_path / "out")
    assert read(tmp_path / "out")[0].entities[0].mentions[0].head == 1


def test_predictions_over_group_ids_get_the_standard_declaration_and_unique_ids(samples, tmp_path):
    write_documents((item.with_entities([entity((0, 2))]) for item in read(samples / "groups.conllu")), tmp_path / "o")
    assert [item.entities[0].id for item in read(tmp_path / "o")] == ["e1", "e2"]
    assert validator_errors(tmp_path / "o") == ""


def test_predictions_on_plain_conllu_gain_a_header(saved, tmp_path):
    (document,) = read(saved("\ufeff# sent_id = 1\r\n1\tHi\t_\t_\t_\t_\t0\t_\t_\tA=b|Z=y\r\n\r\n"))
    write_documents([document.with_entities([entity((0, 1))])], tmp_path / "out")
    assert (tmp_path / "out").read_bytes().decode() == (
        "\ufeff# newdoc\r\n# global.Entity = eid-etype-head-other\r\n# sent_id = 1\r\n"
        "1\tHi\t_\t_\t_\t_\t0\t_\t_\tA=b|Entity=(e1--1)|Z=y\r\n\r\n"
    )


def test_joined_files_keep_their_documents_and_ids_apart(samples, saved, tmp_path):
    text = (samples / "zeros.conllu").read_text()
    saved(text.rstrip("\n"), "in/a")
    saved("\ufeff" + text.replace("sent_id = ", "sent_id = b").split("\n", 1)[1], "in/b")
    write_documents(read(tmp_path / "in"), tmp_path / "out")
    documents = read(tmp_path / "out")
    assert [spans(item) for item in documents] == [spans(item) for item in read(samples / "zeros.conllu")] * 2
    assert len({item.id for document in documents for item in document.entities}) == 14
    assert "SplitAnte=e8<e11,e9<e11" in (tmp_path / "out").read_text()
    assert validator_errors(tmp_path / "out") == ""


def test_one_id_in_two_documents_is_two_entities_and_is_copied_with_a_warning(saved, tmp_path, caplog):
    text = conllu("Entity=(e1--1)") * 2
    documents = read(saved(text))
    write_documents(documents, tmp_path / "out")
    assert [spans(item) for item in documents] == [[[(0, 1)]]] * 2
    assert (tmp_path / "out").read_text() == text
    assert "input:5: the entity id 'e1' is also in an earlier document" in caplog.text


def test_what_corefud_forbids_is_counted(tmp_path, caplog):
    sentences = (Sentence(("a", "e\u0301", "c"), ("A", "A", "B")), Sentence(("d",)))
    documents = [Document("x/y z", sentences, (entity((0, 2), (1, 3), (2, 4)), entity((0, 2)))), Document("none", ())]
    write_documents(documents, tmp_path / "out.conllu")
    assert [spans(item) for item in read(tmp_path / "out.conllu")] == [[[(0, 2)]]]
    assert validator_errors(tmp_path / "out.conllu") == ""
    assert len(caplog.records) == 1
    assert re.findall(r"(\w+) \(1\)", caplog.text) == ["end", "entity", "span", "sentence", "speakers", "words"]


def test_a_document_with_no_source_keeps_its_zeros_gaps_and_heads(samples, tmp_path):
    documents = [Document(item.name, item.sentences, item.entities) for item in read(samples / "zeros.conllu")]
    write_documents(documents, tmp_path / "out.conllu")
    again = read(tmp_path / "out.conllu")
    assert [(item.sentences, item.entities) for item in again] == [
        (item.sentences, item.entities) for item in documents
    ]
    assert validator_errors(tmp_path / "out.conllu") == ""


def test_udapi_is_loaded_late_and_leaves_no_trace(samples):
    program = f"""
import gc, logging, os, pathlib, sys
from corefcli.formats.reading import read_documents
from corefcli.formats.writing import write_documents
from corefcli.document import *
documents = list(read_documents(pathlib.Path({str(samples / "groups.conllu")!r})))
before = "udapi" in sys.modules
gc.disable()
write_documents([d.with_entities([Entity((Mention((Span(0, 2),)),))]) for d in documents], pathlib.Path(os.devnull))
print(before, "udapi" in sys.modules, "torch" in sys.modules, gc.isenabled(), logging.root.handlers)
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True)
    assert done.stdout == "False True False False []\n"
