"""What people do to a command in a shell."""

import json
import os
import pickle
import select
import signal
import subprocess
import sys
from dataclasses import replace

import pytest

import corefcli
from corefcli.files.pipes import has_more_waiting
from tests.formats.support import conll

PROGRAM = [sys.executable, "-m", "corefcli"]


def test_another_formats_suffix_needs_to(cli, stories, tmp_path):
    assert "does not write .xlsx" in cli("convert", stories, tmp_path / "x.xlsx").err
    assert not (tmp_path / "x.xlsx").exists()
    assert cli("convert", stories, tmp_path / "x.xlsx", "--to", "jsonlines").status == 0


def test_a_slash_makes_a_folder(cli, saved, tmp_path):
    assert cli("convert", saved("Ann left.", "a.txt"), f"{tmp_path}/new/").status == 0
    assert (tmp_path / "new/a.jsonlines").is_file()


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
def test_a_signal_leaves_no_temporary_file(tmp_path, number):
    os.mkfifo(pipe := tmp_path / "in")
    with subprocess.Popen([*PROGRAM, "convert", pipe, tmp_path / "out"]) as process, pipe.open("w"):
        assert len(list(tmp_path.iterdir())) == 2
        process.send_signal(number)
        assert process.wait() == 130
    assert list(tmp_path.iterdir()) == [pipe]


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
@pytest.mark.parametrize("command", ["score {0} {0} --per-document", "convert {0}", "--help"])
def test_a_full_disk_is_one_line_and_a_closed_pipe_is_no_fault(stories, command):
    line = [*PROGRAM, *command.format(stories).split()]
    with open("/dev/full", "w") as full:  # noqa: PTH123
        done = subprocess.run(line, stdout=full, stderr=subprocess.PIPE, text=True)
    assert (done.returncode, done.stderr.count("\n"), "No space left" in done.stderr) == (1, 1, True)
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(line, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (0, b"")


def test_with_stderr_closed_warnings_stay_out_of_the_data(saved):
    line = [*PROGRAM, "convert", saved(text := "A title\n" + conll("-"))]
    assert subprocess.run(line, stdout=subprocess.PIPE, text=True, preexec_fn=lambda: os.close(2)).stdout == text


def test_an_error_can_leave_a_process_pool(tmp_path):
    with pytest.raises(corefcli.CorefError) as raised:
        list(corefcli.read(tmp_path / "absent"))
    assert str(pickle.loads(pickle.dumps(raised.value))) == str(raised.value)


@pytest.mark.parametrize("option", [{"tau1": 2.5}, {"tau2": "3"}, {"threshold": "0.5"}, {"recall": "no"}])
def test_a_value_of_the_wrong_type_is_refused_at_once(option):
    with pytest.raises(corefcli.CorefError, match=f"{min(option)} must be"):
        corefcli.load(**option)


@pytest.mark.parametrize("suffix", [".conll", ".conllu", ".jsonl"])
def test_what_a_changed_document_holds_is_written(stories, tmp_path, suffix):
    document = next(corefcli.read(stories))
    first, second = document.entities[:2]
    merged = replace(first, mentions=tuple(sorted(first.mentions + second.mentions, key=lambda each: each.start)))
    corefcli.write(replace(document, name="new_0", entities=(merged,)), tmp_path / f"out{suffix}")
    (found,) = corefcli.read(tmp_path / f"out{suffix}")
    assert found.name == "new_0"
    assert [{(m.start, m.end) for m in each.mentions} for each in found.entities] == [
        {(m.start, m.end) for m in merged.mentions}
    ]
    with pytest.raises(corefcli.CorefError, match="text cannot be changed"):
        corefcli.write(replace(document, text="Other."), tmp_path / "other")


@pytest.mark.parametrize(
    ("written", "closed", "waiting"), [(0, False, False), (2, False, False), (99, False, True), (0, True, True)]
)
def test_a_pipe_is_read_ahead_only_if_that_cannot_wait(monkeypatch, written, closed, waiting):
    reader, writer = os.pipe()
    with os.fdopen(reader) as source, os.fdopen(writer, "wb", 0) as sink:
        monkeypatch.setattr(sys, "stdin", source)
        sink.write(b"\n" * written)
        if closed:
            sink.close()
        assert has_more_waiting() == waiting


def test_a_program_gets_each_answer_before_it_writes_the_next_record(model):
    line = [*PROGRAM, "predict", "-", "--from", "records", "--model", model, "--device", "cpu"]
    with subprocess.Popen(line, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        for number in range(3):
            print(json.dumps({"id": number, "text": "Tom wrote a letter."}), file=process.stdin, flush=True)
            assert select.select([process.stdout], [], [], 300)[0]
            assert json.loads(process.stdout.readline())["id"] == number
