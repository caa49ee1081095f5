import json
from dataclasses import replace

import pytest

import corefcli
from corefcli.chunks import Chunk
from corefcli.config import Conventions
from corefcli.document import Link, Mention, Source, Span
from corefcli.pipeline.cues import find_cues
from corefcli.pipeline.spooling import SpooledDocument
from tests.formats.support import annotate, planner_for, read, transform
from tests.tiny import document_of

TALE, REPORT = document_of("she said that he had gone " * 20), document_of("the data show a rise in prices " * 20)
CUES = find_cues([[TALE], [REPORT]])
DATASETS = (Conventions("old"), Conventions("tales", cues=CUES[0]), Conventions("news", singletons=False, cues=CUES[1]))


@pytest.mark.parametrize(
    ("dataset", "file", "text", "chosen"),
    [
        (None, "a.txt", TALE, "tales"),
        (None, "tales.txt", REPORT, "news"),
        (None, "a.txt", document_of("she said"), "news"),
        (None, "a.txt", document_of(), "news"),
        (None, "en_news-corefud-dev.conllu", TALE, "news"),
        (None, "en_other-corefud-dev.conllu", TALE, "tales"),
        ("old", "en_news-corefud-dev.conllu", TALE, "old"),
    ],
)
def test_the_option_comes_before_the_file_name_and_that_before_the_text(dataset, file, text, chosen):
    document = SpooledDocument(Chunk(replace(text, source=Source("text", file, 1))))
    assert planner_for(None, DATASETS, dataset=dataset).plan(document).conventions.name == chosen


def typed(text):
    for at, (entity, kind) in enumerate([("0", "place"), ("0", "person"), ("0", "person"), ("1", "event")]):
        yield Link(Mention((Span(at, at + 1),)), entity, text.dataset, False, kind)


@pytest.mark.parametrize(("singletons", "types"), [(None, ["person"]), (True, ["person", "event"])])
def test_types_and_conventions_reach_every_output(saved, tmp_path, caplog, singletons, types):
    source = saved("Prices rose in May.")
    for name in ("out.jsonl", "out.conllu", "out.conll"):
        annotate(source, tmp_path / name, typed, datasets=DATASETS, singletons=singletons, strict=True)
    record = json.loads((tmp_path / "out.jsonl").read_text())
    assert (record["types"], record["conventions"], record["names"][0]) == (types, "news", "news")
    assert [entity.type for entity in read(tmp_path / "out.conllu")[0].entities] == types
    (document,) = corefcli.read(tmp_path / "out.jsonl")
    assert ([entity.type for entity in document.entities], document.conventions) == (types, "news")
    transform(tmp_path / "out.conllu", tmp_path / "again.jsonl")
    assert json.loads((tmp_path / "again.jsonl").read_text())["types"] == types


def test_a_records_own_types_are_not_taken_for_those_of_entities(saved, tmp_path):
    source = saved('{"sentences": [["a"]], "clusters": [[[0, 0]]], "types": ["memo"]}')
    assert read(source)[0].entities[0].type is None
    annotate(source, tmp_path / "out", lambda text: [])
    assert json.loads((tmp_path / "out").read_text())["types"] == ["memo"]
