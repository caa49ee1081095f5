"""The statement, in each prediction, of how it was made."""

from collections.abc import Mapping
from typing import Any

from corefcli import __version__
from corefcli.config import Device, flag_of
from corefcli.pipeline.loading import Setup


def describe(setup: Setup, choices: Mapping[str, object]) -> dict[str, Any]:
    """What is the same for each document that one model resolves in a run. `choices` that are None are left out."""
    config = setup.options.applied_to(setup.config)
    options = {flag_of(name).lstrip("-"): getattr(config, name, given) for name, given in vars(setup.options).items()}
    options |= {"backend": setup.backend, "device": None if setup.device is Device.AUTO else setup.device, **choices}
    plain = {key: str(value) if isinstance(value, str) else value for key, value in options.items()}
    return {
        "version": __version__,
        "model": _name(setup),
        "sha256": setup.checksum,
        "options": {key: value for key, value in plain.items() if value is not None},
    }


def _name(setup: Setup) -> str:
    """Never a path, which would tell of the user's machine."""
    folder = setup.folder.resolve()
    if folder.parent.name == "snapshots":  # of the hub's cache
        return folder.parent.parent.name.removeprefix("models--").replace("--", "/")
    return folder.name
