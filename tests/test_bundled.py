"""The bundled model, run as a new user runs it. Its encoder is downloaded on the first run."""

import json

import pytest

from corefcli.checkpoint.folder import BUNDLED

PEOPLE = [["Marta Quill", "She", "her", "her", "she"], ["her brother", "He"]]


@pytest.mark.parametrize("backend", ["onnx", "torch"])
def test_the_example_gives_its_known_clusters(cli, fixtures, backend):
    path = fixtures / "paragraph.txt"
    result = cli("predict", path, "--backend", backend)
    assert "slower" not in result.err
    text = path.read_text("utf-8")
    entities = [[text[start:end] for start, end in cluster] for cluster in json.loads(result.out)["char_clusters"]]
    assert [entity for entity in entities if len(entity) > 1] == PEOPLE


def test_it_fits_in_the_package():
    assert sum(file.stat().st_size for file in BUNDLED.iterdir()) <= 30_000_000
