"""Folders with a bad file, `--resume`, and several workers."""

import os
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from corefcli.errors import CorefError
from tests.formats.support import annotate, conll, fake_links


@pytest.fixture
def corpus(tmp_path, stories):
    folder = tmp_path / "corpus"
    (folder / "inner").mkdir(parents=True)
    for name in ("a.conll", "inner/c.conll", "z.conll"):
        (folder / name).write_bytes(stories.read_bytes())
    return folder


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != ".corefcli")
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


def wait_for(condition):
    deadline = time.monotonic() + 240
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return found


def start(*arguments, **options):
    command = [sys.executable, "-m", "corefcli", *map(str, arguments)]
    return psutil.Popen(command, stderr=subprocess.PIPE, text=True, **options)


@pytest.mark.parametrize("ahead", [0, 2, 99])
@pytest.mark.parametrize("good_sentences", [0, 1, 40])
def test_a_fault_anywhere_in_a_file_costs_only_that_file(corpus, tmp_path, monkeypatch, good_sentences, ahead):
    monkeypatch.setattr("corefcli.pipeline.planning.CHUNK_WORDS", 2)
    annotate(corpus, tmp_path / "expected", fake_links, ahead=ahead)
    (corpus / "b.conll").write_bytes(conll(*["-", "-", None] * good_sentences).encode()[:-14] + b"#begin document\n")
    (corpus / "dangling.conll").symlink_to("nowhere")
    with pytest.raises(CorefError, match="2 of 5 files"):
        annotate(corpus, tmp_path / "out", fake_links, ahead=ahead)
    assert contents(tmp_path / "out") == contents(tmp_path / "expected")


def test_resume_does_the_files_that_are_missing_or_out_of_date(cli, corpus, model, stories, tmp_path):
    command = ["predict", corpus, out := tmp_path / "out", "--model", model, "--backend", "torch"]
    (corpus / "b.conll").write_bytes(stories.read_bytes() + b"\xff")
    result = cli(*command)
    assert result.status == 1
    assert [line.split(":")[1].strip() for line in result.err.splitlines()] == [
        str(corpus / "b.conll"),
        "1 of 4 files could not be done; mend them as said above",
    ]
    done = (out / "a.conll").read_bytes()
    kept = (out / "a.conll").stat().st_ino
    os.utime(out / "z.conll", (0, 0))
    (corpus / "b.conll").write_bytes(stories.read_bytes())
    result = cli(*command, "--resume")
    assert (result.status, result.err) == (0, "2 of 4 files are finished, and are skipped.\n")
    assert contents(out) == dict.fromkeys(["a.conll", "b.conll", "inner/c.conll", "z.conll"], done)
    assert (out / "a.conll").stat().st_ino == kept and (out / "z.conll").stat().st_mtime > 0


@pytest.mark.parametrize(
    ("more", "message"),
    [
        (["--resume"], "--resume needs"),
        ([".", "--resume"], "--resume needs"),
        (["--workers", 0], "at least 1"),
        (["--workers", 2, "--ray", "auto"], "leave out --workers"),
        (["--workers", 2, "--backend", "onnx", "--device", "cuda"], "runs on the CPU only"),
    ],
)
def test_what_cannot_work_is_refused_in_one_line(cli, corpus, model, monkeypatch, more, message):
    monkeypatch.chdir(corpus)
    result = cli("predict", ".", *more, "--model", model)
    assert (result.status, result.out, len(result.err.splitlines())) == (1, "", 1)
    assert message in result.err


def test_two_workers_write_the_same_bytes_and_export_once(cli, corpus, model, tmp_path, monkeypatch):
    monkeypatch.setenv("COREFCLI_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("OMP_NUM_THREADS", "2")  # two threads in one process, against one in each of two
    (corpus / "b.conll").write_text("#begin document\n")
    two, one = (
        cli("predict", corpus, tmp_path / str(count), "--model", model, "--to", "jsonlines", "--workers", count)
        for count in (2, 1)
    )
    assert (two.status, one.status) == (1, 1)
    assert [line for line in two.err.splitlines() if line not in one.err] == [
        "Preparing the model for this CPU, which happens once and takes a minute or two."
    ]
    assert len(contents(tmp_path / "2")) == 3
    assert contents(tmp_path / "2") == contents(tmp_path / "1")


@pytest.fixture
def many(tmp_path, stories):
    folder = tmp_path / "many"
    folder.mkdir()
    for number in range(60):
        (folder / f"{number:02}.conll").write_text(stories.read_text().replace("\tthe\t", f"\t{number}\t"))
    return folder


def test_a_killed_worker_ends_the_run_with_one_line(many, model, tmp_path):
    run = start("predict", many, tmp_path / "out", "--model", model, "--workers", 2)
    wait_for((tmp_path / "out/00.conll").exists)
    workers = [child for child in run.children() if "LokyProcess" in " ".join(child.cmdline())]
    workers[0].kill()
    assert run.communicate()[1].splitlines()[-1].startswith("error: a worker has died")
    assert run.returncode == 1
    assert not any(worker.is_running() for worker in workers)


def test_sigterm_ends_the_workers_and_leaves_only_whole_files(many, model, tmp_path):
    run = start("predict", many, tmp_path / "out", "--model", model, "--workers", 2)
    wait_for((tmp_path / "out/00.conll").exists)
    workers = [child for child in run.children() if "LokyProcess" in " ".join(child.cmdline())]
    run.terminate()
    assert "Traceback" not in run.communicate()[1] and run.returncode == 130
    assert workers and not any(worker.is_running() for worker in workers)
    assert contents(tmp_path / "out").keys() < contents(many).keys()


def test_a_cluster_that_does_not_answer_is_reported(cli, stories, model):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        result = cli("predict", stories, "--model", model, "--ray", f"127.0.0.1:{deaf.getsockname()[1]}")
    assert result.status == 1
    assert "cannot join the Ray cluster" in result.err


@pytest.fixture
def cluster():
    """The head process of a cluster on loopback, its address, and the environment that keeps Ray on this machine."""
    with tempfile.TemporaryDirectory() as home, socket.socket() as probe:  # a short path, for Ray's sockets
        Path(home, "ray_bootstrap_config.yaml").write_text("{}")  # or Ray asks the network which cloud it is in
        settings = {"HOME": home, "RAY_USAGE_STATS_ENABLED": "0", "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}
        environment = os.environ | settings | {"RAY_TMPDIR": home}
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
        probe.close()
        options = f"--port {port} --num-cpus 2 --object-store-memory 100000000 --include-dashboard false"
        ray = Path(sys.executable).with_name("ray")
        subprocess.run([ray, "get-auth-token", "--generate"], env=environment, capture_output=True, check=True)
        command = [ray, "start", "--head", "--block", "--node-ip-address", "127.0.0.1"]
        with (log := Path(home, "log")).open("w") as stream:
            head = psutil.Popen(
                [*command, *options.split()], env=environment | {"PYTHONUNBUFFERED": "1"}, stdout=stream, stderr=stream
            )
        try:
            wait_for(lambda: "runtime started" in log.read_text() or head.poll() is not None)
            assert head.poll() is None, log.read_text()
            yield head, f"127.0.0.1:{port}", environment
        finally:
            with suppress(psutil.NoSuchProcess):
                processes = [head, *head.children(recursive=True)]
                for process in processes:
                    with suppress(psutil.NoSuchProcess):
                        process.kill()
                psutil.wait_procs(processes, timeout=5)


def test_a_ray_cluster_writes_the_same_bytes_though_a_worker_is_killed(cli, cluster, many, model, tmp_path):
    head, address, environment = cluster
    options = ["--model", model, "--to", "jsonlines"]
    assert cli("predict", many, tmp_path / "one", *options).status == 0

    def busy_worker():
        for process in head.children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                if "ray::_resolve" in " ".join(process.cmdline()):
                    return process
        return None

    run = start("predict", many, tmp_path / "ray", *options, "--ray", address, env=environment)
    wait_for(lambda: (tmp_path / "ray/00.jsonlines").exists() or run.poll() is not None)
    assert run.poll() is None, run.communicate()
    wait_for(busy_worker).kill()
    assert not (tmp_path / "ray/59.jsonlines").exists()
    errors = run.communicate()[1]
    assert run.returncode == 0, errors
    assert contents(tmp_path / "ray") == contents(tmp_path / "one")
