"""The problem that a command line states, and its record in a certificate."""

from argparse import Namespace
from dataclasses import dataclass
from typing import Any

import numpy as np

from .._files.constraints import read_constraints
from .._files.dataset import Dataset, Reading, open_file, warn
from .._input.points import hold_points
from .options import COLUMNS, LIMITS, READING, given

_OPTIONS = (*READING, *COLUMNS, *LIMITS)
_LINKS = ("must_link", "cannot_link")
_DOMINANT_SHARE = 0.95  # of the total variance


@dataclass(frozen=True, eq=False)
class Problem:
    reading: Reading
    options: dict[str, Any]  # those that were given, of the reading and the limits
    links: dict[str, Any]  # must_link and cannot_link as rows of X, if there are constraints
    notes: tuple[str, ...]

    @property
    def data(self) -> Dataset:
        return self.reading.data

    @property
    def conditions(self) -> dict[str, Any]:
        """Arguments for `mssc.solve` and its kin."""
        columns = {"sample_weight": self.data.weights, "demand": self.data.demand, "groups": self.data.groups}
        return columns | self.links | {name: self.options[name] for name in LIMITS if name in self.options}

    def record(self) -> dict[str, Any]:
        """For `Certificate.source`. It lists the columns, since a later release may guess other ones."""
        columns = self.reading.table.keys(self.reading.roles.features)
        links = {name: np.asarray(pairs).tolist() for name, pairs in self.links.items()}
        return {"options": self.options, "columns": columns} | links


def state(args: Namespace) -> Problem:
    options = given(args, _OPTIONS)
    reading = open_file(args.file, options)
    advice = [] if "scale" in options else _dominance(reading)
    warn(args.file, advice)
    return Problem(reading, options, _read_links(args, reading.data), (*reading.data.notes, *advice))


def recall(args: Namespace, record: dict[str, Any] | None) -> Problem:
    """The recorded problem, with what the command line says instead. A record names no file to open."""
    record = record or {}
    recorded = record.get("options", {})
    if not isinstance(recorded, dict) or not set(recorded) <= set(_OPTIONS):
        raise ValueError(f"{args.certificate} records options that this mssc does not know")
    options = recorded | given(args, _OPTIONS)
    chosen = {"features": record["columns"]} if options == recorded and "columns" in record else {}
    try:
        reading = open_file(args.file, options | chosen)
    except ValueError as error:
        if not record:
            raise
        raise ValueError(f"{error} (as the certificate records; see `ignore_recorded`)") from None
    links = _read_links(args, reading.data) or {name: record[name] for name in _LINKS if name in record}
    return Problem(reading, options, links, reading.data.notes)


def _read_links(args: Namespace, data: Dataset) -> dict[str, Any]:
    return (
        dict(zip(_LINKS, read_constraints(args.constraints, data), strict=True)) if args.constraints else {}
    )


def _dominance(reading: Reading) -> list[str]:
    """A note if one column decides nearly the whole cost."""
    data = reading.data
    if len(reading.roles.features) < 2:
        return []
    X = data.X if data.X.dtype == np.float64 else hold_points(data.X).values
    weights = np.ones(len(X)) if data.weights is None else data.weights
    with np.errstate(all="ignore"):  # what is out of range gets its error from the solve
        offsets = np.subtract(X.T, (weights @ X / weights.sum())[:, None], order="C")
        spreads = np.square(offsets, out=offsets) @ weights
        j = int(spreads.argmax())
        share = spreads[j] / spreads.sum()
    if not share >= _DOMINANT_SHARE:
        return []
    return [
        f"{data.feature_names[j]!r} has {np.floor(1000 * share) / 10:g}% of the variance, so it decides the "
        "clusters almost alone; `scale` standard gives each column the same say"
    ]
