"""Markdown tables, printed a row at a time so that a stopped run keeps what it has."""

import numpy as np
import pandas as pd


def row(*cells: object) -> None:
    print(f"| {' | '.join(map(_text, cells))} |", flush=True)


def header(*titles: str) -> None:
    print()
    row(*titles)
    print("|---" * len(titles) + "|")


def _text(cell: object) -> str:
    return number(cell) if isinstance(cell, float | int | np.number) else str(cell)


def number(value: float) -> str:
    """Three digits, or all those before the point."""
    if np.isnan(value):
        return "-"
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"


def percent(shares: pd.Series) -> pd.Series:
    return shares.map(lambda share: f"{100 * share:.2g}%" if share < 0.1 else f"{share:.0%}")


def table(frame: pd.DataFrame, **titles: str) -> None:
    """The columns that are named, under their titles."""
    header(*titles.values())
    for cells in frame[list(titles)].itertuples(index=False):
        row(*cells)


def figures() -> None:
    header("Figure", "Measured", "Target")


def _against(name: str, value: object, target: str, met: bool) -> None:
    row(name, value, target if met else f"{target}: **missed**")


def at_most(name: str, value: float, target: float) -> None:
    _against(name, value, f"at most {number(target)}", value <= target)


def at_least(name: str, value: float, target: float) -> None:
    _against(name, value, f"at least {number(target)}", value >= target)


def all_of(name: str, passed: pd.Series) -> None:
    _against(name, f"{passed.sum()} of {len(passed)}", "all", passed.all())


def geometric_mean(values: pd.Series) -> float:
    return float(np.exp(np.log(values.astype(float)).mean()))
