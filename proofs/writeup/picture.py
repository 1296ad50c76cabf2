"""A figure in LaTeX's own picture environment, so that a document is one file."""

import math

from urnproof.exact.latex import latex
from urnproof.proofs.writeup.document import Figure

_WIDTH, _HEIGHT = 200, 80  # of the axes, in points


def ticks(low: float, high: float) -> list[float]:
    """A few round values, from one at or below `low` to one at or above `high`.

    >>> ticks(0, 4.5)
    [0, 2, 4, 6]
    """
    power = 10 ** math.floor(math.log10((high - low) / 4))
    step = next(power * x for x in (1, 2, 5, 10) if (high - low) / (power * x) <= 4)
    return [k * step for k in range(math.floor(low / step), math.ceil(high / step) + 1)]


def draw(figure: Figure) -> str:
    values = (0, *figure.dots, *figure.rings)
    marks = ticks(min(values), max(values))

    def height(value: float) -> str:
        return f"{_HEIGHT * (value - marks[0]) / (marks[-1] - marks[0]):.1f}"

    lines = [
        r"\setlength{\unitlength}{1pt}",
        rf"\begin{{picture}}({_WIDTH + 50},{_HEIGHT + 20})(-30,-14)",
        rf"\put(0,0){{\line(1,0){{{_WIDTH}}}}}\put(0,0){{\line(0,1){{{_HEIGHT}}}}}",
        rf"\put({_WIDTH + 5},0){{\makebox(0,0)[l]{{${latex(figure.variable)}$}}}}",
    ]
    for mark in marks:
        label = rf"\put(-5,{height(mark)}){{\makebox(0,0)[r]{{\scriptsize${mark:.10g}$}}}}"
        lines.append(rf"\put(-3,{height(mark)}){{\line(1,0){{3}}}}{label}")
    for place, (x, dot, ring) in enumerate(zip(figure.xs, figure.dots, figure.rings, strict=True)):
        at = f"{_WIDTH * (place + 0.5) / len(figure.xs):.1f}"
        lines += [
            rf"\put({at},-3){{\line(0,1){{3}}}}\put({at},-9){{\makebox(0,0){{\scriptsize${x}$}}}}",
            rf"\put({at},{height(dot)}){{\circle*{{3}}}}\put({at},{height(ring)}){{\circle{{7}}}}",
        ]
    return "\n".join([*lines, r"\end{picture}"])
