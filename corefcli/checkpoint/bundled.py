"""The two models that come with the package."""

import json
from pathlib import Path

LARGE, BASE = (Path(__file__).parent.parent / "bundled" / name for name in ("large", "base"))
BUNDLED = {folder.name: folder for folder in (LARGE, BASE)}

_LARGE_ENCODER, _LARGE_WIDTH = "roberta-large", 1024


def default_for(encoder: str | None) -> Path:
    """The large model, unless the user has brought along another encoder than its own."""
    if encoder is None:
        return LARGE
    try:
        is_large = json.loads(Path(encoder, "config.json").read_bytes())["hidden_size"] == _LARGE_WIDTH
    except (OSError, ValueError, LookupError, TypeError):  # a name on the hub, or a fault that loading will report
        is_large = Path(encoder).name == _LARGE_ENCODER
    return LARGE if is_large else BASE
