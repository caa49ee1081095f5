from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import settings

from corefcli.cli.app import run
from corefcli.formats import read_documents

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


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("COREFCLI_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def stories(fixtures):
    return fixtures / "stories.conll"


@pytest.fixture(scope="session")
def encoder(stories, tmp_path_factory):
    from tests.tiny import make_encoder

    words = {word for document in read_documents(stories) for sentence in document.sentences for word in sentence.words}
    return make_encoder(tmp_path_factory.mktemp("encoder"), words)


@pytest.fixture(scope="session")
def model(stories, encoder, tmp_path_factory):
    """The folder of a tiny model that has learnt the stories by heart."""
    folder = tmp_path_factory.mktemp("model")
    options = ["--encoder", encoder, "--lora-rank", 0, "--encoder-lr", 0.002, "--epochs", 40, "--patience", 8]
    assert run([str(part) for part in ["train", "--data", stories, "--dev", stories, "--out", folder, *options]]) == 0
    return folder


@pytest.fixture(scope="session")
def cuentos(fixtures):
    return fixtures / "es_cuentos-corefud-train.conllu"
