"""The cache of exported models. Everything in it can be made again, so it is safe to delete."""

import hashlib
import json
import os
import shutil
import tempfile
import time
import zlib
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from importlib.metadata import version
from pathlib import Path

import platformdirs

from corefcli import __version__
from corefcli.config import ModelConfig

EXPORT_VERSION = 8  # raise it with any change to the exported graphs
KEPT_EXPORTS = 6
_MANIFEST = "manifest.json"
_REFUSAL = "refusal.json"
_EXPORTERS = ("torch", "transformers", "onnx", "onnxscript")
_ABANDONED_SECONDS = _REFUSED_SECONDS = 24 * 3600


def entry_for(weights: Path, config: ModelConfig) -> Path:
    """The folder for this very model: changed or damaged weights never meet an old export."""
    import onnxruntime

    with weights.open("rb") as stream:
        digest = hashlib.file_digest(stream, "sha256")
    encoder = Path(config.encoder.name)
    files = (
        [(file.name, file.stat()) for file in sorted(encoder.iterdir()) if file.is_file()] if encoder.is_dir() else []
    )
    stamps = [(name, stat.st_size, stat.st_mtime_ns) for name, stat in files]
    digest.update(ascii((EXPORT_VERSION, __version__, onnxruntime.__version__, config, stamps)).encode())
    root = Path(os.environ.get("COREFCLI_CACHE") or platformdirs.user_cache_path("corefcli"))
    return root / "onnx" / digest.hexdigest()[:32]


def is_whole(entry: Path) -> bool:
    """Whether the entry has all its files, as they were written. Marks it as just used."""
    try:
        stamps = json.loads((entry / _MANIFEST).read_bytes())
        if stamps != _stamps(entry) or (_REFUSAL in stamps and _has_lapsed(entry / _REFUSAL)):
            return False
    except (OSError, ValueError):
        return False
    with suppress(OSError):  # a read-only cache still serves
        os.utime(entry)
    return True


def refuse(draft: Path, cause: str) -> None:
    """Note that a model will not export, so that not every run tries. That holds for a day, or until an upgrade."""
    for file in draft.iterdir():
        file.unlink()
    (draft / _REFUSAL).write_text(json.dumps({"cause": cause, "versions": list(map(version, _EXPORTERS))}))


def refusal_in(entry: Path) -> str | None:
    return json.loads((entry / _REFUSAL).read_bytes())["cause"] if (entry / _REFUSAL).exists() else None


def _has_lapsed(refusal: Path) -> bool:
    upgraded = json.loads(refusal.read_bytes())["versions"] != list(map(version, _EXPORTERS))
    return upgraded or time.time() - refusal.stat().st_mtime > _REFUSED_SECONDS


def _stamps(folder: Path) -> dict[str, list[int]]:
    return {file.name: [file.stat().st_size, _checksum(file)] for file in folder.iterdir() if file.name != _MANIFEST}


def _checksum(file: Path) -> int:
    checksum = 0
    with file.open("rb") as stream:
        while block := stream.read(1 << 20):
            checksum = zlib.crc32(block, checksum)
    return checksum


def exporting(entry: Path) -> AbstractContextManager[object]:
    """Lets one process export at a time: each takes gigabytes, and workers all start together."""
    from filelock import FileLock

    entry.parent.mkdir(parents=True, exist_ok=True)
    return FileLock(entry.parent.with_suffix(".lock"))


@contextmanager
def filling(entry: Path) -> Iterator[Path]:
    """An empty folder, which becomes `entry` in one step. Of several processes that race, one wins."""
    entry.parent.mkdir(parents=True, exist_ok=True)
    partial = Path(tempfile.mkdtemp(prefix=".partial-", dir=entry.parent))
    try:
        yield partial
        (partial / _MANIFEST).write_text(json.dumps(_stamps(partial)))
        partial.chmod(0o755)
        if entry.exists() and not is_whole(entry):
            discard(entry)
        try:
            partial.rename(entry)
        except OSError:
            if not is_whole(entry):
                raise
    finally:
        discard(partial)
    with suppress(OSError):  # another process may be pruning too
        _prune(entry.parent)


def discard(entry: Path) -> None:
    shutil.rmtree(entry, ignore_errors=True)


def _prune(root: Path) -> None:
    folders = sorted(root.iterdir(), key=lambda folder: folder.stat().st_mtime, reverse=True)
    for folder in [folder for folder in folders if len(folder.name) == 32][KEPT_EXPORTS:]:
        discard(folder)
    for folder in root.glob(".partial-*"):
        if time.time() - folder.stat().st_mtime > _ABANDONED_SECONDS:
            discard(folder)
