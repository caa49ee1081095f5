"""The models that come with the package."""

import json
from pathlib import Path

LARGE, BASE, SMALL = (Path(__file__).parent.parent / "bundled" / name for name in ("large", "base", "small"))
BUNDLED = {folder.name: folder for folder in (LARGE, BASE, SMALL)}

_BY_WIDTH = {1024: LARGE, 384: SMALL}
_BY_NAME = {"roberta-large": LARGE, "all-MiniLM-L6-v2": SMALL}


def default_for(encoder: str | None) -> Path:
    """The base model, unless the user has brought along another one's encoder."""
    if encoder is None:
        return BASE
    try:
        return _BY_WIDTH.get(json.loads(Path(encoder, "config.json").read_bytes())["hidden_size"], BASE)
    except (OSError, ValueError, LookupError, TypeError):  # a name on the hub, or a fault that loading will report
        return _BY_NAME.get(Path(encoder).name, BASE)
