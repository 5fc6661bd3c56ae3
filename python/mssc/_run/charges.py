"""The search for the charge c whose bound leaves the least loss of overlap. It only guesses.

That loss is convex in 1 / c. Every known clustering gives a line below it.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..checker.radius import Gauge

_MOST_CHARGES = 8
_FIRST_CHARGE = 1.5  # times the tolerated cost for each unit of overlap that the rival loses
_LEAST_SLACK = 1e-4  # of the cost: a smaller tolerance starts from the same charge
_NEAR_FLOOR = (
    1.1  # the first charge is one at which the known clusterings lose at most so many times the least
)
_STEPS = (1.4, 4.0)  # the least and the greatest factor between charges, until the best is bracketed
_NARROW = 1.7  # it ends once the charges on either side of the best are within this factor
_CLOSE_ENOUGH = 0.97  # it ends when no charge could bring the radius below this share of itself
_PRECISION = 0.02  # of the loss, that a bound may fall short by
_FINEST_GAP = 1e-8
_SCALES = np.exp2(
    np.arange(-320, 160) / 16
)  # of the first guess, at which the known clusterings are looked at


class Charges:
    def __init__(self, met: NDArray[np.float64], tolerated: float, scale: float, gauge: Gauge) -> None:
        """`met` has the cost and the overlap of clusterings, the reference first. `scale` is a cost."""
        self._cost, k = met[:, 0].min(), met[0, 1]
        self._tolerated, self._gauge = tolerated, gauge
        # Only a clustering that overlaps less than every cheaper one can give the highest line.
        costs, overlaps = met[met[:, 0].argsort()].T
        front = overlaps == np.minimum.accumulate(overlaps)
        self._costs, self._overlaps, self._losses = costs[front], overlaps[front], k - overlaps[front]
        self._rival = max(self._losses[self._costs <= tolerated].max(), gauge.least_loss / 2)
        self._tried: dict[float, float] = {}  # the loss that each charge proves
        guess = _FIRST_CHARGE * max(tolerated - self._cost, _LEAST_SLACK * scale) / self._rival
        floors = self._floor(guess * _SCALES[:, None])
        self._least = float(floors.min())
        near = _SCALES[floors <= max(_NEAR_FLOOR * self._least, self._rival)]
        self._first = float(guess * near[np.abs(np.log(near)).argmin()])

    def upper(self, charge: float) -> float:
        """No bound can be higher."""
        return float((self._costs + charge * self._overlaps).min())

    def gap(self, charge: float) -> float:
        """The relative gap from `upper` at which a bound is as good as it needs to be."""
        loss = max(float(self._floor(charge)), float(self._rival))
        return max(_FINEST_GAP, _PRECISION * loss * charge / self.upper(charge))

    def record(self, charge: float, loss: float) -> None:
        self._tried[charge] = loss

    def next(self) -> float | None:
        """None once no other is worth trying."""
        if not self._tried:
            return None if self._gauge.radius(self._least) is None else self._first
        while (charge := self._suggest()) is not None:
            if (floor := float(self._floor(charge))) < min(self._tried.values()):
                return charge
            self._tried[charge] = floor + _PRECISION * floor  # it cannot win, so it is not worth a solve
        return None

    def _suggest(self) -> float | None:
        charges, losses = zip(*sorted(self._tried.items()), strict=True)
        at = int(np.argmin(losses))
        charge, loss = charges[at], losses[at]
        if len(charges) == _MOST_CHARGES or self._is_settled(loss, self._least):
            return None
        if at in (0, len(charges) - 1):
            return charge * self._step(charge, loss, down=at == 0, up=at == len(charges) - 1)
        # The line through two of the three points bounds the loss on the far side of the middle one.
        left, middle, right = (1 / each for each in charges[at - 1 : at + 2])
        below = loss - (losses[at + 1] - loss) * (left - middle) / (middle - right)
        above = loss - (losses[at - 1] - loss) * (middle - right) / (left - middle)
        if left < _NARROW * right or self._is_settled(loss, min(below, above)):
            return None
        return math.sqrt(charge * charges[at - 1 if below < above else at + 1])

    def _floor(self, charge: Any) -> Any:
        return (self._losses + (self._tolerated - self._costs) / charge).max(axis=-1)

    def _is_settled(self, loss: float, least: float) -> bool:
        radius, possible = self._gauge.radius(loss), self._gauge.radius(least)
        return possible is None or (radius is not None and possible >= _CLOSE_ENOUGH * radius)

    def _step(self, charge: float, loss: float, down: bool, up: bool) -> float:
        """The loss is slack / c and a rest that grows about as c. It is least where the two are equal."""
        paid = (self._tolerated - self._cost) / charge
        factor = math.sqrt(max(paid, 0.0) / max(loss - paid, 1e-12))
        least, most = _STEPS
        if up and (factor > 1 or not down):
            return min(max(factor, least), most)
        return max(min(factor, 1 / least), 1 / most)
