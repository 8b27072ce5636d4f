"""The results as an SVG: one panel a condition, one row an arm, with means and intervals."""

from collections.abc import Mapping

Figure = tuple[float, float]
"""A mean, and half the width of its interval."""

_COLOURS = ("#b4491f", "#2f6690")
_FONT = 'font-family="sans-serif" font-size="13"'
_LEFT, _PANEL, _GAP, _ROW, _TOP = 190, 200, 30, 34, 70


def svg(title: str, figures: Mapping[str, Mapping[str, Mapping[str, Figure]]]) -> str:
    """`figures` are by condition, arm and measure."""
    arms = next(iter(figures.values()))
    width, bottom = _LEFT + len(figures) * (_PANEL + _GAP), _TOP + len(arms) * _ROW
    marks = [f'<rect width="{width}" height="{bottom + 30}" fill="white"/>', _text(10, 22, title, 'font-weight="bold"')]
    for number, measure in enumerate(next(iter(arms.values()))):
        marks.append(_text(width - 330 + 160 * number, 22, f"● {measure}", f'fill="{_COLOURS[number]}"'))
    marks += [_text(10, _TOP + (row + 0.6) * _ROW, arm) for row, arm in enumerate(arms)]
    for panel, (condition, by_arm) in enumerate(figures.items()):
        left = _LEFT + panel * (_PANEL + _GAP)
        marks.append(_text(left, _TOP - 12, condition))
        for tick in (0, 0.25, 0.5, 0.75, 1):
            marks.append(f'<path d="M{left + tick * _PANEL} {_TOP}V{bottom}" stroke="#ddd"/>')
            marks.append(_text(left + tick * _PANEL, bottom + 16, f"{tick:g}", 'text-anchor="middle" fill="#666"'))
        for row, by_measure in enumerate(by_arm.values()):
            for number, (mean, margin) in enumerate(by_measure.values()):
                x, y, colour = left + mean * _PANEL, _TOP + (row + 0.35 + 0.3 * number) * _ROW, _COLOURS[number]
                marks.append(
                    f'<path d="M{x - margin * _PANEL:.1f} {y:.1f}h{2 * margin * _PANEL:.1f}" stroke="{colour}"/>'
                )
                marks.append(f'<circle cx="{x:.1f}" cy="{y:.1f}" r="3" fill="{colour}"/>')
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {bottom + 30}" {_FONT}>'
    return "\n".join([opening, *marks, "</svg>\n"])


def _text(x: float, y: float, words: str, attributes: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" {attributes}>{words}</text>'
