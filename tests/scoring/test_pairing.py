from pathlib import Path

import pytest

from corefcli.errors import CorefError
from corefcli.scoring.matching.checks import Findings
from corefcli.scoring.matching.pairing import pair_documents, pair_files
from tests.scoring.builders import letters


def named(names):
    return [letters("ab", name=name) for name in names]


@pytest.mark.parametrize(
    ("keys", "responses", "order"),
    [
        (["a", "b", "c"], ["c", "a", "b"], [1, 2, 0]),
        (["a", "b_1"], ["b_1", "a_0"], [1, 0]),
        (["a", "b", "a"], ["b", "a", "a"], [1, 0, 2]),
        (["", ""], ["x", "y"], [0, 1]),
        (["x", "y"], ["", ""], [0, 1]),
    ],
)
def test_documents_pair_by_name_and_then_by_order(keys, responses, order):
    documents = named(responses)
    paired = [id(response) for _, response in pair_documents(named(keys), documents, Findings())]
    assert paired == [id(documents[index]) for index in order]


def test_responses_are_not_read_ahead():
    responses = iter(named("abc"))
    next(pair_documents(named("abc"), responses, Findings()))
    assert [document.name for document in responses] == ["b", "c"]


def files(keys, responses):
    gold, pred = Path("gold"), Path("pred")
    return pair_files(gold, [gold / n for n in keys], pred, [pred / n for n in responses], allow_missing=False)


@pytest.mark.parametrize(
    ("key", "response"),
    [("x.conll", "x.conll"), ("x.conllu", "x.jsonl.gz"), ("v1.2/x", "v1.2/x.conll"), ("x.dev.conll.gz", "x.dev.conll")],
)
def test_files_pair_whatever_their_suffixes(key, response):
    assert files([key], [response]) == {key: (Path("gold", key), Path("pred", response))}


@pytest.mark.parametrize(
    ("responses", "message"),
    [
        (["y.conll"], "no file of this name in pred"),
        (["x.conll", "y.conll"], "no file of this name in gold"),
        (["x.conllu", "x.jsonl"], "could be its response"),
    ],
)
def test_files_that_do_not_pair_are_refused(responses, message):
    with pytest.raises(CorefError, match=message):
        files(["x.conll"], responses)
