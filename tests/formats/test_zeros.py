import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from corefcli.config import Conventions
from corefcli.document import Format, Link, Mention, Span
from corefcli.formats.annotated.corefud.heads import with_heads
from corefcli.formats.annotated.corefud.tags import find_pronouns
from corefcli.formats.annotated.zeros import insert_empty_nodes, remove_empty_nodes
from corefcli.language import Pronoun
from corefcli.scoring import score_documents
from tests.formats.support import annotate, blinded, fake_links, read, read_texts, validator_errors
from tests.pipeline.test_files import shrink

SPANISH = Conventions("es_cuentos", "es", zeros=True, abbreviations=("sr",))


def everywhere(text):
    """Two zeros on every word, and a mention over each sentence."""

    offset = 0
    for sentence in text.sentences:
        end = offset + len(sentence.words)
        yield Link(Mention((Span(offset, end),)), "0", "all", False)
        for position in range(offset, end) if text.zeros else ():
            for entity, relation in enumerate(("nsubj", "obj"), 1):
                yield Link(Mention((Span(position, position + 1),), zero=relation), str(entity), "_", True)
        offset = end


def predict(source, target, resolve=everywhere, conventions=SPANISH):
    annotate(source, target, resolve, datasets=(conventions,))
    return target


def test_zeros_move_to_their_parents_and_back(cuentos):
    keys = read(cuentos)
    bare = [remove_empty_nodes(key) for key in keys]
    words = [word for sentence in bare[0].sentences for word in sentence.words]
    zeros = [(words[m.span.start], m.zero) for entity in bare[0].entities for m in entity.mentions if m.zero]
    assert zeros == [("encendió", "nsubj"), ("vio", "nsubj")]
    scores = score_documents(zip(keys, map(with_heads, map(insert_empty_nodes, bare)), strict=True))
    assert (scores.conll, scores.metrics["zero"].f1) == (100, 100)


@pytest.mark.parametrize("deps", [True, False])
def test_predicted_empty_nodes_are_valid_wherever_they_fall(cuentos, saved, tmp_path, deps):
    out = predict(saved(blinded(cuentos.read_text(), deps)), tmp_path / "out.conllu")
    assert validator_errors(out) == ""
    assert blinded(out.read_text()) == blinded(cuentos.read_text())
    nodes = read(out)[0].sentences[0].empty_nodes
    assert [(node.id, *node.deps) for node in nodes.values()][:3] == [
        ("0.1", ("1", "nsubj")),
        ("0.2", ("1", "obj")),
        ("1.1", ("2", "nsubj")),
    ]


@settings(max_examples=8)
@given(words=st.integers(1, 12), singletons=st.booleans())
def test_the_output_does_not_depend_on_the_size_of_chunks(cuentos, tmp_path_factory, words, singletons):
    folder = tmp_path_factory.mktemp("chunks")
    (folder / "in").write_text(blinded(cuentos.read_text()))
    conventions = Conventions(singletons=singletons, zeros=True)
    whole = predict(folder / "in", folder / "whole", conventions=conventions).read_text()
    with pytest.MonkeyPatch.context() as patch:
        shrink(patch, words)
        assert predict(folder / "in", folder / "out", conventions=conventions).read_text() == whole


@pytest.mark.parametrize("resolve", [everywhere, fake_links])
def test_a_document_with_an_empty_node_anywhere_gets_no_more(cuentos, tmp_path, monkeypatch, resolve):
    shrink(monkeypatch, 1)
    before, after = read(cuentos), read(predict(cuentos, tmp_path / "out", resolve))
    assert [document.sentences for document in after] == [document.sentences for document in before]


def test_tags_survive_the_wait_on_disk(cuentos, saved, monkeypatch):
    shrink(monkeypatch, 1)
    path = saved(blinded(cuentos.read_text()))
    waited = [s.pronouns for _, text in read_texts(path, datasets=(SPANISH,)) for s in text.sentences]
    assert waited == [sentence.pronouns for document in read(path) for sentence in document.sentences]
    assert waited[1] == {0: Pronoun.MASCULINE}


def test_plain_text_gets_zeros_in_corefud_and_a_warning_elsewhere(saved, tmp_path, caplog):
    source = saved("Vino el Sr. Ruiz.\n¿Cenó?", "in.txt")
    assert validator_errors(predict(source, tmp_path / "out.conllu")) == ""
    assert not caplog.text
    for name in ("out.jsonl", "out.conll"):
        (document,) = read(predict(source, tmp_path / name))
        assert [sentence.words for sentence in document.sentences] == [
            ("Vino", "el", "Sr.", "Ruiz", "."),
            ("¿", "Cenó", "?"),
        ]
        assert [tuple(m.span) for entity in document.entities for m in entity.mentions] == [(0, 5), (5, 8)]
    assert re.findall(r"zero mentions \((\d+)\)", caplog.text) == ["16", "16"]


@pytest.mark.parametrize(("language", "expected"), [("en", ("I", "can", "not")), ("es", ("I", "cannot"))])
def test_english_rules_split_only_english(saved, language, expected):
    texts = read_texts(saved("I cannot"), format=Format.TEXT, datasets=(Conventions(language=language),))
    assert [sentence.words for _, text in texts for sentence in text.sentences] == [expected]


@pytest.mark.parametrize(
    ("upos", "features", "expected"),
    [
        ("PRON", "Number=Sing|Person=1", Pronoun.SPEAKER),
        ("PRON", "Number=Plur|Person=1", Pronoun.SPEAKERS),
        ("PRON", "Number=Plur|Person=2", Pronoun.ADDRESSEE),
        ("PRON", "Gender=Fem|Number=Plur|Person=3", Pronoun.PLURAL),
        ("PRON", "Gender=Masc|Number=Sing|Person=3|Poss=Yes", Pronoun.MASCULINE),
        ("DET", "Number=Plur|Number[psor]=Sing|Person=1|Poss=Yes", Pronoun.SPEAKER),
        ("DET", "Gender=Fem|Number=Plur|Person=3|Poss=Yes", Pronoun.OTHER),
        ("DET", "Gender=Neut|PronType=Dem", Pronoun.NEUTER),
        ("DET", "Gender=Fem|PronType=Art", None),
        ("NOUN", "Gender=Fem", None),
    ],
)
def test_pronouns_come_from_the_tags(upos, features, expected):
    assert find_pronouns([["1", "w", "_", upos, "_", features]]).get(0) == expected
