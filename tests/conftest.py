from dataclasses import dataclass
from pathlib import Path

import pytest
from filelock import FileLock
from hypothesis import settings

from corefcli.cli.app import run
from corefcli.formats.reading import read_documents

ROOT = Path(__file__).resolve().parent.parent

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@dataclass
class Result:
    status: int
    out: str
    err: str


@pytest.fixture
def cli(capfd):
    """Run a command line in this process."""

    def call(*arguments):
        capfd.readouterr()
        status = run([str(argument) for argument in arguments])
        return Result(status, *capfd.readouterr())

    return call


@pytest.fixture(scope="session")
def fixtures():
    return ROOT / "fixtures"


@pytest.fixture(scope="session")
def shared():
    """A folder of public corpora and scorer cases beside the checkout. Tests that need it skip without it."""
    folder = ROOT.parent / "shared"
    if not folder.is_dir():
        pytest.skip("no corpora beside the checkout")
    return folder


@pytest.fixture(scope="session")
def common(tmp_path_factory, worker_id):
    """A folder that all the processes of a test run share, so that nothing slow is made twice."""
    own = tmp_path_factory.getbasetemp()
    return own if worker_id == "master" else own.parent


def made_once(folder, make):
    with FileLock(folder.with_suffix(".lock")):
        if not folder.with_suffix(".done").exists():
            make(folder)
            folder.with_suffix(".done").touch()
    return folder


@pytest.fixture(scope="session", autouse=True)
def private_cache(common):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("COREFCLI_CACHE", str(common / "cache"))
        yield


@pytest.fixture
def bundled_cache(common, monkeypatch):
    """A cache takes one export at a time, and the tiny ones should not wait for the default model's."""
    monkeypatch.setenv("COREFCLI_CACHE", str(common / "bundled-cache"))


@pytest.fixture(scope="session")
def stories(fixtures):
    return fixtures / "stories.conll"


@pytest.fixture(scope="session")
def encoder(stories, common):
    from tests.tiny import make_encoder

    words = {word for document in read_documents(stories) for sentence in document.sentences for word in sentence.words}
    return made_once(common / "encoder", lambda folder: make_encoder(folder, words))


@pytest.fixture(scope="session")
def model(stories, encoder, common):
    """The folder of a tiny model that has learnt the stories by heart."""
    options = ["--encoder", encoder, "--lora-rank", 0, "--encoder-lr", 0.002, "--epochs", 40, "--patience", 8]

    def train(folder):
        assert run(list(map(str, ["train", "--data", stories, "--dev", stories, "--out", folder, *options]))) == 0

    return made_once(common / "model", train)


@pytest.fixture(scope="session")
def cuentos(fixtures):
    return fixtures / "es_cuentos-corefud-train.conllu"


@pytest.fixture(scope="session")
def samples(fixtures):
    return fixtures / "formats"


@pytest.fixture
def saved(tmp_path):
    """Save text or bytes under a name that says nothing about the format."""

    def save(content, name="input"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save
