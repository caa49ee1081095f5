import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import fields, replace
from inspect import signature

import pytest
from hypothesis import given
from hypothesis import strategies as st

import corefcli


@pytest.fixture(scope="module")
def loaded(model):
    return corefcli.load(model, backend="torch")


@pytest.fixture(scope="module")
def story(stories):
    return next(corefcli.read(stories))


def spans(document):
    return [[(mention.start, mention.end) for mention in entity.mentions] for entity in document.entities]


def test_the_released_names_and_arguments_are_there():
    arguments = {
        corefcli.load: "model tau1 tau2 recall threshold dataset device backend encoder",
        corefcli.Model.resolve: "self text",
        corefcli.Model.resolve_all: "self texts",
        corefcli.read: "path format encoding",
        corefcli.write: "documents path format strict",
        corefcli.score: "key response match singletons",
    }
    for function, names in arguments.items():
        assert [name for name in signature(function).parameters if name in names.split()] == names.split()
    attributes = {
        corefcli.Document: "name text words sentences entities",
        corefcli.Entity: "name mentions",
        corefcli.Mention: "text words start end start_char end_char probability",
        corefcli.Score: "recall precision f1",
    }
    for kind, names in attributes.items():
        assert set(names.split()) <= {field.name for field in fields(kind)}


def test_importing_prints_configures_and_loads_nothing(stories):
    program = f"""
import logging, os, sys, warnings
before = dict(os.environ), list(warnings.filters)
import corefcli
assert [name for name in sys.modules if name.startswith("corefcli")] == ["corefcli"]
from corefcli import *
assert len(list(read({str(stories)!r}))) == 3
assert not {{"torch", "transformers", "onnxruntime", "numpy", "typer"}} & sys.modules.keys()
assert (dict(os.environ), warnings.filters) == before
assert not logging.getLogger().handlers and not logging.getLogger("corefcli").handlers
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=False)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


def test_a_string_gives_what_the_command_gives(cli, loaded, model, story, tmp_path):
    (path := tmp_path / "text.txt").write_text(story.text)
    printed = cli("predict", path, "--model", model, "--backend", "torch").out
    expected, document = json.loads(printed), loaded.resolve(story.text)
    assert len(document.entities) > 1
    assert [entity.name for entity in document.entities] == expected["names"]
    assert [[[m.start_char, m.end_char] for m in e.mentions] for e in document.entities] == expected["char_clusters"]
    assert [[round(m.probability, 4) for m in e.mentions] for e in document.entities] == expected["probabilities"]
    corefcli.write(document, tmp_path / "out.jsonl")
    assert (tmp_path / "out.jsonl").read_text() == printed


@pytest.mark.parametrize("name", ["stories.conll", "es_cuentos-corefud-train.conllu", "formats/walk.jsonlines"])
def test_a_file_gives_what_the_commands_give(cli, loaded, model, fixtures, tmp_path, name):
    path, out = fixtures / name, tmp_path / "out"
    corefcli.write(corefcli.read(path), out)
    assert out.read_bytes() == path.read_bytes()
    corefcli.write(loaded.resolve_all(corefcli.read(path), language="en"), out)
    assert out.read_text() == cli("predict", path, "--model", model, "--backend", "torch", "--language", "en").out
    expected, scores = json.loads(cli("score", path, out, "--json").out), corefcli.score(path, out)
    assert scores["conll"].f1 == expected["conll"]
    assert scores["lea"] == corefcli.Score(**expected["metrics"]["lea"])


def test_sentences_keep_their_words(loaded, story):
    document = loaded.resolve(story.sentences)
    assert document.sentences == story.sentences
    assert spans(document) == spans(story)
    assert corefcli.score(story, document)["conll"].f1 == 100


@given(st.data())
def test_offsets_point_into_the_text_as_it_was_given(loaded, story, data):
    spaces = st.text(" \n\r\t\ufeff\u200b\u00a0", min_size=1, max_size=3)
    text = "".join(data.draw(spaces) + word for word in story.words[: data.draw(st.integers(0, 25))])
    text += data.draw(st.text(max_size=5))
    document = loaded.resolve(text)
    assert document.text == text
    for mention in (mention for entity in document.entities for mention in entity.mentions):
        assert mention.text == text[mention.start_char : mention.end_char]
        assert mention.words == document.words[mention.start : mention.end]
        assert mention.text.startswith(mention.words[0]) and mention.text.endswith(mention.words[-1])


def test_a_stream_is_taken_one_text_at_a_time(loaded, story):
    texts = iter([story.text, "", story.sentences, []])
    results = loaded.resolve_all(texts)
    assert next(results).entities
    assert next(texts) == ""
    assert [bool(document.entities) for document in results] == [True, False]


def test_a_zero_is_an_empty_mention(cuentos):
    document = next(corefcli.read(cuentos))
    zeros = [mention for entity in document.entities for mention in entity.mentions if not mention.words]
    assert zeros
    assert all((zero.text, zero.start, zero.start_char) == ("", zero.end, zero.end_char) for zero in zeros)
    assert "_" not in document.words


@pytest.mark.parametrize(
    ("call", "kind", "message"),
    [
        (lambda model: model.resolve(["Ann", "left"]), TypeError, "list of sentences"),
        (lambda model: model.resolve(b"Ann left"), TypeError, "list of sentences"),
        (lambda model: model.resolve([["Ann", ""]]), corefcli.CorefError, "empty string"),
        (lambda model: model.resolve_all("Ann left"), TypeError, "call resolve"),
        (lambda model: corefcli.load(device="tpu"), corefcli.CorefError, "one of auto, cpu"),
        (lambda model: corefcli.load(tau1=0), corefcli.CorefError, "tau1"),
        (lambda model: list(corefcli.read("absent.conll")), corefcli.CorefError, "absent.conll: cannot read"),
        (lambda model: corefcli.score(["text"], []), TypeError, "expected a Document"),
    ],
)
def test_a_wrong_call_says_what_is_right(loaded, call, kind, message):
    with pytest.raises(kind, match=message):
        call(loaded)


def test_options_for_one_call(loaded, story):
    assert all(len(each.mentions) == 1 for each in loaded.resolve(story.text, threshold=1).entities)
    assert loaded.resolve(story.text, tau1=3).provenance["options"]["tau1"] == 3
    assert loaded.resolve(story.text).provenance["options"]["tau1"] == 50
    with pytest.raises(TypeError, match="no option 'tau3'"):
        loaded.resolve(story.text, tau3=1)


def test_a_cast_goes_out_and_comes_back_in(loaded, story):
    document = loaded.resolve(story.text)
    cast = [replace(document.cast[0], name="Renamed")]
    for corrected in (document.with_cast(cast), loaded.resolve(story.text, cast=cast)):
        assert (corrected.cast[0].name, corrected.cast[0].mentions) == ("Renamed", cast[0].mentions)


@pytest.mark.parametrize("format", ["jsonlines", "conll2012", "html", "cast"])
def test_a_string_is_what_a_file_would_hold(story, tmp_path, format):
    corefcli.write(story, tmp_path / "out", format=format)
    assert story.to_string(format) == (tmp_path / "out").read_bytes().decode("utf-8-sig")


def test_threads_share_a_model(loaded, stories):
    calls = [(each.text, tau1) for each in corefcli.read(stories) for tau1 in (1, 50)]

    def resolve(call):
        return spans(loaded.resolve(call[0], tau1=call[1]))

    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(resolve, calls)) == list(map(resolve, calls))
