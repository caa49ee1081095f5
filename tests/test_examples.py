"""Runs the examples in the README, the docs and `--help`, in a folder where fixtures stand in for the user's files."""

import doctest
import importlib
import inspect
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from corefcli.checkpoint.bundled import BUNDLED, LARGE
from corefcli.checkpoint.folder import read_config
from corefcli.cli.app import app
from tests.conftest import ROOT
from tests.formats.support import blinded, save_epub
from tests.tiny import make_generator
from tests.training.test_extending import GAP

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md")), LARGE.parent / "README.md"]
# These fetch a corpus or a model, or set up the environment that the tests are already in.
NOT_RUN = ("git clone ", "hf download ", "make ", "source .venv/")


def blocks(page):
    return re.findall(r"^```(sh|console|python|pycon)\n(.*?)^```", page.read_text("utf-8"), re.MULTILINE | re.DOTALL)


def help_examples():
    texts = (inspect.getdoc(command.callback).partition("Examples:\n")[2] for command in app.registered_commands)
    return [("sh", inspect.cleandoc("\n" + text)) for text in texts]


@pytest.fixture
def workspace(tmp_path, monkeypatch, fixtures, stories, cuentos, bundled_cache):
    copies = {
        stories: "in.conll novel.conll dev.conll test.conll gold.conll pred.conll new.conll old.conll gold pred"
        " wikicoref.conll litbank/stories.conll corpus/stories.conll gum/stories.conll my-documents/stories.conll",
        fixtures / "paragraph.txt": "novel.txt raw/novel.txt",
        cuentos: "train/es_ancora-corefud-train.conllu train/en_gum-corefud-train.conllu"
        " key/es_ancora-corefud-test.conllu",
    }
    for source, names in copies.items():
        for name in names.split():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            shutil.copy(source, tmp_path / name)
    paragraph = (fixtures / "paragraph.txt").read_text("utf-8")
    save_epub(tmp_path / "novel.epub", [f"<p>{paragraph}</p>"])
    save_epub(tmp_path / "roman.epub", [f"<p>{(fixtures / 'conte.txt').read_text('utf-8')}</p>"])
    (tmp_path / "reviews.csv").write_text('id,text\n1,"The kettle is small, but it boils fast."\n')
    (tmp_path / "gap-development.tsv").write_text(GAP)
    (tmp_path / "test").mkdir()
    (tmp_path / "test/es_ancora-corefud-test.conllu").write_text(blinded(cuentos.read_text("utf-8")), "utf-8")
    for name, target in {"fixtures": fixtures, "conll-2012": fixtures / "conll-2012"}.items():
        (tmp_path / name).symlink_to(target)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo0" if sys.platform == "darwin" else "lo")
    return tmp_path


@pytest.fixture
def run_line(cli, encoder, model, workspace):
    """Training is done, and profiled, on a tiny encoder, and a model other than the default is not exported."""

    def run(line):
        line = re.sub(r"\s+# .*", "", line)
        if "corefcli train" in line:
            tiny = make_generator(workspace / "t5") if "corefgen" in line else encoder
            line = re.sub(r"--init (large|base)", f"--init {model}", line)
            if "--config corefcli-model/" in line and not Path("corefcli-model/train.toml").exists():
                shutil.copytree(model, "corefcli-model", dirs_exist_ok=True)
            line += f" --encoder {tiny} --max-steps 2" + " --dev-examples 1" * ("corefgen" in line)
        elif "--encoder roberta-base" in line:
            from huggingface_hub import snapshot_download

            config = read_config(BUNDLED["base"]).encoder
            wanted = ["*.json", "*.txt", "model.safetensors"]
            Path("roberta-base").symlink_to(
                snapshot_download(config.name, revision=config.revision, allow_patterns=wanted)
            )
            line += " --backend torch"
        elif found := re.search(r"--model (\S+)", line):
            if found[1] not in BUNDLED and not Path(found[1]).exists():
                shutil.copytree(model, found[1])
            line += " --backend torch"
        elif re.match(r"corefcli profile .*--train", line):
            line += f" --model {model}"
        if re.fullmatch(r"corefcli \w[^|>]*", line):
            result = cli(*shlex.split(line)[1:])
            status, out, err = result.status, result.out, result.err
        else:
            line = line.replace("torchrun ", "torchrun --master-addr 127.0.0.1 ")
            # The last command keeps bash from handing its process over, as completion looks for the shell.
            done = subprocess.run(["bash", "-eo", "pipefail", "-c", line + "\ntrue"], capture_output=True, text=True)
            status, out, err = done.returncode, done.stdout, done.stderr
        assert status == 0, f"{line}\n{err}"
        return out

    return run


def coloured(run_line, line):
    """What a terminal would show."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys.stdout, "isatty", lambda: True)
        return re.sub(r"\x1b\[[\d;]*m", "", run_line(line))


def check_block(kind, text, run_line):
    if kind == "python":
        exec(text, {})
    elif kind == "pycon":
        report = []
        example = doctest.DocTestParser().get_doctest(text, {}, "example", None, 0)
        assert not doctest.DocTestRunner().run(example, out=report.append).failed, "".join(report)
    else:
        text = text.replace("\\\n", "")
        steps = re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", text, re.MULTILINE) if kind == "console" else []
        for line, shown in steps:
            if not line.startswith(NOT_RUN):
                pattern = ".*".join(map(re.escape, "".join(shown.split()).split("…")))
                assert re.fullmatch(pattern, "".join(coloured(run_line, line).split())), line
        for line in text.splitlines() if kind == "sh" else ():
            if not line.startswith(NOT_RUN):
                run_line(line)


@pytest.mark.parametrize("page", [*PAGES, None], ids=lambda page: str(page.relative_to(ROOT)) if page else "help")
def test_the_examples_work(page, run_line):
    for kind, text in blocks(page) if page else help_examples():
        assert text
        check_block(kind, text, run_line)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_the_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in headings], target


@pytest.mark.parametrize("path", sorted((ROOT / "benchmarks").rglob("*.py")), ids=lambda path: path.stem)
def test_the_benchmarks_still_import(path):
    assert importlib.import_module(".".join(path.relative_to(ROOT).with_suffix("").parts))
