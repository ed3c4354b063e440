#!/usr/bin/python3
"""Puts a whole run of cellmat-benchmark into benchmarks.md, and draws its plots.

cellmat-benchmark DATA | benchmarks/write_page.py
"""

import argparse
import re
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.figure import Figure

Row = dict[str, str]

# In the page, each of these marks is followed by what the run printed under that title.
MARKED = re.compile(r"^<!-- (.+) -->\n\n(?:.+\n)+", re.M)
# Okabe and Ito's colours, which colour-blind readers tell apart. Further curves are dashed.
COLOURS = ["#000000", "#E69F00", "#56B4E9", "#009E73", "#0072B2", "#D55E00", "#CC79A7"]
OWN_COLOUR = "#D55E00"
STYLE = {
    "axes.prop_cycle": matplotlib.cycler(linestyle=["-", "--"]) * matplotlib.cycler(color=COLOURS),
    "axes.formatter.min_exponent": 6,
    "axes.grid": True,
    "grid.color": "#dddddd",
    "font.size": 9,
    "lines.markersize": 3.5,
    "svg.fonttype": "none",
    "svg.hashsalt": "cellmat",  # So that the same figures give the same file.
}
# A plot shows any smaller excess of energy at this one, in percent, since its axis has no zero.
LEAST_EXCESS = 0.1


def rows_of(table: str) -> list[Row]:
    headings, _, *rows = ([c.strip() for c in line.split("|")[1:-1]] for line in table.splitlines())
    return [dict(zip(headings, row, strict=True)) for row in rows]


def grouped(rows: Iterable[Row], key: Callable[[Row], str]) -> dict[str, list[Row]]:
    groups: dict[str, list[Row]] = {}
    for row in rows:
        groups.setdefault(key(row), []).append(row)
    return groups


def draw_trade_off(axes: Any, rows: list[Row], column: str) -> None:
    """Methods whose names start with one word, such as DIS fast and DIS medium, are one curve."""
    for family, methods in grouped(rows, lambda row: row["Method"].split()[0]).items():
        colour = OWN_COLOUR if family == "cellmat" else "black"
        points = [(float(row["Time, ms"]), float(row[column])) for row in methods]
        axes.plot(*zip(*points, strict=True), marker="o", color=colour)
        for i, (row, point) in enumerate(zip(methods, points, strict=True)):
            label = row["Method"].removeprefix("cellmat ").removeprefix("trained ")
            rise = 5 if i % 2 else -11  # Below and above in turn, since neighbours may be close.
            axes.annotate(label, point, (0, rise), textcoords="offset points", ha="center", size=8)
    axes.set(xscale="log", xlabel="milliseconds")
    axes.margins(0.12)


def trade_offs(tables: dict[str, str]) -> Figure:
    noise = "impulse:0.1"
    scores = rows_of(tables["Denoising, mean PSNR in dB"])
    times = rows_of(tables[f"Denoising, 1920x1080 grey with {noise}"])
    # The other filters are not made for this noise.
    denoising = [
        {"Scenes": noise, **score, **time}
        for score, time in zip(scores, times, strict=True)
        if score["Method"].startswith(("medianBlur", "cellmat trained"))
    ]
    panels = [
        (f"{title}: {scenes}", of_scenes, column, label)
        for title, rows, column, label in [
            ("Stereo", rows_of(tables["Stereo"]), "bad-2 %", "bad-2, % (less is better)"),
            ("Flow", rows_of(tables["Optical flow"]), "Error, px", "error, px (less is better)"),
            ("Superpixels", rows_of(tables["Superpixels"]), "Accuracy %", "accuracy, %"),
            ("Denoising", denoising, noise, "PSNR, dB"),
        ]
        for scenes, of_scenes in grouped(rows, lambda row: row["Scenes"]).items()
    ]
    figure = Figure((11, 10), layout="constrained")
    for number, (title, rows, column, label) in enumerate(panels, 1):
        axes = figure.add_subplot(3, 2, number, title=title, ylabel=label)
        draw_trade_off(axes, rows, column)
    return figure


def operators(table: str) -> Figure:
    figure = Figure((13, 7), layout="constrained")
    comparisons = grouped(rows_of(table), lambda row: row["Comparison"])
    for number, (title, rows) in enumerate(comparisons.items(), 1):
        axes = figure.add_subplot(2, 2, number, title=title, xscale="log", yscale="log")
        for method, steps in grouped(rows, lambda row: row["Method"]).items():
            excesses = [max(float(row["Above alpha-expansion, %"]), LEAST_EXCESS) for row in steps]
            axes.plot([float(row["Time, s"]) for row in steps], excesses, marker="o", label=method)
        axes.set(xlabel="seconds", ylabel=f"% above alpha-expansion (at least {LEAST_EXCESS})")
        axes.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    return figure


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--docs", type=Path, default=Path(__file__).parents[1] / "docs")
docs = parser.parse_args().docs

machine, *printed = sys.stdin.read().split("### ")
tables = {"Machine": machine.strip()} | dict(each.strip().split("\n\n") for each in printed)
page = (docs / "benchmarks.md").read_text()
# A page is written whole or not at all, so that it never mixes two runs.
if missing := [title for title in [*MARKED.findall(page), "Operators"] if title not in tables]:
    sys.exit(f"write_page.py: the run lacks these tables: {'; '.join(missing)}")

with matplotlib.rc_context(STYLE):
    trade_offs(tables).savefig(docs / "trade-offs.svg", metadata={"Date": None})
    operators(tables["Operators"]).savefig(docs / "operators.svg", metadata={"Date": None})
page = MARKED.sub(lambda mark: f"<!-- {mark[1]} -->\n\n{tables[mark[1]]}\n", page)
(docs / "benchmarks.md").write_text(page)
