"""Text with its pronouns replaced."""

import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

import corefcli


def record_of(marked):
    """From `[Ann|0] saw [[her|0] son|1]`."""
    text, starts, chains = "", [], {}
    for part in re.split(r"(\[|\|\d+\])", marked):
        if part == "[":
            starts.append(len(text))
        elif re.fullmatch(r"\|\d+\]", part):
            chains.setdefault(part, []).append([starts.pop(), len(text)])
        else:
            text += part
    return {"id": 1, "text": text, "char_clusters": list(chains.values())}


@pytest.fixture(scope="module")
def annotated(tmp_path_factory):
    def read(marked):
        (path := tmp_path_factory.getbasetemp() / "marked.jsonl").write_text(json.dumps(record_of(marked)))
        return next(corefcli.read(path))

    return read


@pytest.mark.parametrize(
    ("marked", "text"),
    [
        (
            "[Ines Duarte|0] met [Karl|1].  [He|1] thanked [her|0].\r\n[[Her|0] sister|2] was pleased.",
            "Ines Duarte met Karl.  Karl thanked Ines Duarte.\r\nInes Duarte's sister was pleased.",
        ),
        ("[A goose|0] came, and [it|0] hissed.", "A goose came, and the goose hissed."),
        ("[Ann|0] said that [she|0]’d gone. [She|0]’s been there.", "Ann said that Ann had gone. Ann has been there."),
        ("[The boys|0] lost [their|0] way; [they|0]'re late.", "The boys lost the boys' way; the boys are late."),
        ("[Ann|0] saw [[her|0] son|1]. [He|1] ran.", "Ann saw Ann's son. Ann's son ran."),
        # The text's own spelling.
        ("[P&Q|0] grew. [It|0] hired.", "P&Q grew. P&Q hired."),
        ("[The Z80b chip|0] is old. [It|0] works.", "The Z80b chip is old. The Z80b chip works."),
        ("Last year [iRobot|0] grew. [It|0] hired.", "Last year iRobot grew. iRobot hired."),
        ("We sued [Orbit Inc.|0] and beat [it|0].", "We sued Orbit Inc. and beat Orbit Inc."),
        # As a writer would put it.
        ("[Farmers|0] feared a frost. [They|0] were right.", "Farmers feared a frost. The farmers were right."),
        ("[Two girls|0] came. We met [them|0].", "Two girls came. We met the two girls."),
        ("[My phone|0] is old. [It|0] freezes.", "My phone is old. My phone freezes."),
        (
            "[Head chef Lena Ortiz|0] spoke. [Ortiz|0] smiled. [She|0] left.",
            "Head chef Lena Ortiz spoke. Ortiz smiled. Ortiz left.",
        ),
        ("[Head chef Lena Ortiz|0] spoke. [She|0] left.", "Head chef Lena Ortiz spoke. Lena Ortiz left."),
        ("[This Lease|0] is short. [It|0] ends.", "This Lease is short. The Lease ends."),
        ("[Tom|0] is [a baker|0]. [He|0] sings.", "Tom is a baker. Tom sings."),
        (
            "[IDA ROSS|0] WINS AGAIN\n\n[Ida Ross|0] won. [She|0] wept.",
            "IDA ROSS WINS AGAIN\n\nIda Ross won. Ida Ross wept.",
        ),
        ("[Nina|0] taught us. I know [her|0] well.", "Nina taught us. I know Nina well."),
        # What has to stay.
        ("[Nina|0] asked, and we gave [her|0] money.", None),
        ("[The firm|0] says [they|0] are sorry.", None),
        ("[Ann|0] hurt [herself|0]. “[I|0] fell, didn't [she|0]?” [He|1] ran and [he|1] hid.", None),
        ("[Neither side|0] may sell [its|0] share.", None),
        ("If [any tenant|0] leaves, [he|0] must pay.", None),
        ("[A tenant|0] pays if [he|0] or [she|0] stays.", None),
        ("[Ivo|0] did the work on [his|0] own.", None),
        ("[My boss|0] rang. [Her|0] name is [Ruth Lowe|0].", None),
        ("[Jane|0] gave [her|0] an answer.", None),
        ("We have [a plan|0]. [It|0] is [our plan|0].", None),
        ("“[My son|0] is ill,” said Eva. Karl went to see [him|0].", None),
    ],
)
def test_a_pronoun_is_replaced_only_where_that_is_right(annotated, marked, text):
    document = annotated(marked)
    assert document.resolved == (text or document.text)


def test_names_are_spelt_as_the_text_spells_them(annotated):
    document = annotated("[P&Q|0] sold [the Z80b chip|1] and [notes_v2.txt|2].")
    assert [each.name for each in document.entities] == ["P&Q", "the Z80b chip", "notes_v2.txt"]


def test_a_corrected_name_is_the_one_that_is_used(annotated):
    document = annotated("[Nan|0] came. [She|0] sat.").with_cast([corefcli.Character(name="Ann Roe", aliases=("Nan",))])
    assert document.resolved == "Nan came. Ann Roe sat."


def predicted(probability):
    words = [["Ann", "met", "Eve", "."], ["She", "sat", "."]]
    clusters = {"clusters": [[[0, 0], [4, 4]], [[2, 2]]], "probabilities": [[1, probability], [1]]}
    return json.dumps({"sentences": words, "types": ["person"] * 2, "conventions": "gum"} | clusters)


def test_only_what_is_sure_is_replaced_unless_asked(cli, saved):
    def last_line(probability, *options):
        return cli("convert", saved(predicted(probability)), "--to", "resolved", *options).out.splitlines()[-1]

    assert (last_line(0.999), last_line(0.3)) == ("Ann sat .", "She sat .")
    assert last_line(0.3, "--min-probability", 0.05) == "Ann sat ."
    assert last_line(0.999, "--min-probability", 1) == "She sat ."


@pytest.mark.parametrize(
    ("options", "cause"),
    [(["--edits"], "add --to resolved"), (["--to", "resolved", "--min-probability", 95], "from 0 to 1")],
)
def test_a_wrong_option_is_named(cli, saved, options, cause):
    done = cli("convert", saved(predicted(1)), *options)
    assert (done.status, cause in done.err) == (1, True)


FIRM = "[Tern Boats|0] is in [Hull|1].\n\n[The yard|0] makes dinghies. [It|0] thrives.\n\nRain fell. [It|0] shut."


def test_the_edits_are_data(cli, saved):
    record = json.loads(cli("convert", saved(json.dumps(record_of(FIRM))), "--to", "resolved", "--edits").out)
    first = {"start_char": 49, "end_char": 51, "old": "It", "new": "Tern Boats", "probability": 1}
    assert record["edits"][0] == first | {"source_start_char": 0, "source_end_char": 10}
    assert list(record) == ["id", "text", "resolved", "edits"]


def test_each_passage_names_its_entities(cli, saved):
    done = cli("convert", saved(json.dumps(record_of(FIRM))), "--to", "resolved", "--passages", "paragraph")
    records = list(map(json.loads, done.out.splitlines()))
    assert [(each["resolved"], each["entities"]) for each in records] == [
        ("Tern Boats is in Hull.", ["Tern Boats", "Hull"]),
        ("Tern Boats makes dinghies. Tern Boats thrives.", ["Tern Boats"]),
        ("Rain fell. Tern Boats shut.", ["Tern Boats"]),
    ]
    assert [(each["id"], each["start_char"], each["end_char"]) for each in records] == [
        (1, 0, 22),
        (1, 24, 60),
        (1, 62, 81),
    ]


PARTS = ["[Ann|0]", "[she|0]", "[her|0]", "[[her|0] dog|1]", "[it|1]", "[The men|2]", "[they|2]", "’s", "saw", ",", "."]


@given(st.lists(st.tuples(st.sampled_from(PARTS), st.sampled_from([" ", " ", "\n\n"])), max_size=30), st.integers(0, 9))
def test_edits_give_the_resolved_text_and_passages_cover_the_words(annotated, parts, words):
    document = annotated("So " + "".join(part + space for part, space in parts))
    text = document.text
    for edit in reversed(document.edits()):
        assert text[edit.start_char : edit.end_char] == edit.old
        text = text[: edit.start_char] + edit.new + text[edit.end_char :]
    assert text == document.resolved
    passages = document.passages(words)
    assert all(document.text[each.start_char : each.end_char] == each.text for each in passages)
    assert "".join("".join(each.text for each in passages).split()) == "".join(document.text.split())
