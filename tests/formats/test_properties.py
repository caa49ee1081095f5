from dataclasses import replace
from itertools import accumulate, pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from corefcli.document import Document, Sentence
from corefcli.errors import CorefError
from corefcli.formats.writing import write_documents
from tests.formats.support import FORMATS, SAMPLES, entity, read, spans, validator_errors

PLAIN_WORDS = st.sampled_from(
    ["a", "é", "#", "(9)", "1)", "_", "-", "|", "7", '"', "{", "Entity=(e1)", "😀", "a\u200b"]
)
ANY_WORDS = st.text(max_size=3) | st.text(" \t\r\n\0\u2028\u00a0\u0301\ufeff#_a", max_size=3)
SCRAPS = st.sampled_from(
    [b"", b"\n", b"\t", b" ", b"(", b")", b"|", b"-", b"#", b"0", b"9", b".", b"[", b"]", b'"', b"\xff", "²".encode()]
)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("properties")


@st.composite
def documents(draw, tame):
    """A tame document is one that every format can hold."""
    words = PLAIN_WORDS if tame else ANY_WORDS
    sentences = draw(st.lists(st.lists(words, min_size=1, max_size=6), min_size=1, max_size=3))
    bounds = list(accumulate(map(len, sentences), initial=0))
    ranges = pairwise(bounds) if tame else [(0, bounds[-1])]
    candidates = [(a, b) for start, end in ranges for a in range(start, end) for b in range(a + 1, end + 1)]
    groups = {}
    for pair in draw(st.lists(st.sampled_from(candidates), max_size=10, unique=tame)):
        group = groups.setdefault(draw(st.integers(0, 2)), [])
        if not tame or not any(a < pair[0] < b < pair[1] or pair[0] < a < pair[1] < b for a, b in group):
            group.append(pair)
    return Document(
        "name" if tame else draw(ANY_WORDS),
        tuple(Sentence(tuple(row), (draw(words),) * len(row) if not tame else None) for row in sentences),
        tuple(entity(*sorted(group)) for group in groups.values()),
    )


@given(st.lists(documents(tame=True), min_size=1, max_size=2), st.permutations(FORMATS))
def test_round_trips_keep_words_and_entities(folder, originals, formats):
    current = originals
    for format in formats:
        write_documents(current, folder / "out", format=format, strict=True)
        current = read(folder / "out")
        assert [(item.sentences, sorted(spans(item))) for item in current] == [
            (item.sentences, sorted(spans(item))) for item in originals
        ]


@given(documents(tame=True), st.sampled_from(FORMATS))
def test_new_annotation_on_a_bare_file_is_the_annotated_file(folder, document, format):
    write_documents([document], folder / "annotated", format=format)
    write_documents([replace(document, entities=())], folder / "bare", format=format)
    write_documents([read(folder / "bare")[0].with_entities(document.entities)], folder / "predicted")
    assert (folder / "predicted").read_bytes() == (folder / "annotated").read_bytes()


@given(documents(tame=False), st.sampled_from(FORMATS))
def test_any_document_is_written_readably_with_no_invented_mention(folder, document, format):
    write_documents([document], folder / "out", format=format)
    (again,) = read(folder / "out")
    assert [len(item.words) for item in again.sentences] == [len(item.words) for item in document.sentences]
    assert all(any(set(group) <= set(original) for original in spans(document)) for group in spans(again))


def test_any_document_is_valid_corefud(folder):
    collected = []

    @given(documents(tame=False))
    def collect(document):
        collected.append(document)

    collect()
    write_documents(collected, folder / "all.conllu")
    assert validator_errors(folder / "all.conllu") == ""


@pytest.mark.parametrize("name", SAMPLES)
@settings(max_examples=100)
@given(edits=st.lists(st.tuples(st.integers(0, 2000), st.sampled_from([0, 1, 3, 40, 2000]), SCRAPS), max_size=3))
def test_damaged_input_is_refused_in_one_line_or_handled_in_full(samples, folder, name, edits):
    data = (samples / name).read_bytes()
    for place, length, scrap in edits:
        place %= len(data) + 1
        data = data[:place] + scrap + data[place + length :]
    (folder / "damaged").write_bytes(data)
    try:
        damaged = read(folder / "damaged")
    except CorefError as error:
        assert len(str(error).splitlines()) == 1
        return
    write_documents(damaged, folder / "copy")
    assert (folder / "copy").read_bytes() == (data if damaged else b"")
    predicted = [item.with_entities([entity((0, len(s.words))) for s in item.sentences[:1]]) for item in damaged]
    write_documents(predicted, folder / "predicted")
    assert list(map(spans, read(folder / "predicted"))) == list(map(spans, predicted))
    for format in FORMATS:
        write_documents(damaged, folder / "other", format=format)
        assert len(read(folder / "other")) <= len(damaged)
