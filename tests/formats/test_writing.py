import gzip
import os
import re
from pathlib import Path

import pytest

from corefcli.document import Document, Format, Sentence
from corefcli.errors import CorefError
from corefcli.formats.writing import write_documents
from tests.formats.support import SAMPLES, entity, read, spans, validator_errors

HELLO = [Document("d", (Sentence(("“", "Hi")),), (entity((1, 2)),))]


def never():
    pytest.fail("a document was asked for")
    yield


@pytest.mark.parametrize(
    ("name", "format", "expected"),
    [
        ("a.conllu", Format.CONLL2012, Format.CONLL2012),
        ("a.conllu.gz", None, Format.COREFUD),
        ("a.v4_gold_conll", None, Format.CONLL2012),
        ("a.json", None, Format.JSONLINES),
        ("a", None, Format.JSONLINES),
    ],
)
def test_choice_of_format(tmp_path, name, format, expected):
    write_documents(HELLO, tmp_path / name, format=format)
    (document,) = read(tmp_path / name)
    assert (document.source.format, spans(document)) == (expected, [[(1, 2)]])


def test_gz_output_is_gzip(samples, tmp_path):
    write_documents(read(samples / "tabs.conll"), tmp_path / "a.gz")
    assert gzip.decompress((tmp_path / "a.gz").read_bytes()) == (samples / "tabs.conll").read_bytes()


@pytest.mark.parametrize("format", [Format.CONLL2012, Format.JSONLINES])
def test_losses_from_corefud_are_counted_in_one_warning(samples, tmp_path, caplog, format):
    write_documents(read(samples / "zeros.conllu"), tmp_path / "out", format=format)
    assert [spans(item) for item in read(tmp_path / "out")] == [
        [[(0, 1)], [(2, 3)], [(5, 7)], [(11, 14)]],
        [[(0, 2)], [(4, 5)]],
    ]
    assert caplog.messages == [
        "left out what the output format cannot hold: zero mentions (1), parts of discontinuous mentions (1), "
        f"bridging links (1), {'split antecedents (2), ' * (format == Format.CONLL2012)}mention heads (3), "
        f"{'entity types (7), ' * (format == Format.CONLL2012)}"
        "mentions' other attributes (1), empty nodes (2), multiword tokens (2), words' other columns (22)"
    ]


@pytest.mark.parametrize(
    ("name", "loss"), [("aligned.v4_gold_conll", "other columns (9)"), ("walk.jsonlines", "other JSON keys (1)")]
)
def test_strict_refuses_and_writes_nothing(samples, tmp_path, name, loss):
    with pytest.raises(CorefError, match=re.escape(loss) + ".*--strict"):
        write_documents(read(samples / name), tmp_path / "out.conllu", strict=True)
    assert list(tmp_path.iterdir()) == []


def test_a_chain_of_conversions_that_loses_nothing_passes_strict(samples, tmp_path):
    path = samples / "tabs.conll"
    for name in ("a.conllu", "b.jsonl", "c.conll", "d.conllu"):
        write_documents(read(path), path := tmp_path / name, strict=True)
    assert path.read_text() == (tmp_path / "a.conllu").read_text()


def test_escapes_are_carried_as_spelled(samples, tmp_path):
    write_documents(read(samples / "aligned.v4_gold_conll"), tmp_path / "out.jsonl")
    assert '"-LRB-", "(9)", "-RRB-", "/."' in (tmp_path / "out.jsonl").read_text()
    assert read(tmp_path / "out.jsonl")[0].sentences == read(samples / "aligned.v4_gold_conll")[0].sentences


def test_corefud_from_the_other_formats_is_valid(samples, tmp_path):
    documents = [document for name in SAMPLES if not name.endswith(".conllu") for document in read(samples / name)]
    write_documents(documents, tmp_path / "out.conllu")
    assert validator_errors(tmp_path / "out.conllu") == ""


def test_unnamed_documents_are_named_after_their_file(saved, tmp_path):
    write_documents(read(saved("# begin document\n0\tHi\t_\n# end document\n" * 2, "tale.conll")), tmp_path / "o.jsonl")
    assert [document.key for document in read(tmp_path / "o.jsonl")] == ["tale", "tale-2"]


@pytest.mark.parametrize("fault", [CorefError, KeyboardInterrupt])
def test_a_fault_midway_leaves_the_old_file(saved, tmp_path, fault):
    def documents():
        yield from HELLO
        raise fault

    path = saved("old")
    with pytest.raises(fault):
        write_documents(documents(), path)
    assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])


def test_links_and_permissions_survive(saved, tmp_path):
    real = saved("old")
    real.chmod(0o640)
    (tmp_path / "link").symlink_to(real)
    write_documents(HELLO, tmp_path / "link")
    assert (tmp_path / "link").is_symlink()
    assert (real.stat().st_mode & 0o777, read(real)[0].name) == (0o640, "d")


def test_a_new_file_has_the_usual_permissions(saved, tmp_path):
    write_documents(HELLO, tmp_path / "new")
    assert (tmp_path / "new").stat().st_mode == saved("").stat().st_mode


@pytest.mark.parametrize(("name", "message"), [("absent/out", "create its folder"), (".", "name a file")])
def test_an_unwritable_output_is_refused_first(tmp_path, name, message):
    with pytest.raises(CorefError, match=message):
        write_documents(never(), tmp_path / name)


@pytest.mark.skipif(os.geteuid() == 0, reason="root may write anywhere")
def test_a_read_only_file_is_not_replaced(saved):
    path = saved("old")
    path.chmod(0o444)
    with pytest.raises(CorefError, match="permissions"):
        write_documents(never(), path)


def test_a_named_pipe_is_written_through(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with os.fdopen(os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK), "rb") as pipe:
        write_documents(HELLO, tmp_path / "pipe")
        assert pipe.read().startswith(b'{"doc_key": "d"')


def test_dev_stdout_is_written_through(capfd):
    write_documents(HELLO, Path("/dev/stdout"))
    assert "“" in capfd.readouterr().out


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk():
    with pytest.raises(CorefError, match=r"No space left.*free some space"):
        write_documents(HELLO, Path("/dev/full"))
