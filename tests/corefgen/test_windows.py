import pytest

from benchmarks.window_ceiling import ceilings
from corefcli.config import GeneratorConfig, PretrainedConfig
from corefcli.corefgen.windows import Slide, cut_lines
from corefcli.document import Span
from tests.corefgen.support import partition
from tests.tiny import document_of


def run(sentences, revise, **settings):
    config = GeneratorConfig(PretrainedConfig(""), **settings)
    slide, done = Slide(config), []
    for line in cut_lines(document_of(*sentences).sentences, len, config.window):
        done += slide.add(line)
        slide.revise(revise(slide.window, slide.known))
    return {span: entity for _, found in done + slide.finish() for span, entity in found.items()}


@pytest.mark.parametrize(
    ("sentences", "settings", "expected"),
    [
        ("abcdefgh", {}, "a ab abc abcd abcde cdef cdefg efgh"),
        ("abcd", {"window_sentences": 2}, "a ab bc cd"),
        ("ab", {"window_sentences": 1}, "a b"),
        (["aaa", "bbb", "ccc", "dd ddd dddd", "e" * 20], {"window": 8}, "aaa aaabbb bbbccc cccddddd dddd " + "e" * 20),
    ],
)
def test_the_windows_that_the_model_sees(sentences, settings, expected):
    seen = []
    run(sentences, lambda window, known: seen.append("".join(window.tokens)) or {}, **settings)
    assert seen == expected.split()


def test_windows_are_merged_by_shared_mentions_only():
    def same_letters(window, known):
        return {Span(i, i + 1): ord(token) for i, token in enumerate(window.tokens) if token != "-"}

    found = run("a-ab-a-a-ab", same_letters)
    assert sorted(sorted(span.start for span in own) for own in partition(found)) == [[0, 2, 5, 7, 9], [3], [10]]


def test_the_last_revision_stands():
    answers = [{Span(0, 1): 0}, {Span(0, 1): 0, Span(1, 2): 0}, {Span(1, 2): 0, Span(2, 3): 1}]
    found = run("abc", lambda window, known: answers.pop(0))
    assert partition(found) == {frozenset([Span(1, 2)]), frozenset([Span(2, 3)])}


def test_gold_annotation_scores_as_in_table_3(shared):
    assert ceilings(shared / "corpora/ru_rucor") == pytest.approx([73.38, 76.73], abs=1.5)
