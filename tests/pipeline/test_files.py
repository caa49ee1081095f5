import gc
import io
import json
import sys
import tracemalloc
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from corefcli.document import Entity, Format, Link, Mention, Span, Text
from corefcli.errors import CorefError, InputError
from corefcli.formats.writing import write_documents
from tests.formats.support import (
    FORMATS,
    SAMPLES,
    annotate,
    conll,
    conllu,
    fake_links,
    read,
    read_texts,
    spans,
    transform,
)

ONE_DOCUMENT = {"conll2012": conll("-"), "corefud": conllu("_"), "jsonlines": '{"sentences": [["w"]]}\n'}


def never(text):
    pytest.fail("the model was loaded")


def find_nothing(text):
    return (None for _ in text.sentences if False)


def join_all(text):
    return [Link(mention, "0", "w", False) for mention in text.mentions]


def shrink(patch, words):
    patch.setattr("corefcli.pipeline.planning.CHUNK_WORDS", words)
    patch.setattr("corefcli.pipeline.spooling.CHUNKS_IN_MEMORY", 1)
    patch.setattr("corefcli.files.spool.MEMORY_CHARACTERS", 20 * words)
    patch.setattr("corefcli.formats.annotated.jsonlines.record.READ_CHARACTERS", words)


def annotated_whole(document, least):
    groups = {}
    for link in fake_links(Text(document.sentences)):
        groups.setdefault(link.entity, []).append(link.mention)
    return document.with_entities(Entity(tuple(group)) for group in groups.values() if len(group) >= least)


def comparable(path, format):
    if format is not Format.JSONLINES:
        return path.read_bytes()
    return [
        json.loads(line) | {"names": 0, "probabilities": 0, "entity_pronouns": 0}
        for line in path.read_text().splitlines()
    ]


@pytest.mark.parametrize("name", SAMPLES)
@pytest.mark.parametrize("format", FORMATS)
@settings(max_examples=6)
@given(words=st.integers(1, 9), singletons=st.booleans(), ahead=st.sampled_from([0, 3]))
def test_streamed_output_equals_that_of_whole_documents(
    samples, tmp_path_factory, name, format, words, singletons, ahead
):
    whole, streamed = (tmp_path_factory.getbasetemp() / name for name in ("whole", "streamed"))
    documents = [annotated_whole(document, 1 if singletons else 2) for document in read(samples / name)]
    write_documents(documents, whole, format=format)
    with pytest.MonkeyPatch.context() as patch:
        shrink(patch, words)
        annotate(
            samples / name,
            streamed,
            fake_links,
            target_format=format,
            singletons=singletons,
            ahead=ahead,
            overwrite=True,
        )
    assert comparable(streamed, format) == comparable(whole, format)


@pytest.mark.parametrize(
    ("source", "target", "resolve"),
    [
        (Format.TEXT, Format.JSONLINES, find_nothing),
        (Format.CONLL2012, Format.COREFUD, fake_links),
        (Format.COREFUD, Format.CONLL2012, fake_links),
        (Format.JSONLINES, Format.JSONLINES, fake_links),
    ],
)
def test_memory_does_not_grow_with_the_document(saved, tmp_path, monkeypatch, source, target, resolve):
    shrink(monkeypatch, 50)
    monkeypatch.setattr("corefcli.formats.splitting.boundaries.MAX_WORDS", 50)
    for constant in (
        "files.lines.FRAGMENT",
        "files.spool._PIECE",
        "formats.writing._WRITE",
        "formats.splitting.words.BLOCK",
    ):
        monkeypatch.setattr(f"corefcli.{constant}_CHARACTERS", 1000)
    monkeypatch.setattr("corefcli.formats.splitting.turns._REACH", 50)
    peaks = []
    for words in (100, 2000, 4000):  # the first run warms the caches, and the second fills the buffers
        path = saved("word " * words if source is Format.TEXT else "Ann saw her dog . " * (words // 5))
        if source is not Format.TEXT:
            transform(path, path := tmp_path / "converted", target_format=source, overwrite=True)
        gc.collect()
        tracemalloc.start()
        annotate(path, tmp_path / "out", resolve, source_format=source, target_format=target, overwrite=True)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
        assert read(tmp_path / "out")[0].word_count == words
    # Python's free lists of tuples are still filling at this size.
    assert peaks[2] - peaks[1] < 100_000


def test_200_000_words_with_no_break_between_two_short_documents(saved, tmp_path):
    for name, text in {"a": "Ann left.", "b": "word " * 200_000, "c": "Ann left."}.items():
        saved(text, f"in/{name}.txt")
    annotate(tmp_path / "in", tmp_path / "out.jsonl", find_nothing)
    assert [(item.key, item.word_count) for item in read(tmp_path / "out.jsonl")] == [
        ("a", 3),
        ("b", 200_000),
        ("c", 3),
    ]


class Pipe(io.BytesIO):
    """Gives a line at a time, and notes how much had been written when it was asked for each."""

    def __init__(self, text, capfd):
        super().__init__(text.encode())
        self.capfd, self.written = capfd, []

    def read1(self, size):
        self.written.append(self.capfd.readouterr().out)
        return self.readline()


@pytest.mark.parametrize(("format", "lines_of_the_next"), [("conll2012", 0), ("jsonlines", 0), ("corefud", 1)])
def test_a_document_is_written_without_waiting_for_the_next(monkeypatch, capfd, format, lines_of_the_next):
    pipe = Pipe(ONE_DOCUMENT[format] * 2, capfd)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(pipe))
    annotate(Path("-"), None, fake_links, target_format=Format.JSONLINES)
    assert json.loads(pipe.written[ONE_DOCUMENT[format].count("\n") + lines_of_the_next])["clusters"] == [[[0, 0]]]


@pytest.mark.parametrize(("ahead", "written"), [(0, [0, 0, 2]), (9, [0, 0, 0])])
def test_work_begins_early_across_the_files_of_a_folder(saved, tmp_path, ahead, written):
    calls = []

    def resolve(text):
        calls.append(len(list(tmp_path.glob("out/[ab]*"))))
        return fake_links(text)

    for name, text in {"a": conll("(7)") * 2, "b.conll": "", "c/d": conllu("_", "_")}.items():
        saved(text, f"in/{name}")
    annotate(tmp_path / "in", tmp_path / "out", resolve, ahead=ahead)
    assert calls == written
    assert [list(map(spans, read(tmp_path / "out" / name))) for name in ("a", "b.conll", "c/d")] == [
        [[[(0, 1)]]] * 2,
        [],
        [[[(0, 2)], [(0, 1), (1, 2)]]],
    ]


@pytest.mark.parametrize(
    ("source", "target", "message"),
    [
        ("absent", "out", "cannot read it"),
        ("in/a.txt", "absent/out", "create its folder"),
        ("in/a.txt", "in/a.txt", "would replace the plain text"),
        ("broken", "out", "never closed"),
        ("in", "taken", "b.jsonlines: cannot write it"),
    ],
)
def test_faults_come_before_the_model_is_loaded(saved, tmp_path, source, target, message):
    for name in ("in/a.txt", "in/b.txt", "taken/b.jsonlines/x"):
        saved("Ann", name)
    saved(conll("(1"), "broken")
    with pytest.raises(CorefError, match=message):
        annotate(tmp_path / source, tmp_path / target, never)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (conll("(1", *[None, "-"] * 9), r":2: the bracket '\(1' is never closed"),
        (conll("(1", None, "1)", None, "1)"), r":6: the bracket '1\)' was never opened"),
        (conllu("_") + conllu("Entity=(e1").split("\n", 2)[2], ":5: the bracket"),
        ('{"sentences": [["a"], ["b"]], "clusters": [[[0, 2]]]}', ":1: the mention"),
    ],
)
def test_a_late_fault_in_the_old_annotation_replaces_nothing(saved, monkeypatch, text, message):
    shrink(monkeypatch, 1)
    target = saved("old", "out")
    with pytest.raises(InputError, match=message):
        annotate(saved(text), target, fake_links, overwrite=True)
    assert target.read_text() == "old"


def test_no_space_for_temporary_files(saved, tmp_path, monkeypatch):
    shrink(monkeypatch, 1)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "absent"))
    with pytest.raises(CorefError, match=r"temporary file.*TMPDIR"):
        annotate(saved("Ann saw her old dog."), tmp_path / "out", fake_links)


@pytest.mark.parametrize("name", SAMPLES)
def test_the_resolver_sees_no_annotation_and_none_is_left(samples, tmp_path, name):
    assert {text.mentions for _, text in read_texts(samples / name)} == {None}
    annotate(samples / name, tmp_path / "out", find_nothing)
    assert [(item.sentences, item.entities) for item in read(tmp_path / "out")] == [
        (item.sentences, ()) for item in read(samples / name)
    ]


def test_lines_between_documents_are_kept(saved, tmp_path):
    text = f"Title\n{conll('-')}\n# a note\n{conll('-')}\nThe end"
    annotate(saved(text), tmp_path / "out", find_nothing)
    assert (tmp_path / "out").read_text() == text


def test_the_ranking_of_the_old_entities_goes_with_them(saved, tmp_path):
    text = conllu("_").replace("\n1\t", "\n# meta::salientEntities = 3 (5*)\n# meta::genre = bio\n1\t")
    annotate(saved(text), tmp_path / "out", find_nothing)
    assert (tmp_path / "out").read_text() == text.replace("# meta::salientEntities = 3 (5*)\n", "")


def test_stale_keys_are_replaced_and_other_values_keep_their_text(saved, tmp_path):
    old = '{"x":[1.50, 2],"sentences":[["\\u00e9"]],"char_clusters":[[[0,1]]],"names":["old"],"probabilities":[[0]]}\n'
    annotate(saved(old), tmp_path / "out", fake_links)
    kept = '{"x":[1.50, 2],"sentences":[["\\u00e9"]],"clusters":'
    assert (
        tmp_path / "out"
    ).read_text() == kept + '[[[0,0]]],"names":["\\u00e9"],"probabilities":[[1.0]],"entity_pronouns":[""]}\n'
    write_documents([read(tmp_path / "out")[0].with_entities([])], tmp_path / "out")
    assert (tmp_path / "out").read_text() == kept + "[]}\n"


def test_probabilities_stay_with_their_mentions_when_a_zero_is_dropped(samples, tmp_path):
    def resolve(text):
        return [Link(Mention((Span(at, at + 1),), probability=at / 30), "0", f"W{at}", False) for at in (1, 8, 10)]

    write_documents(read(samples / "zeros.conllu")[:1], tmp_path / "in")
    annotate(tmp_path / "in", tmp_path / "out.jsonl", resolve)
    record = json.loads((tmp_path / "out.jsonl").read_text())
    assert (record["clusters"], record["probabilities"]) == ([[[1, 1], [9, 9]]], [[0.0333, 0.3333]])
    assert (record["names"], "char_clusters" in record) == (["W1"], False)


def test_gold_mentions_keep_their_parts_and_heads(samples, tmp_path):
    def mentions(path):
        return [{mention for item in document.entities for mention in item.mentions} for document in read(path)]

    def keep_apart(text):
        return [Link(mention, str(index), "w", False) for index, mention in enumerate(text.mentions)]

    annotate(samples / "zeros.conllu", tmp_path / "out", keep_apart, gold_mentions=True)
    assert mentions(tmp_path / "out") == mentions(samples / "zeros.conllu")


def test_a_gold_mention_may_cross_sentence_ends(saved, tmp_path, monkeypatch):
    shrink(monkeypatch, 1)
    annotate(saved(conll("(4", None, "4)", None, "(2)")), tmp_path / "out", join_all, gold_mentions=True)
    assert spans(read(tmp_path / "out")[0]) == [[(0, 2), (2, 3)]]


def test_gold_mentions_of_an_input_with_none(saved, tmp_path, caplog):
    with pytest.raises(InputError, match=r"plain text has no mentions.*--gold-mentions"):
        annotate(saved("Ann"), tmp_path / "out", never, gold_mentions=True)
    annotate(saved(conll("-")), tmp_path / "out", join_all, gold_mentions=True)
    assert "no mention is marked" in caplog.text


def test_texts_can_be_read_in_any_order(samples, monkeypatch):
    shrink(monkeypatch, 1)
    texts = list(read_texts(samples))
    assert [(key, tuple(text.sentences)) for key, text in reversed(texts)] == [
        (document.key, document.sentences) for document in reversed(read(samples))
    ]
