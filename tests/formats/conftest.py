import pytest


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
