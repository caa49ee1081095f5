"""The models that come with the package."""

import json
from pathlib import Path

BUNDLED = {name: Path(__file__).parent.parent / "bundled" / name for name in ("base", "large", "small", "multilingual")}
BASE, LARGE, SMALL, MULTILINGUAL = BUNDLED.values()

_BY_SHAPE = {("roberta", 1024): LARGE, ("bert", 384): SMALL, ("xlm-roberta", 768): MULTILINGUAL}
_BY_NAME = {"roberta-large": LARGE, "all-MiniLM-L6-v2": SMALL, "xlm-roberta-base": MULTILINGUAL}


def default_for(encoder: str | None) -> Path:
    """The base model, unless the user has brought along another one's encoder."""
    if encoder is None:
        return BASE
    try:
        found = json.loads(Path(encoder, "config.json").read_bytes())
        return _BY_SHAPE.get((found["model_type"], found["hidden_size"]), BASE)
    except (OSError, ValueError, LookupError, TypeError):  # a name on the hub, or a fault that loading will report
        return _BY_NAME.get(Path(encoder).name, BASE)
