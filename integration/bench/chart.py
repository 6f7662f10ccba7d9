"""Draws the speed-ups of the map suite."""

from collections.abc import Mapping
from pathlib import Path


def draw(speedups: Mapping[str, float], title: str, out: Path) -> None:
    """One row for each kind of read, and a dot for each table. Names are `table/read`."""
    from matplotlib import pyplot, ticker

    pyplot.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "flightd", "font.size": 9})
    figure, axes = pyplot.subplots(figsize=(8, 4), layout="constrained")
    for table in dict.fromkeys(name.split("/")[0] for name in speedups):
        reads = {name.split("/")[1]: ratio for name, ratio in speedups.items() if name.startswith(table + "/")}
        axes.scatter(list(reads.values()), list(reads), label=table, s=28, zorder=2)
    axes.axvline(1, color="black", linewidth=1)
    axes.set_xscale("log")
    axes.xaxis.set_major_locator(ticker.LogLocator(subs=(1, 2, 5)))
    axes.xaxis.set_major_formatter("{x:g}x")
    axes.set_xlabel("DuckDB's time over flightd's; further right is faster")
    axes.set_title(title)
    axes.invert_yaxis()
    axes.grid(color="0.9", zorder=1)
    figure.legend(loc="outside right center", frameon=False)
    figure.savefig(out, metadata={"Date": None, "Creator": None} if out.suffix == ".svg" else None)
