import pytest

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
