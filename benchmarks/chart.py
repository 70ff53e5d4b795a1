"""A bar chart as SVG."""

from collections.abc import Mapping, Sequence

_COLOURS = ("#a9d3b8", "#5aa57c", "#1d6b45")
_WIDTH, _LEFT, _BAR = 640, 90, 16


def draw_bars(title: str, series: Sequence[str], groups: Mapping[str, Sequence[float]]) -> str:
    scale = (_WIDTH - _LEFT - 60) / max(max(values) for values in groups.values())
    colours = [_COLOURS[number % len(_COLOURS)] for number in range(len(series))]
    parts = [f'<text x="16" y="26" font-weight="600">{title}</text>']
    for number, (name, colour) in enumerate(zip(series, colours, strict=True)):
        left = 250 + number * 125
        parts.append(f'<rect x="{left}" y="15" width="12" height="12" rx="3" fill="{colour}"/>')
        parts.append(f'<text x="{left + 18}" y="26">{name}</text>')
    top = 48
    for name, values in groups.items():
        parts.append(f'<text x="16" y="{top + _BAR * len(values) // 2 + 4}">{name}</text>')
        for value, colour in zip(values, colours, strict=True):
            width = round(value * scale)
            parts.append(f'<rect x="{_LEFT}" y="{top}" width="{width}" height="{_BAR - 2}" fill="{colour}"/>')
            parts.append(f'<text x="{_LEFT + width + 6}" y="{top + 12}">{value:.1f}</text>')
            top += _BAR
        top += 12
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {_WIDTH} {top + 4}" width="{_WIDTH}" '
        'font-family="system-ui, sans-serif" font-size="13" fill="#1c211d">\n'
        '<rect width="100%" height="100%" rx="12" fill="#f6f4ee"/>\n' + "\n".join(parts) + "\n</svg>\n"
    )
