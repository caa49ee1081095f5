"""The folder that a run writes to, and the rule that nothing in it is overwritten unasked."""

from contextlib import suppress
from pathlib import Path

from corefcli.checkpoint.folder import CONFIG, WEIGHTS
from corefcli.errors import CorefError

CHECKPOINT = "checkpoint.safetensors"
LOG = "training.json"
OPTIONS = "train.toml"
CURVES = "curves.csv"
TENSORBOARD = "tensorboard"
TEACHER_STATES = "teacher-states"
_OURS = (CHECKPOINT, WEIGHTS, CONFIG, LOG)
_OPENINGS = {OPTIONS: b"# This run of corefcli", CURVES: b"step,name,value"}


def check_folder(folder: Path, resume: bool, overwrite: bool) -> bool:
    """Refuse a folder that may not be written to. Gives whether there is a run in it to resume."""
    if resume and overwrite:
        raise CorefError("--resume continues a run and --overwrite discards it; give one of them")
    if folder.exists() and not folder.is_dir():
        raise CorefError(f"{folder} is a file; --out takes a folder")
    resumable = (folder / CHECKPOINT).exists()
    if resume and resumable:
        return True
    if not overwrite and any((folder / name).exists() for name in _OURS):
        if resumable:
            raise CorefError(f"{folder} already holds a run; add --resume or --overwrite, or choose another --out")
        raise CorefError(
            f"{folder} already holds a model, with no run to resume; add --overwrite, or choose another --out"
        )
    return False


def free_path(folder: Path, name: str, kept: Path | None = None) -> Path:
    """Where OPTIONS or CURVES is written. A file of the user's that has the name stays, and so does `kept`."""
    path = folder / name
    with suppress(OSError), path.open("rb") as stream:
        is_ours = _OPENINGS[name].startswith(stream.read(len(_OPENINGS[name])))
        if not is_ours or (kept and path.samefile(kept)):
            return folder / f"corefcli-{name}"
    return path


def clear_folder(folder: Path) -> None:
    """Make the folder ready for a new run. Files that are not a run's stay."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for name in _OURS:
            (folder / name).unlink(missing_ok=True)
        for events in (folder / TENSORBOARD).glob("events.out.tfevents.*"):
            events.unlink()
    except OSError as error:
        raise CorefError(f"cannot write to {folder}: {error.strerror}; choose another --out") from error
