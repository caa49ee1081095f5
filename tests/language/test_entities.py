import pytest
from hypothesis import given
from hypothesis import strategies as st

from corefcli.describing import describe_entity
from corefcli.language import ENGLISH
from corefcli.language.names import spell

PRONOUNS = ["It", "it", "She", "Thou", "HERE", "Everybody", "Two", "I", "This", "There"]


def name_of(mentions):
    """No mention is flagged, as with a model whose own list of pronouns lacks it."""
    return describe_entity("0", ((words, False, None, 0, 0, 1) for words in mentions), ENGLISH, b"").name


@pytest.mark.parametrize(
    ("mentions", "name"),
    [
        (["She", "She", "the girl", "the girl", "Miss Bennet", "Lizzy", "Lizzy"], "Lizzy"),
        (["her aunt", "Lady Catherine de Bourgh", "her aunt"], "Lady Catherine de Bourgh"),
        (["The girl who came from far London", "a girl", "she", "she", "the girl"], "a girl"),
        (["she", "the girl who came from far away"], "the girl who came from far away"),
        (["She", "she", "she"], "she"),
        (["The bank", "It", "its"], "The bank"),
        (["Water", "water", "the water"], "water"),
        (["it", "the country", "US"], "US"),
    ],
)
def test_names(mentions, name):
    assert name_of(mentions) == name


@given(st.lists(st.sampled_from(PRONOUNS)), st.sampled_from(["Ann", "a dog", "a b c d e f g"]), st.integers(0, 9))
def test_an_entity_with_any_other_mention_is_not_named_by_a_pronoun(pronouns, other, place):
    assert name_of([*pronouns[:place], other, *pronouns[place:]]) == other


def test_a_row_has_what_all_the_mentions_show():
    mentions = [
        ("Ann", False, "person"),
        ("her", True, "animal"),
        ("Miss Lee", False, "person"),
        ("Miss Lee", False, None),
    ]
    row = describe_entity("7", [(*each, 0, 0, 1) for each in mentions], ENGLISH, b"")
    assert (row.name, row.aliases, row.type, row.pronouns, row.size) == (
        "Miss Lee",
        ("Miss Lee", "Ann"),
        "person",
        "she/her",
        4,
    )


@pytest.mark.parametrize(
    ("words", "text"),
    [
        ("Ann 's well - known son", "Ann's well-known son"),
        ("the boys ' room ( No. 3 ) , here", "the boys' room (No. 3), here"),
    ],
)
def test_a_name_is_spaced_as_people_write(words, text):
    assert spell(words) == text
