"""A run's learning curve, as a picture."""

from itertools import accumulate
from pathlib import Path

import pygal
from pygal.style import Style

from opinionmill.errors import InputError
from opinionmill.model.learner import family
from opinionmill.runs.status import Status
from opinionmill.system.overwriting import guarded


def draw_curve(status: Status, file: Path, *, force: bool = False) -> None:
    """Dev F1 against the sentences stored or, with no dev set, those against the rounds."""
    if file.suffix.lower() != ".svg":
        raise InputError(f"The curve is an SVG picture, so its name must end in .svg: {file}")
    scores = [100 * each.dev_f1 for each in status.rounds if each.dev_f1 is not None]
    stored = [0, *accumulate(each.new for each in status.rounds if each.new is not None)]
    if scores:
        chart = _chart(status, x_title="sentences stored", y_title="dev F1", legend_at_bottom=True)
        chart.add("workers, mean", list(zip(stored, scores, strict=False)))  # they know the rounds before
        if comparison := status.comparison:
            final = family(status.plan.final)
            chart.add(
                f"{final}: alone, then bootstrapped",
                [(0, 100 * comparison.first), (stored[-1], 100 * comparison.second)],
            )
    else:
        rounds = list(range(len(stored)))
        chart = _chart(
            status, x_title="round", y_title="sentences stored", x_labels=rounds, show_legend=False
        )
        chart.add("stored", list(enumerate(stored)))
    with guarded(file, "chart", force=force) as stream:
        stream.write(chart.render())


def _chart(status: Status, **settings: object) -> pygal.XY:
    return pygal.XY(
        title=f"Run {status.run.id}",
        height=500,
        dots_size=4,
        max_scale=8,
        truncate_legend=-1,
        style=Style(
            background="white",
            font_family="sans-serif",
            guide_stroke_color="#ddd",
            major_guide_stroke_color="#ddd",
        ),
        js=[],  # or the picture would fetch a script
        **settings,
    )
