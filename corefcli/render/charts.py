"""The page's small pictures, as inline SVG."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from html import escape

_BARS = 40
_RADIUS = 100
_LABEL_LETTERS = 16


def presence_chart(positions: Iterable[int], length: int) -> str:
    """Where in a text of `length` words an entity is mentioned."""
    counts = Counter(position * _BARS // length for position in positions)
    highest = max(counts.values(), default=1)
    bars = "".join(f"M{bar} 10v-{max(1, 10 * count // highest)}h1V10z" for bar, count in sorted(counts.items()))
    listed = " ".join(str(counts[bar]) for bar in range(_BARS))
    return (
        f'<svg viewBox="0 0 {_BARS} 10" preserveAspectRatio="none" aria-hidden="true" data-counts="{listed}">'
        f'<path d="{bars}"></path></svg>'
    )


def network_chart(names: Mapping[int, str], edges: Sequence[tuple[int, int, int]]) -> str:
    """Entities round a circle, by number, joined by lines that are as thick as their weights."""
    angles = {entity: 2 * math.pi * place / len(names) for place, entity in enumerate(names)}
    points = {entity: (_RADIUS * math.cos(angle), _RADIUS * math.sin(angle)) for entity, angle in angles.items()}
    heaviest = max(weight for *_, weight in edges)
    parts = []
    for first, second, weight in edges:
        (x1, y1), (x2, y2), share = points[first], points[second], weight / heaviest
        parts.append(
            f'<path d="M{x1:.0f} {y1:.0f}Q0 0 {x2:.0f} {y2:.0f}" stroke-width="{0.5 + 7 * share:.1f}" '
            f'opacity="{0.12 + 0.6 * math.sqrt(share):.2f}">'
            f"<title>{escape(names[first])} and {escape(names[second])}: {weight}</title></path>"
        )
    for entity, name in names.items():
        degrees, is_left = math.degrees(angles[entity]), points[entity][0] < -1
        label = escape(name if len(name) <= _LABEL_LETTERS else name[: _LABEL_LETTERS - 1] + "…")
        turn, anchor = (" rotate(180)", "end") if is_left else ("", "start")
        parts.append(
            f'<g class="e{entity}" transform="rotate({degrees:.0f}) translate({_RADIUS}){turn}"><circle r="6"></circle>'
            f'<text x="{-10 if is_left else 10}" y="5" text-anchor="{anchor}">{label}</text></g>'
        )
    return f'<svg class="network" viewBox="-225 -225 450 450" role="img" aria-label="Network">{"".join(parts)}</svg>'
