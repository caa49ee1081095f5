import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from corefcli.errors import InputError
from corefcli.files.spool import Spool
from corefcli.formats.annotated.jsonlines.record import BadRecord, Record
from corefcli.formats.writing import write_documents
from tests.formats.support import entity, read, spans


def record(**keys):
    return json.dumps({"doc_key": "d", "sentences": [["a", "b"], ["c"]], **keys}) + "\n"


def test_indices_are_inclusive_and_run_through_the_document(samples):
    walk, rain = read(samples / "walk.jsonlines")
    assert (walk.key, spans(walk)) == ("walk_0", spans(read(samples / "tabs.conll")[0]))
    assert (walk.sentences[0].speakers, rain.sentences[0].speakers) == (None, ("Ann Lee", "Ann Lee"))
    assert rain.source.line == 2


@pytest.mark.parametrize("speakers", [[["1", "-"], ["2"]], ["1", "_", "2"], [[1, None], [2]]])
def test_shapes_of_speakers(saved, speakers):
    (document,) = read(saved(record(speakers=speakers)))
    assert [sentence.speakers for sentence in document.sentences] == [("1", None), ("2",)]


def test_predicted_clusters_are_read_only_when_alone(saved, caplog):
    assert spans(read(saved(record(predicted_clusters=[[[0, 0]]])))[0]) == [[(0, 1)]]
    assert not caplog.text
    assert spans(read(saved(record(clusters=[[[1, 2]]], predicted_clusters=[[[0, 0]]])))[0]) == [[(1, 3)]]
    assert "ignored 'predicted_clusters'" in caplog.text


def test_version_1_is_written_like_this_and_stays_readable(samples, saved, tmp_path):
    stored = (
        '{"doc_key": "bc/radio/00/radio_0001_1", "sentences": [["Yes", "me"]], "speakers": [["-", "-"]], '
        '"clusters": [[[1, 1]]], "corefcli_format": 1}\n'
    )
    write_documents(read(samples / "aligned.v4_gold_conll")[1:], tmp_path / "out.jsonl")
    assert (tmp_path / "out.jsonl").read_text() == stored
    assert spans(read(saved(stored))[0]) == [[(1, 2)]]


def test_new_clusters_keep_other_keys_but_no_old_annotation(saved, tmp_path):
    old = record(clusters=[[[0, 0]]], genre="é", predicted_clusters=[], top_spans=[], corefcli_format=1)
    write_documents([read(saved(old))[0].with_entities([entity((1, 3))])], tmp_path / "out")
    assert (tmp_path / "out").read_text() == record(clusters=[[[1, 2]]], genre="é", corefcli_format=1)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (record(corefcli_format=2), "format version 2 and this release reads 1; upgrade"),
        (record(corefcli_format="x"), "not a version number"),
        (record()[:-9], "broken JSON at column"),
        (record()[20:], "broken JSON"),
        ("[1]", "not an object"),
        ("[" * 100_000, "nested too deeply"),
        ('{"text": "a"}', "'sentences' is missing"),
        (record(sentences=["a b"]), "not a list of lists of words"),
        (record(doc_key=[]), "'doc_key' is not a string"),
        (record(speakers=[["A"]]), "'speakers' does not match"),
        (record(clusters=3), "'clusters' is not a list of lists"),
        (record(clusters=[[0, 1]]), "not two whole numbers"),
        (record(clusters=[[[0, True]]]), "not two whole numbers"),
        (record(clusters=[[[2, 3]]]), "not a span of the document's 3 words"),
        (record(clusters=[[[1, 0]]]), "not a span"),
        (record(clusters=[[[-1, 0]]]), "not a span"),
    ],
    ids=lambda value: value[:30],
)
def test_faults(saved, line, message):
    with pytest.raises(InputError, match=f"input:2: .*{message}"):
        read(saved(record() + line))


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(max_size=4),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=2), inner, max_size=2),
    max_leaves=6,
)


@given(st.dictionaries(st.text(max_size=2), VALUES, max_size=3), st.integers(0, 60), st.integers(0, 1))
def test_a_record_read_in_pieces_agrees_with_json(value, place, deleted):
    text = json.dumps(value, ensure_ascii=False)
    text = text[:place] + text[place + deleted :]
    spool = Spool()
    spool.write(text)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("corefcli.formats.annotated.jsonlines.record.READ_CHARACTERS", 1)
        try:
            expected = json.loads(text)
        except json.JSONDecodeError as error:
            with pytest.raises(BadRecord, match=f"column {error.colno} "):
                Record(spool)
        else:
            found = Record(spool)
            assert {key: found.get(key) for key in found.places} == expected
