"""The picture of benchmarks/peers.py."""

from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import EngFormatter

_OURS, _OTHERS = "#0b6fa4", "#666666"


def plot(points: list[tuple[str, bool, float, float, float]], file: Path) -> None:
    """A point is a label, whether it is ours, tokens a second, complaint F1 and praise F1."""
    figure = Figure(figsize=(8, 4.4), dpi=120, layout="constrained")
    axes = figure.add_subplot(xscale="log")
    slowest = min(speed for _, _, speed, _, _ in points)
    for label, ours, speed, complaints, praise in points:
        colour = _OURS if ours else _OTHERS
        axes.plot([speed, speed], [complaints, praise], color=colour, linewidth=1)
        axes.plot(speed, complaints, "o", color=colour, markersize=8)
        axes.plot(speed, praise, "o", color=colour, markersize=8, markerfacecolor="white")
        offset, side = (8, "left") if speed == slowest else (-8, "right")
        style = {"ha": side, "va": "center", "color": colour, "weight": "bold" if ours else "normal"}
        text = label.replace(" MiniLM", "\nMiniLM")
        axes.annotate(text, (speed, complaints), (offset, 0), textcoords="offset points", **style)
    marks = [
        Line2D([], [], color="black", marker="o", linestyle="", markerfacecolor=face, label=label)
        for face, label in (("white", "praise"), ("black", "complaints"))
    ]
    axes.legend(handles=marks, loc="lower left", frameon=False)
    axes.set_xlabel("tokens a second: one core, raw file to JSON Lines, with start-up")
    axes.set_ylabel("F1 on real reviews, model-labelled")
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.margins(0.08, 0.12)
    axes.grid(alpha=0.25)
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(file)
