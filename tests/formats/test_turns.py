import pytest

from corefcli.chunks import Chunk
from corefcli.pipeline.spooling import SpooledDocument
from tests.formats.support import read


@pytest.fixture
def sentences(saved):
    return lambda text: read(saved(text), may_be_text=True)[0].sentences


@pytest.mark.parametrize(
    ("text", "speakers"),
    [
        ("Maria: I lost it\nTom: I have it. Come.\n", ["Maria", "Tom", "Tom"]),
        ("MR. HALE: Go.\n\nAnd stay away.\n\nANN (rising): No.\n\nThe end.", ["MR. HALE"] * 2 + ["ANN", None]),
        ("Minutes\n[10:32] Dr. Lee: Yes\r\n[10:33] Speaker 2: No\r\n", [None, "Dr. Lee", "Speaker 2"]),
        ("- **Ann:** yes\n- **Bo:** no", ["Ann", "Bo"]),
        ("al: hi\nbo: hi\nal: bye", ["al", "bo", "al"]),
        ("Maria: a lone label is a heading.", [None]),
        ("Background: We ask.\nMethods: We count.\nResults: We know.", [None] * 3),
        ("And then he said: go.\nShe answered: no.", [None] * 2),
        ("See\nhttp://a.example and\nhttp://b.example", [None]),
    ],
)
def test_labels_name_speakers(sentences, text, speakers):
    assert [each.speakers and each.speakers[-1] for each in sentences(text)] == speakers


@pytest.mark.parametrize(
    ("text", "opening"),
    [
        ("One.\nTwo.\n\nThree.", ["Three"]),
        ("One " + "word " * 30 + ". Two.\nThree. Four.\nFive.", ["Three", "Five"]),
        ("One " + "word " * 30 + ".\nTwo.\nThree.", []),
    ],
)
def test_paragraphs_are_parted_by_blank_lines_or_are_one_to_a_line(sentences, text, opening):
    assert [each.words[0] for each in sentences(text) if each.opens_paragraph] == opening


NARRATION = "Ann walked on, and it grew dark.\n\n" * 20


@pytest.mark.parametrize(
    "passage",
    [
        "[Picture: The farm]\n\nI walked.\n\n[Picture: The pier]\n\n",
        "Footnote 4: See above.\n\nFootnote 5: And below.\n\n",
        "It was then, said\nLouisa: that we left, and it was\nnot long before we met\nCharles: he was cold.\n\n",
        "Moral: Stay home.\n\nQuery: Why?\n\n",
    ],
)
def test_a_label_counts_only_where_it_is_the_form_of_the_passage(sentences, passage):
    assert not any(each.speakers for each in sentences(NARRATION + passage + NARRATION))


def test_a_dialogue_in_a_book_does_not_change_how_the_rest_is_read(saved):
    (document,) = read(saved(NARRATION + "Bo: Go.\nAl: No.\nBo: Now.\n\n" + NARRATION), may_be_text=True)
    assert [each.speakers[0] for each in document.sentences if each.speakers] == ["Bo", "Al", "Bo"]
    assert not SpooledDocument(Chunk(document)).has_speakers
