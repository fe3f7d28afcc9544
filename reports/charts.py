"""Small charts as SVG. They hold only numbers and dates, so they need no font beyond Latin."""

from collections.abc import Callable, Sequence
from datetime import date

from failtrail.reports.document import COLOURS, NAVY, RULE, Chart, Tone

_EARLIER = "A9B8CC"
# One complaint a day should not look like a tower.
_LEAST_SCALE = 5
_LEVELS = "▁▂▃▄▅▆▇█"


def daily_bars(
    counts: Sequence[int],
    days: Sequence[date],
    description: str,
    *,
    name_day: Callable[[date], str],
    alerted: Sequence[date],
    width: int,
    height: int,
) -> Chart:
    """A bar a day. The last week is dark, and days with an alert are red."""
    top, floor, peak = 13, height - 15, max(counts, default=0)
    step, scale = width / len(counts), max(peak, _LEAST_SCALE)
    heights = [max((floor - top) * count / scale, 1.5) for count in counts]
    shapes = [_box(0, floor, width, 1, RULE)]
    for place, (count, day) in enumerate(zip(counts, days, strict=True)):
        left = place * step
        if count:
            tall = heights[place]
            shade = NAVY if place >= len(counts) - 7 else _EARLIER
            colour = COLOURS["bad"][0] if day in alerted else shade
            shapes.append(_box(left + step * 0.12, floor - tall, step * 0.76, tall, colour))
        if (len(counts) - 1 - place) % (7 * (1 + len(counts) // 50)) == 0:
            shapes.append(_label(left + step / 2, height - 3, name_day(day), width))
    if peak:
        last_peak = len(counts) - 1 - list(reversed(counts)).index(peak)
        shapes.append(_label((last_peak + 0.5) * step, floor - heights[last_peak] - 3, f"{peak:,}", width))
    sketch = "".join(_LEVELS[(count * len(_LEVELS) - 1) // scale] if count else "·" for count in counts)
    return Chart(_svg(shapes, width, height), width, height, description, sketch)


def rate_range(
    rate: float, low: float, high: float, target: float | None, tone: Tone, description: str
) -> Chart:
    """From 0 to 100%: a dot for the rate, a band for its interval and a stroke for the target."""
    width, height, margin = 112, 16, 5

    def across(share: float) -> float:
        return margin + share * (width - 2 * margin)

    colour = COLOURS[tone][0]
    shapes = [
        _box(across(0), 7, across(1) - across(0), 2, RULE),
        _box(across(low), 4.5, across(high) - across(low), 7, colour, opacity=0.3),
        f'<circle cx="{across(rate):.1f}" cy="8" r="3.6" fill="#{colour}"/>',
    ]
    if target is not None:
        shapes.append(_box(across(target) - 0.7, 0, 1.4, height, "000000"))
    return Chart(_svg(shapes, width, height), width, height, description)


def _box(left: float, top: float, width: float, height: float, colour: str, opacity: float = 1) -> str:
    place = f'x="{left:.1f}" y="{top:.1f}" width="{width:.1f}" height="{height:.1f}"'
    return f'<rect {place} fill="#{colour}" fill-opacity="{opacity}"/>'


def _label(centre: float, baseline: float, text: str, width: int) -> str:
    half = len(text) * 2.9
    place = f'x="{min(max(centre, half), width - half):.1f}" y="{baseline}"'
    return f'<text {place} text-anchor="middle" fill="#{COLOURS["muted"][0]}">{text}</text>'


def _svg(shapes: Sequence[str], width: int, height: int) -> str:
    size = f'width="{width}" height="{height}" viewBox="0 0 {width} {height}"'
    font = 'font-family="Arial, Liberation Sans, sans-serif" font-size="10"'
    return f'<svg xmlns="http://www.w3.org/2000/svg" {size} {font}>{"".join(shapes)}</svg>'
