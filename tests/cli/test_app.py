import subprocess
import sys

import pytest


@pytest.mark.parametrize(
    "arguments",
    [["--help"], ["train", "--help"], ["convert", "stories.conll"], ["score", "stories.conll", "stories.conll"]],
)
def test_commands_without_a_model_import_none(fixtures, arguments):
    command = [sys.executable, "-X", "importtime", "-m", "corefcli", *arguments]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", cwd=fixtures, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"torch", "transformers", "onnxruntime"}
