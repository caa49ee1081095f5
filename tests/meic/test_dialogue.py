import pytest
from hypothesis import given
from hypothesis import strategies as st

from corefcli.meic.text.dialogue import Role, arrange
from corefcli.meic.text.passages import cut_passages
from corefcli.meic.text.pieces import splitter_of
from corefcli.meic.text.spans import Site
from tests.tiny import document_of, make_tokenizer

SPLITTER = splitter_of(make_tokenizer())


def arranged(text, dialogue=True):
    """Each capitalised word is a mention, and | ends a sentence."""
    words = [
        w for passage in cut_passages(document_of(*text.split("|")).sentences, SPLITTER, 999) for w in passage.words
    ]
    spans = [Site(index, index + 1) for index, word in enumerate(words) if word.text.istitle()]
    return [(words[spans[index].start].text, role) for index, role in arrange(spans, words, dialogue)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("“ I know You , ” said Ann to Tom .", "Ann:TAG I:QUOTED You:QUOTED Tom:NARRATED"),
        ("“ go , Tom ! ” | cried Ann .", "Ann:TAG Tom:ADDRESSED"),
        ("“ I go . ” | Ann left .", "Ann:FOLLOWER I:QUOTED"),
        ("Ann said : “ I go . ”", "Ann:LEAD I:QUOTED"),
        ("“ I go , ” said Ann , “ with You . ”", "Ann:TAG I:QUOTED You:QUOTED"),
        ("“ I go . ” | « You stay , » said Tom .", "I:QUOTED Tom:TAG You:QUOTED"),
        ("“ I go . ” | it was a while before Ann left .", "I:QUOTED Ann:NARRATED"),
    ],
)
def test_a_speech_tag_comes_before_its_quotation(text, expected):
    assert " ".join(f"{word}:{role.name}" for word, role in arranged(text)) == expected


def test_without_dialogue_the_order_is_that_of_the_text():
    assert arranged("“ I go , ” said Ann .", dialogue=False) == [("I", Role.NARRATED), ("Ann", Role.NARRATED)]


@given(st.lists(st.sampled_from(["“", "”", '"', "|", ",", ".", "said", "Name"]), max_size=60))
def test_every_mention_comes_once_and_only_tags_move(tokens):
    tokens = [f"Name{index:02}" if token == "Name" else token for index, token in enumerate(tokens)]
    found = arranged(" ".join(tokens))
    assert sorted(word for word, _ in found) == [token for token in tokens if token.startswith("Name")]
    unmoved = [word for word, role in found if role not in (Role.TAG, Role.FOLLOWER)]
    assert unmoved == sorted(unmoved)
