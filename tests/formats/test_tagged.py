"""Tagged text, and language models' answers."""

import json
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

import corefcli
from corefcli.formats.tagged.aligning import align_words

SENTENCES = [["Ann", "did", "n't", "feed", "her", "son", "."], ["He", "wept", "for", "her", "."]]
KEY = json.dumps({"sentences": SENTENCES, "clusters": [[[0, 0], [4, 4], [10, 10]], [[4, 5], [7, 7]]]}) + "\n"
OTHER = json.dumps({"sentences": [["A", "dog", "bit", "its", "tail", "."]], "clusters": [[[0, 1], [3, 3]]]}) + "\n"
TAGGED = "Ann|[e1] did n't feed her|[e1],[e2 son|e2] . He|[e2] wept for her|[e1] .\n"


def test_it_is_written_with_or_without_tags_and_read(cli, saved):
    key = saved(KEY)
    assert cli("convert", key, "--to", "tagged").out == TAGGED
    assert cli("convert", key, "--to", "untagged").out == "Ann did n't feed her son . He wept for her .\n"
    record = json.loads(cli("convert", saved(TAGGED, "answers.txt")).out)
    assert {name: record[name] for name in ("sentences", "clusters")} == json.loads(KEY)


def test_zeros_follow_their_parents_and_are_scored(cli, cuentos, saved):
    text = cli("convert", cuentos, "--to", "tagged").out
    answers = saved(text, "answers.txt")
    scores = corefcli.score(cuentos, answers)
    assert (" ##|[e" in text, scores["conll"].f1, scores["zero"].f1) == (True, 100, 100)
    assert cli("convert", answers, "--to", "tagged").out == text


@pytest.mark.parametrize(
    ("answer", "mended"),
    [
        (TAGGED, ""),
        ("[0 Ann 0] did n't feed [1 [0 her 0] son 1] . [1 He 1] wept for [0 her 0] .", ""),
        ("[Ann]₁ didn't feed [[her]₁ son]₂. [He]₂ wept for [her]₁.", ""),
        ("Sure, here it is:\n```\n" + TAGGED.replace(" . He", " .\nHe") + "```", "lines of no document (3)"),
        (TAGGED.replace("Ann|", "Anne|"), "words that were changed (1)"),
        (TAGGED.replace("did ", ""), "words that were dropped (1)"),
        (TAGGED.replace("wept", "wept so|[e9]"), "words that were added (1), mentions of no word of the key (1)"),
        (TAGGED.replace("He|[e2]", "He|e2]"), "brackets with no partner (1)"),
    ],
)
def test_an_imperfect_answer_is_mended(cli, saved, answer, mended):
    done = cli("score", saved(KEY), path := saved(answer, "answers.txt"))
    assert corefcli.score(saved(KEY), path)["conll"].f1 == 100
    assert done.err.partition("mended ")[2].strip() == mended


def test_an_answer_may_stop_early_or_be_missing(cli, saved):
    answers = saved("A|[e1 dog|e1] bit its|[e1] tail .\nAnn|[e1] did n't feed her|[e1],[e2 son", "answers.txt")
    key = saved(KEY.replace("Ann", "Eve").replace("feed", "see").replace("wept", "ran") + OTHER + KEY)
    assert "documents with no answer (1)" in cli("score", key, answers).err
    assert corefcli.score(key, answers)["mentions"].recall == pytest.approx(100 * 5 / 12)


def test_the_answer_to_another_key_is_refused(cli, saved):
    done = cli("score", saved(OTHER), saved(TAGGED, "answers.txt"))
    assert (done.status, "give the key that it answers" in done.err) == (1, True)


@given(st.integers(0, 1000), st.sampled_from([30, 300, 5000]))
def test_nearly_all_words_of_a_damaged_copy_find_their_places(seed, size):
    draw = random.Random(seed)
    words = [f"w{int(draw.paretovariate(0.5))}" for _ in range(size)] if size < 5000 or seed % 8 == 0 else ["w"]
    kept = [n for n in range(len(words) * 3 // 4) if draw.random() > 0.02]
    places = align_words([words[n] for n in kept], words)
    assert list(places.values()) == sorted(places.values())
    right = sum(words[span.start] == words[kept[n]] and abs(span.start - kept[n]) < 9 for n, span in places.items())
    assert right >= 0.97 * len(kept) - 3
