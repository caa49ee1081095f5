"""What a run adds to plain annotated documents: LitBank's other layers, labels, partial text, and a starting model."""

import json
from dataclasses import replace

import pytest
import torch
from safetensors.torch import load_file

from corefcli.checkpoint.folder import read_config
from corefcli.document import Document, Entity, Mention, Quotation, Sentence, Span
from corefcli.errors import InputError
from corefcli.language import ENGLISH
from corefcli.meic.text.spans import Site
from corefcli.training.data.datasets import load_datasets
from corefcli.training.data.examples import build_examples, build_partial_examples
from corefcli.training.data.labels import with_turn_labels
from corefcli.training.data.partial import read_partial
from tests.formats.support import entity
from tests.tiny import document_of, make_network

GAP = (
    "ID\tText\tPronoun\tPronoun-offset\tA\tA-offset\tA-coref\tB\tB-offset\tB-coref\n"
    "x\tAnn Lee met Eve. She smiled.\tShe\t17\tAnn Lee\t0\tFALSE\tEve\t12\tTRUE\n"
)


def wordings(document):
    words = [word for sentence in document.sentences for word in sentence.words]
    return [sorted(" ".join(words[slice(*m.span)]) for m in each.mentions) for each in document.entities]


def test_a_clone_of_litbank_gives_types_speakers_and_paragraphs(tmp_path):
    rows = [["Ann (0)", "came -", ". -"], ["“ -", "Hi -", "” -", "said -", "she (0)"], ["Rome (1)", "slept -"]]
    body = "\n".join("".join(f"d 0 {i} {row}\n" for i, row in enumerate(own)) for own in rows)
    files = {
        "coref/conll/9_tale_brat.conll": f"#begin document (9_tale_brat); part 0\n{body}\n#end document\n",
        "coref/tsv/9_tale_brat.ann": "MENTION\tT0\t0\t0\t0\t0\tAnn\tPER\tPROP\n"
        "MENTION\tT1\t2\t0\t2\t0\tRome\tGPE\tPROP\n"
        "MENTION\tT2\t1\t4\t1\t4\tshe\tPER\tPRON\nCOREF\tT0\tAnn-0\n",
        "quotations/tsv/9_tale_brat.ann": "QUOTE\tQ1\t1\t0\t1\t2\t“ Hi ”\nATTRIB\tQ1\tAnn-0\n",
        "original/9_tale.txt": "Ann\ncame.\n\n“Hi” said she Rome slept",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).write_text(text, "utf-8")
    (document,) = load_datasets([f"tales={tmp_path}"], [], 0)["tales"].train
    assert [each.type for each in document.entities] == ["person", "place"]
    assert document.quotations == (Quotation(Span(3, 6), "0"),)
    assert [sentence.opens_paragraph for sentence in document.sentences] == [False, True, False]


def test_a_quotation_is_learnt_as_its_speaker(encoder):
    network = make_network(encoder, quotations=True)
    document = document_of("“ I go , ” said Ann .", "“ Why ? ”").with_entities([entity((1, 2), (6, 7))])
    first, second = Site(0, 5, quotation=True), Site(8, 12, quotation=True)

    def speakers(document):
        return build_examples([document], network.encoder.splitter, network.config, 99)[0].quotations

    assert speakers(document) == {first: 0}
    assert speakers(replace(document, quotations=(Quotation(Span(8, 12), "#0"),))) == {first: first, second: 0}


def test_turn_labels_join_their_speakers_entities():
    turns = [("MaryFord", "I left"), ("MaryFord", "Yes"), ("Tom", "you did")]
    sentences = tuple(Sentence(tuple(text.split()), (who,) * len(text.split())) for who, text in turns)
    labelled = with_turn_labels(
        Document("", sentences, (Entity((Mention((Span(0, 1),)), Mention((Span(3, 4),)))),)), ENGLISH
    )
    assert [" ".join(sentence.words) for sentence in labelled.sentences] == [
        "Mary Ford : I left",
        "Yes",
        "Tom : you did",
    ]
    assert wordings(labelled) == [["I", "Mary Ford", "you"], ["Tom"]]


def test_partly_marked_text_is_read_and_packed_into_windows(tmp_path, encoder):
    (tmp_path / "gap.tsv").write_text(GAP)
    (tmp_path / "a.jsonl").write_text(json.dumps({"text": "A 7. It.", "char_clusters": [[[5, 7], [0, 3]]]}))
    documents = [*read_partial(tmp_path / "gap.tsv", "utf-8"), *read_partial(tmp_path / "a.jsonl", "utf-8")]
    assert list(map(wordings, documents)) == [[["Eve", "She"], ["Ann Lee"]], [["A 7", "It"]]]
    network = make_network(encoder)
    examples = build_partial_examples(documents * 3, network.encoder.splitter, network.config, 99)
    assert 1 < len(examples) < 6
    assert all(each.partial and len(each.passages) == 1 for each in examples)
    assert sum(len(each.entities) for each in examples) == 15
    (tmp_path / "gap.tsv").write_text(GAP.replace("\t17\t", "\t99\t"))
    with pytest.raises(InputError, match=r"gap.tsv:2: .*GAP's table"):
        read_partial(tmp_path / "gap.tsv", "utf-8")


def test_partial_text_teaches_links_and_leaves_the_extractor_alone(cli, model, stories, tmp_path):
    (tmp_path / "gap.tsv").write_text(GAP)
    common = ("train", "--data", stories, "--init", model, "--max-steps", 1, "--clip", 0)
    assert cli(*common, "--out", tmp_path / "a").status == 0
    assert cli(*common, "--out", tmp_path / "b", "--partial", tmp_path / "gap.tsv", "--partial-share", 1).status == 0
    a, b = (load_file(tmp_path / name / "checkpoint.safetensors") for name in "ab")
    changed = {name.removeprefix("sum:").split(".")[0] for name in a if not torch.equal(a[name], b[name])}
    assert changed == {"encoder", "embedder", "clusterer"}


def test_a_few_updates_keep_what_the_starting_model_knew(cli, model, stories, tmp_path):
    result = cli(
        "train", "--data", f"mine={stories}", "--dev", stories, "--init", model, "--out", tmp_path, "--epochs", 1
    )
    assert result.status == 0
    assert json.loads((tmp_path / "training.json").read_text())["epochs"][0]["conll"] >= 95
    assert [each.name for each in read_config(tmp_path).datasets] == ["stories", "mine"]
    assert "Resuming" in cli("train", "--data", f"mine={stories}", "--dev", stories, "--out", tmp_path, "--resume").err


def test_a_new_dataset_starts_from_the_one_that_it_is_most_like(cli, model, stories, tmp_path):
    other = tmp_path / "other.jsonl"
    record = json.loads(cli("convert", stories, "--to", "jsonlines").out.splitlines()[0])
    other.write_text(json.dumps({**record, "clusters": [[[0, 1]]]}))
    both = ("--data", f"full={stories}", "--data", f"bare={other}", "--dev", f"full={stories}", "--lr", 0.005)
    assert cli("train", *both, "--init", model, "--out", tmp_path / "both", "--epochs", 10).status == 0
    for like, data in (("full", stories), ("bare", other)):
        out = tmp_path / like
        options = ("--init", tmp_path / "both", "--out", out, "--max-steps", 1, "--lr", 0, "--encoder-lr", 0)
        assert cli("train", "--data", f"new={data}", *options).status == 0
        names = [each.name for each in read_config(out).datasets]
        vectors = load_file(out / "model.safetensors")["extractor.datasets.weight"]
        assert [name for name, row in zip(names, vectors, strict=True) if torch.equal(row, vectors[-1])] == [
            like,
            "new",
        ]


def test_a_model_of_any_stored_format_can_be_a_start(cli, fixtures, tmp_path, monkeypatch):
    monkeypatch.chdir(fixtures / "stored/2")
    common = ("train", "--data", "data.jsonl", "--max-steps", 1, "--out", tmp_path, "--overwrite")
    for start in ("model", "../1/model", "adapted"):
        assert cli(*common, "--init", start).status == 0
    assert "--lora-rank is 9, but the model of --init has 2" in cli(*common, "--init", "model", "--lora-rank", 9).err
