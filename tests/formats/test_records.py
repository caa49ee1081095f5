import csv
import io
import json

import pytest

from corefcli.document import Link, Mention, Span
from tests.formats.support import annotate

ROWS = [("7", "Zoë left.\nShe ran, fast.", "a;b"), ("8", "", "=c")]
RESOLVED = ["Zoë left.\nZoë ran, fast.", ""]


def table(separator=",", header=("id", "text", "names"), between=()):
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([header, ROWS[0], *between, ROWS[1]])
    return text.getvalue()


JSON = "".join(json.dumps(dict(zip(("id", "text", "names"), row, strict=True))) + "\n" for row in ROWS)
SAVED = {
    "a.csv": table(),
    "semicolons.csv": "\ufeff" + table(";"),
    "a.tsv": table("\t").encode("utf-16"),
    "title.csv": "My reviews;;\r\n\r\n" + table(";", ("ID", " Text ", "names"), [(), ("", "", "")]),
    "piped table": table(),
    "a.jsonl": JSON,
    "piped objects": "\ufeff\n" + JSON.replace("\n", "\r\n\r\n").replace('"text"', '"TEXT"'),
}


def zoe_is_she(text):
    words = (word for sentence in text.sentences for word in sentence.words)
    return [Link(Mention((Span(at, at + 1),)), "0", w, w == "She") for at, w in enumerate(words) if w in ("Zoë", "She")]


def rows_of(path, separator=","):
    return list(csv.reader(io.StringIO(path.read_bytes().decode("utf-8-sig"), newline=""), delimiter=separator))


@pytest.mark.parametrize("name", SAVED)
def test_records_give_the_same_however_they_were_saved(saved, tmp_path, name):
    annotate(saved(SAVED[name], name), tmp_path / "out.jsonl", zoe_is_she)
    records = [json.loads(line) for line in (tmp_path / "out.jsonl").read_text("utf-8").splitlines()]
    assert [(each["doc_key"], each["text"], each["record.names"]) for each in records] == ROWS
    assert [each["char_clusters"] for each in records] == [[[[0, 3], [10, 13]]], []]


def test_resolved_records_keep_their_format_and_fields(cli, saved, tmp_path):
    annotate(saved(table(";"), "a.csv"), tmp_path / "out.csv", zoe_is_she, target_format="resolved")
    wanted = [["id", "text", "names", "resolved"], *([*row, text] for row, text in zip(ROWS, RESOLVED, strict=True))]
    wanted[2][2] = "'=c"
    assert rows_of(tmp_path / "out.csv", ";") == wanted
    annotate(
        saved('{"n":1.50,"body":"Zo\\u00eb. She."}'),
        tmp_path / "out",
        zoe_is_she,
        target_format="resolved",
        text_field="body",
    )
    assert (
        tmp_path / "out"
    ).read_text() == '{"n":1.50,"body":"Zo\\u00eb. She.", "resolved": "Zo\\u00eb. Zo\\u00eb."}\n'
    annotate(saved(JSON), tmp_path / "saved.jsonl", zoe_is_she)
    assert cli("convert", tmp_path / "saved.jsonl", tmp_path / "later.tsv", "--to", "resolved").status == 0
    assert rows_of(tmp_path / "later.tsv", "\t") == wanted


def test_other_fields_reach_a_table(saved, tmp_path):
    annotate(saved(JSON.replace("a;b", "=1")), tmp_path / "out.csv", zoe_is_she, target_format="mentions")
    assert [row[-2:] for row in rows_of(tmp_path / "out.csv")] == [["id", "names"], ["7", "'=1"], ["7", "'=1"]]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.jsonl", JSON + '{"text": null}', "a.jsonl:3: 'text' is 'null'"),
        ("a.jsonl", JSON + '{"body": "x"}', "a.jsonl:3: no field is named 'text' (found: 'body')"),
        ("a.jsonl", JSON + '{"text": "x', "a.jsonl:3: broken JSON"),
        ("a.jsonl", JSON + "[1]", "a.jsonl:3: this is JSON but not an object"),
        ("a.jsonl", '{"body": "x"}', "--text-field"),
        ("a.csv", "id,body\n1,x\n", "(found: 'id', 'body'); name the field of text with --text-field"),
        ("a.csv", table() + "9,One, two,x\n", "a.csv:5: 4 cells under a header of 3"),
        ("a.csv", 'id,text\n1,"open\n2,x\n', "a.csv:2: broken row"),
        ("a.csv", "text,Text\na,b\n", "two columns are named 'text'"),
    ],
)
def test_a_bad_record_is_reported_and_nothing_is_written(cli, saved, tmp_path, name, text, message):
    result = cli("convert", saved(text, name), tmp_path / "out.jsonl")
    assert (result.status, (tmp_path / "out.jsonl").exists()) == (1, False)
    assert message in result.err
