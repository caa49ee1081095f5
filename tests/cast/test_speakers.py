import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import corefcli
from tests.cast.support import chains, resolved, speakers
from tests.formats.support import transform
from tests.pipeline.test_files import shrink

TALK = """<Have [you|5] seen it?>

<[I|6] have not,> said [Bram|1].

<Then [I|7] must look,> [Ada|0] replied. <Wait here.>

<[You|8] will find nothing.

<Nothing at all, [I|9] say.>

<Hush, [Bram|1]!>
"""


def talk(marks="“”"):
    return TALK.replace("<", marks[0]).replace(">", marks[1])


@pytest.mark.parametrize("marks", ['""', "''", "“”", "‘’"])
def test_tags_and_turns_give_each_quotation_its_speaker(tmp_path, marks):
    record = resolved(tmp_path, talk(marks))
    assert speakers(record) == ["Ada", "Bram", "Ada", "Ada", "Bram", "Bram", "Ada"]
    assert chains(record) == {"Bram": ["you", "I", "Bram", "I", "Bram"], "Ada": ["I", "Ada", "You"]}
    first = record["quotations"][0]
    assert record["text"][first["start_char"] : first["end_char"]] == f"{marks[0]}Have you seen it?{marks[1]}"


def test_i_in_an_inner_quotation_is_not_the_speaker(tmp_path):
    record = resolved(tmp_path, "“[I|2] heard [Bo|1] say, ‘[I|1] won.’ Well!” said [Ada|0].")
    assert chains(record) == {"Ada": ["I", "Ada"], "Bo": ["Bo", "I"]}


def test_quotations_survive_chunks_a_saved_result_and_input_in_words(tmp_path, monkeypatch):
    text = "\n“One. Two. Three. Four.” said [Ada|0].\n\n" + talk()
    whole = resolved(tmp_path, text)
    shrink(monkeypatch, 2)
    assert resolved(tmp_path, text) == whole
    (document,) = corefcli.read(tmp_path / "out.jsonl")
    first = document.quotations[0]
    assert (first.text, document.entities[first.speaker].name) == ("“One. Two. Three. Four.”", "Ada")
    assert document.words[first.start : first.end][-3:] == ("Four", ".", "”")
    assert [each.start_char for each in document.quotations] == [each["start_char"] for each in whole["quotations"]]
    transform(tmp_path / "out.jsonl", tmp_path / "again.jsonl")
    assert json.loads((tmp_path / "again.jsonl").read_text("utf-8")) == whole


WORDS = [
    "“",
    "”",
    '"',
    "'",
    "\n\n",
    ",",
    ".",
    ":",
    "said",
    "[I|0]",
    "[you|1]",
    "[Ada|2]",
    "[Mr. Bo|2]",
    "[he|3]",
    "Ada",
]


@given(st.lists(st.sampled_from(WORDS), max_size=40))
def test_no_mention_is_lost_or_doubled(tmp_path_factory, words):
    folder = tmp_path_factory.getbasetemp()
    before, after = (resolved(folder, " ".join(words), cast_from=least) for least in (10**6, 0))
    old, new = ([tuple(span) for own in record["clusters"] for span in own] for record in (before, after))
    assert set(old) <= set(new) and len(new) == len(set(new))
    assert all(each["speaker"] is None or each["speaker"] < len(after["clusters"]) for each in after["quotations"])


def test_a_speech_of_several_paragraphs_has_one_speaker_in_a_short_text_too(tmp_path):
    text = "“It leaks,” said [Una|0]. “We saw it.\n\n“[I|1] wrote twice.\n\n“[I|2] give up.”"
    record = resolved(tmp_path, text, cast_from=10**9)
    assert (speakers(record), chains(record)) == (["Una"] * 4, {"Una": ["Una", "I", "I"]})


def test_an_inch_mark_opens_no_quotation(tmp_path):
    record = resolved(tmp_path, 'The 12" pipe met the 8" one. "Good," said [Una|0], in 1990 "a fine year".')
    assert [record["text"][each["start_char"] : each["end_char"]] for each in record["quotations"]] == [
        '"Good,"',
        '"a fine year"',
    ]


def test_a_quotation_has_an_addressee_and_a_probability_in_every_output(tmp_path):
    record = resolved(tmp_path, talk())
    assert [record["names"][each["addressee"]] for each in record["quotations"][:3]] == ["Bram", "Ada", "Bram"]
    untagged, tagged = (each["probability"] for each in record["quotations"][:2])
    assert 0.5 < untagged < tagged == 1
    (document,) = corefcli.read(tmp_path / "out.jsonl")
    first, row = document.quotations[0], document.rows("quotations")[0]
    assert (document.entities[first.addressee].name, first.probability) == ("Bram", untagged)
    assert (row["addressee"], row["probability"]) == ("Bram", untagged)
    assert (
        document.with_cast([corefcli.Character(name="Abe", aliases=("Bram",))]).rows("quotations")[0]["addressee"]
        == "Abe"
    )


def test_a_tag_says_who_is_spoken_to(tmp_path):
    text = "“Tea?” said [Ada|0].\n\n“[You|7] look ill,” said [Bram|1] to [Cleo|2]."
    assert chains(resolved(tmp_path, text))["Cleo"] == ["You", "Cleo"]


def test_a_verb_of_speech_is_no_person(tmp_path):
    assert chains(resolved(tmp_path, "[Ada|0] came. “Go,” [said|0].", cast_from=10**9)) == {"Ada": ["Ada"]}


@pytest.mark.parametrize(
    "text",
    [
        "[Cleo|2] sat down, when [Ada|0] came up to [her|2] and said, “Go home.”",
        "[Cleo|2] sat down. [Ada|0] felt [their|3] rudeness, adding,\n\n“Go home.”",
        "[Cleo|2] sat down. “Go home,” said [the gentle Ada|2]. [Ada|0] left.",
    ],
)
def test_a_tag_is_found_in_a_long_sentence_and_behind_an_epithet(tmp_path, text):
    assert speakers(resolved(tmp_path, text)) == ["Ada"]
