import re
from dataclasses import replace
from types import SimpleNamespace

import pytest

from corefcli.config import Conventions, EncoderConfig, ModelConfig
from corefcli.formats.annotated.corefud.heads import with_placeholders_moved
from corefcli.formats.reading import read_documents
from corefcli.training.loop import evaluation


@pytest.fixture
def headed(fixtures):
    return fixtures / "es_cuentos-corefud-train.conllu"


@pytest.fixture
def placeholders(headed, tmp_path):
    path = tmp_path / "placeholders.conllu"
    path.write_text(re.sub(r"(\(e\d+--)\d", r"\g<1>1", headed.read_text("utf-8")), "utf-8")
    return path


def entities(documents):
    return [document.entities for document in documents]


def test_the_trees_give_the_heads_back(headed, placeholders):
    right = entities(read_documents(headed))
    assert entities(read_documents(placeholders)) != right
    assert entities(map(with_placeholders_moved, read_documents(placeholders))) == right


def test_chosen_heads_stay_even_where_the_tree_disagrees(headed, tmp_path):
    path = tmp_path / "chosen.conllu"
    path.write_text(headed.read_text("utf-8").replace("(e1--2", "(e1--1", 1), "utf-8")
    assert entities(map(with_placeholders_moved, read_documents(path))) == entities(read_documents(path))


@pytest.mark.parametrize(("match", "as_key", "as_response"), [("head", 1, 1), ("partial", 1, 0), ("exact", 0, 0)])
def test_score_warns_where_they_matter(cli, headed, placeholders, match, as_key, as_response):
    for files, warnings in (
        ((placeholders, headed), as_key),
        ((headed, placeholders), as_response),
        ((headed,) * 2, 0),
    ):
        result = cli("score", *files, "--match", match)
        assert (result.status, result.err.count("corefud.MoveHead")) == (0, warnings)


def test_a_perfect_model_gets_a_full_dev_score(monkeypatch, headed, placeholders):
    answers = {document.key: document for document in read_documents(headed)}
    monkeypatch.setattr(evaluation, "resolve_document", lambda document, *_: answers[document.key])
    resolver = SimpleNamespace(config=ModelConfig(EncoderConfig("none")), resolve=None)
    scores = evaluation.evaluate(resolver, list(read_documents(placeholders)), Conventions("es_cuentos", "es"))
    assert scores.conll == pytest.approx(100)


def test_a_dev_file_with_heads_and_no_trees_is_scored_by_exact_match(monkeypatch, headed, tmp_path):
    bare = re.sub(r"(?m)^(\d+\t(?:[^\t]*\t){5})\d+\t[^\t]*\t[^\t]*", r"\1_\t_\t_", headed.read_text("utf-8"))
    (path := tmp_path / "bare.conllu").write_text(bare, "utf-8")

    def without_heads(document, *_):
        entities = (replace(e, mentions=tuple(replace(m, head=None) for m in e.mentions)) for e in document.entities)
        return replace(document, entities=tuple(entities))

    monkeypatch.setattr(evaluation, "resolve_document", without_heads)
    resolver = SimpleNamespace(config=ModelConfig(EncoderConfig("none")), resolve=None)
    assert evaluation.evaluate(resolver, list(read_documents(path)), Conventions("", "es")).conll == pytest.approx(100)
