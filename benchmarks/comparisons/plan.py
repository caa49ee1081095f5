"""The settings that are compared, and the paper's CoNLL F1 for each on LitBank."""

from typing import NamedTuple

POLICIES = {"lru": "LRU", "dual": "Dual cache", "saes": "SAES"}


class Setting(NamedTuple):
    """One way to train."""

    classifier: str = "transformer"
    tau1: int = 50
    tau2: int = 30
    training: str = "saes"  # the eviction policy
    condense: str = "irp"
    pair_features: bool = True

    @property
    def limits(self) -> str:
        if self.training == "none":
            return "unbounded"
        return f"{self.tau1}/{'–' if self.classifier == 'linear' else self.tau2}"


class Cell(NamedTuple):
    setting: Setting
    eviction: str  # at prediction
    published: float | None


def _row(classifier: str, tau1: int, tau2: int, *published: float) -> list[Cell]:
    settings = (Setting(classifier, tau1, tau2, policy) for policy in POLICIES)
    return [Cell(setting, setting.training, figure) for setting, figure in zip(settings, published, strict=True)]


# The paper's row for τ1 = 200 is its unbounded one: no LitBank document has so many entities.
TABLE_2 = [
    _row("linear", 10, 30, 75.16, 74.80, 75.79),
    _row("linear", 30, 30, 75.89, 76.21, 76.56),
    _row("linear", 50, 30, 76.26, 76.69, 77.04),
    _row("linear", 100, 30, 75.75, 75.53, 77.01),
    [Cell(Setting("linear", training="none"), "none", 75.59)] * 3,
    _row("transformer", 10, 10, 75.69, 76.91, 77.93),
    _row("transformer", 10, 20, 75.96, 77.46, 78.20),
    _row("transformer", 10, 30, 76.76, 78.16, 78.61),
    _row("transformer", 30, 30, 78.68, 79.24, 79.18),
    _row("transformer", 50, 30, 79.19, 80.61, 81.27),
]
# MB in training, MB at prediction and seconds at prediction, on an RTX 4090. One for each row of Table 2.
TABLE_3 = [
    (72.22, 19.15, 0.62),
    (153.31, 19.34, 0.64),
    (207.14, 19.53, 0.69),
    (251.24, 19.83, 0.72),
    (255.44, 19.87, 0.46),
    (975.93, 20.16, 1.12),
    (1628.74, 21.83, 1.15),
    (2118.95, 23.43, 1.22),
    (7045.07, 36.55, 1.41),
    (14581.14, 38.68, 1.81),
]
_PAIRINGS = {
    ("saes", "saes"): 81.27,
    ("saes", "lru"): 79.43,
    ("saes", "dual"): 80.66,
    ("lru", "saes"): 79.15,
    ("dual", "saes"): 80.30,
    ("saes-inference", "saes"): 80.71,
}
TABLE_4 = [
    [Cell(Setting(training=training), eviction, figure), Cell(Setting(tau1=10, training=training), eviction, None)]
    for (training, eviction), figure in _PAIRINGS.items()
]
TABLE_5 = [Cell(Setting(), "saes", 81.27), Cell(Setting(condense="random"), "saes", 80.37)]
PLAIN = Cell(Setting(pair_features=False), "saes", 81.27)  # the Transformer as the paper has it
CURVES = [cell for row in TABLE_2 for cell in row if cell.setting.tau1 == 50 and cell.eviction != "none"]


def evictions_by_setting() -> dict[Setting, list[str]]:
    """Each setting that has to be trained, with the policies that it is scored under."""
    plan: dict[Setting, dict[str, None]] = {}
    for cell in [*(cell for row in TABLE_2 + TABLE_4 for cell in row), *TABLE_5, PLAIN]:
        plan.setdefault(cell.setting, {})[cell.eviction] = None
    return {setting: list(evictions) for setting, evictions in plan.items()}


def is_main(setting: Setting) -> bool:
    """Main rows are run with every seed, and the others with the first."""
    main = (Setting(tau1=tau1, training=policy) for tau1 in (10, 50) for policy in POLICIES)
    return setting in (*main, Setting(condense="random"))
