import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from corefcli.document import Sentence
from corefcli.language import ENGLISH
from corefcli.language.quotations import QuoteTracker
from corefcli.meic.text.passages import cut_passages
from corefcli.meic.text.pieces import splitter_of
from tests.tiny import document_of, make_tokenizer

SPLITTER = splitter_of(make_tokenizer())
HARD_WORDS = ["a", "word", "x" * 50, "\u200b", "\u00ad", "", "[SEP]", "<s>", "#", "(9)", "_", "😀", "\ud83d"]


@given(st.lists(st.lists(st.sampled_from(HARD_WORDS), max_size=30), max_size=6), st.integers(8, 40), st.booleans())
def test_every_word_is_encoded_whole_within_the_window(sentences, window, spoken):
    sentences = [Sentence(tuple(s), (f"Speaker#{i}",) * len(s) if spoken else None) for i, s in enumerate(sentences)]
    passages = list(cut_passages(sentences, SPLITTER, window))
    assert [word.text for p in passages for word in p.words] == [word for s in sentences for word in s.words]
    for passage in passages:
        assert np.allclose(sum(part.pooling().sum(1) for part in passage.windows), 1)
        for part in passage.windows:
            assert len(part.pieces) <= window
            assert (part.pieces[0], part.pieces[-1]) == (2, 3)
            assert not {2, 3} & set(part.pieces[1:-1])


def test_sentences_that_fit_are_not_cut():
    passages = cut_passages(document_of("a b c d", "e f", "g h i").sentences, SPLITTER, 9)
    assert ["".join(word.text for word in passage.words) for passage in passages] == ["abcdef", "ghi"]


def test_a_new_speaker_is_named_to_the_encoder():
    sentences = [Sentence(("x",), (speaker,)) for speaker in "AAB"]
    (passage,) = cut_passages(sentences, SPLITTER, 20)
    assert "".join(map(make_tokenizer().id_to_token, passage.windows[0].pieces)) == "[CLS]A:xxB:x[SEP]"
    first, second, third = (word.speaker for word in passage.words)
    assert first == second != third


@pytest.mark.parametrize(
    ("sentences", "quoted"),
    [
        (['" No , " said she , " never . "', '" Why ? "'], {"No": 1, "never": 1, "Why": 2}),
        (["“ Go .", "Now ! ”", "He went ."], {"Go": 1, "Now": 1}),
        (['" Left open .', '" Again . "', "Narration ."], {"Left": 1, "open": 1, "Again": 2}),
        (['Stray . "', "Narration ."], {}),
        (["the boys ' room", "' Hush , ' he said"], {"Hush": 1}),
        (["„ Nein “ , sagte er", "« Non »"], {"Nein": 1, "Non": 2}),
        (["He read ‘ Captain Hopkins ’ on the door .", "He left ."], {"Captain": 1, "Hopkins": 1}),
        (["He read ' Hopkins ' on the door .", "He left ."], {"Hopkins": 1}),
        (["‘ Captain Hopkins ’ was on the door ."], {"Captain": 1, "Hopkins": 1}),
        (["‘ The boys ’ room , ’ he said ."], {"The": 1, "boys": 1, "room": 1}),
        (["Give ‘ em a cup o ' tea .", "' Twas late in the ’ 90 s ."], {}),
        (["' Tis true , ' he said ."], {"Tis": 1, "true": 1}),
        (["‘ Tell ’ em so , ’ he said ."], {"Tell": 1, "em": 1, "so": 1}),
        (["“ Left open .", "¶ Narration ."], {"Left": 1, "open": 1}),
    ],
)
def test_quotations_and_turns(sentences, quoted):
    tracker = QuoteTracker(ENGLISH)
    pairs = []
    for text in sentences:
        words = text.removeprefix("¶").split()
        pairs += zip(words, tracker.read(words, text.startswith("¶")), strict=True)
    assert {word: turn for word, (inside, turn, *_) in pairs if inside and word.isalpha()} == quoted
