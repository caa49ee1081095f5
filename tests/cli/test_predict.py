import json
import re

import pytest
import torch


@pytest.fixture
def predict(cli, model):
    return lambda *arguments: cli("predict", *arguments, "--model", model, "--backend", "torch")


def records(result):
    assert result.status == 0, result.err
    return [json.loads(line) for line in result.out.splitlines()]


@pytest.mark.parametrize("format", ["conll2012", "corefud", "jsonlines"])
def test_every_format_goes_in_and_comes_out(cli, predict, stories, tmp_path, format):
    cli("convert", stories, tmp_path / "gold", "--to", format)
    assert predict(tmp_path / "gold", tmp_path / "pred", "--tau1", 50, "--tau2", 30).status == 0
    assert json.loads(cli("score", tmp_path / "gold", tmp_path / "pred", "--json").out)["conll"] == 100


@pytest.mark.parametrize("cell", ["-", "(99)"])
def test_annotation_in_the_input_has_no_effect(predict, stories, tmp_path, cell):
    other = tmp_path / "other.conll"
    other.write_text(re.sub(r"\t\S+$", "\t" + cell, stories.read_text("utf-8"), flags=re.M), "utf-8")
    assert predict(other).out == predict(stories).out != ""


def test_gold_mentions_are_the_inputs_whatever_their_entities(predict, tmp_path):
    spans = [[0, 0], [1, 2], [3, 3]]
    outputs = []
    for entities in ([spans], [[span] for span in reversed(spans)]):
        (tmp_path / "in.jsonl").write_text(json.dumps({"sentences": [["to", "of", "the", "at"]], "clusters": entities}))
        (record,) = records(predict(tmp_path / "in.jsonl", "--gold-mentions"))
        assert sorted(span for cluster in record["clusters"] for span in cluster) == spans
        outputs.append(record["clusters"])
    assert outputs[0] == outputs[1]


def test_a_small_cache_splits_entities_and_keeps_every_mention(predict, stories):
    sizes = [
        [
            len(cluster)
            for record in records(predict(stories, "--to", "jsonlines", *options))
            for cluster in record["clusters"]
        ]
        for options in ((), ("--tau1", 1, "--tau2", 2, "--no-recall"))
    ]
    assert sum(sizes[0]) == sum(sizes[1])
    assert len(sizes[0]) < len(sizes[1])


def test_plain_text_gives_offsets_names_and_probabilities(predict, tmp_path):
    text = "Tom wrote to his aunt\r\nfrom  Lisbon. He told her that the ship was late."
    (tmp_path / "letter.txt").write_bytes(text.encode("utf-8-sig"))
    (record,) = records(predict(tmp_path / "letter.txt"))
    assert [text[start:end] for start, end in record["char_clusters"][0]][:2] == ["Tom", "his"]
    assert record["names"][0] == "Tom"
    assert list(map(len, record["probabilities"])) == list(map(len, record["clusters"]))


@pytest.mark.parametrize(
    ("name", "content"),
    [("a.txt", ""), ("a.txt", " \n\t\n"), ("a.conll", ""), ("a.conll", "#begin document (a)\n#end document\n")],
)
def test_next_to_nothing_gives_an_empty_result(predict, tmp_path, name, content):
    (tmp_path / name).write_text(content)
    assert not any(record["clusters"] for record in records(predict(tmp_path / name, "--to", "jsonlines")))


def test_one_word(predict, tmp_path):
    (tmp_path / "a.txt").write_text("Tom")
    assert [record["char_clusters"] for record in records(predict(tmp_path / "a.txt"))] == [[[[0, 3]]]]


def test_a_huge_sentence_between_two_short_documents(cli, model, tmp_path):
    documents = {"first": ["Tom", "wrote"], "huge": ["apples"] * 200_000, "last": ["Tom", "wrote"]}
    lines = [json.dumps({"doc_key": key, "sentences": [words]}) for key, words in documents.items()]
    (tmp_path / "in.jsonl").write_text("\n".join(lines))
    first, huge, last = records(cli("predict", tmp_path / "in.jsonl", "--model", model))
    assert [record["doc_key"] for record in (first, huge, last)] == list(documents)
    assert len(huge["sentences"][0]) == 200_000
    assert first["clusters"] == last["clusters"] != []


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("missing.conll",), "missing.conll"),
        (("broken.conll",), "broken.conll:2"),
        (("in.conll", "--tau1", 0), "--tau1"),
        (("in.conll", "--tau2", 1), "--tau2"),
        (("in.conll", "--threshold", "nan"), "--threshold"),
        (("in.conll", "--device", "cuda"), "--device cuda"),
        (("in.conll", "--encoder", "./nowhere"), "--encoder DIR"),
    ],
)
def test_a_fault_is_one_line_and_the_output_is_untouched(predict, stories, tmp_path, monkeypatch, arguments, cause):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in.conll").write_bytes(stories.read_bytes())
    (tmp_path / "broken.conll").write_text("#begin document (a); part 0\na 0 0 Tom (0\n\n#end document\n")
    (tmp_path / "out.conll").write_text("earlier")
    result = predict(arguments[0], "out.conll", "--overwrite", *arguments[1:])
    (line,) = result.err.splitlines()
    assert result.status == 1
    assert cause in line
    assert (tmp_path / "out.conll").read_text() == "earlier"
